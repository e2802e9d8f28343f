from validation_assets.capabilities.swap.checks.cost import CostCheck, Reading, latency_of
from validation_assets.records.cell import Cost


class LatencyRatio(CostCheck):
    """Measures how much longer the candidate takes to answer one row.

    A better model that misses its deadline cannot serve. If it is too slow, try one from `shortlist`. Cells
    in which a worker waited for a core are left out. If none is left, run again with `--jobs 1` on a quiet
    machine, into a new store.
    """

    check: str = "latency_ratio"

    what = "single-row latency"
    invalid = "a worker waited for a core"

    def read(self, cost: Cost) -> Reading | None:
        return latency_of(cost)
