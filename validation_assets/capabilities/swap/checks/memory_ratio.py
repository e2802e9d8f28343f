from validation_assets.capabilities.swap.checks.cost import CostCheck, Reading, memory_of
from validation_assets.records.cell import Cost


class MemoryRatio(CostCheck):
    """Measures how much more memory the candidate's fit adds at its peak.

    A fit that outgrows its machine cannot be repeated. If it is too large, try one from `shortlist`. A peak
    of 1 MiB or less is the allocator's noise, and is left out. Measure on data of a realistic size.
    """

    check: str = "memory_ratio"

    what = "peak memory"
    invalid = "a fit added 1 MiB or less, a model runs in a service"

    def read(self, cost: Cost) -> Reading | None:
        return memory_of(cost)
