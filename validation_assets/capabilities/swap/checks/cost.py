"""The cost of two backends, over the cells on which both were measured fairly."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import ClassVar

import numpy as np

from validation_assets.checks.base import Output
from validation_assets.checks.paired import Positive, SwapCheck, with_interval
from validation_assets.records.cell import Cell, Cost
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Evidence
from validation_assets.records.verdict import Outcome, Verdict
from validation_assets.stats.means import mean_interval

Reading = tuple[float, float, float]
"""A measurement, and the least and the most that it could stand for."""

_MEMORY_GRAIN = 2**20
"""Allocators keep and return memory in pieces, so a peak is not known more closely than this many bytes."""


def latency_of(cost: Cost) -> Reading | None:
    if cost.contended or not (median := cost.single_row_p50_seconds):
        return None
    slow = max(cost.single_row_p95_seconds or median, median)
    return median, median**2 / slow, slow


def memory_of(cost: Cost) -> Reading | None:
    if (peak := cost.peak_memory_bytes) is None or peak <= _MEMORY_GRAIN:
        return None
    return peak, peak - _MEMORY_GRAIN, peak + _MEMORY_GRAIN


def cost_ratio(
    evidence: Evidence, incumbent: str, candidate: str, read: Callable[[Cost], Reading | None]
) -> Estimate:
    """The geometric mean over cells of candidate / incumbent."""
    done = {
        (cell.backend, cell.split, cell.seed): cell for cell in evidence.fits if cell.outcome is Outcome.OK
    }
    pairs = [
        (old, new)
        for (backend, split, seed), cell in done.items()
        if backend == incumbent
        and (other := done.get((candidate, split, seed)))
        and _setting(cell) == _setting(other)
        if (old := read(cell.cost)) and (new := read(other.cost))
    ]
    if not pairs:
        return Estimate(value=None)
    if len(pairs) == 1:
        ((old, new),) = pairs
        return Estimate(
            value=new[0] / old[0], low=new[1] / old[2], high=new[2] / old[1], method="one_cell", units=1
        )
    logs = mean_interval(
        np.log([new[0] / old[0] for old, new in pairs]),
        estimand="ratio over the same cells",
        level=evidence.level,
    )
    ends = logs.model_dump(include={"value", "low", "high"})
    return logs.model_copy(update={key: math.exp(min(end, 100)) for key, end in ends.items()})


def _setting(cell: Cell) -> tuple[object, ...]:
    return cell.cost.threads, cell.device.resolved


class CostCheck(SwapCheck):
    limit: Positive | None = None
    """The largest ratio of candidate to incumbent. Without it the check decides nothing."""

    what: ClassVar[str]
    invalid: ClassVar[str]
    """What makes a measurement unusable."""

    @abstractmethod
    def read(self, cost: Cost) -> Reading | None: ...

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        ratio = cost_ratio(evidence, self.incumbent, self.candidate, self.read)
        if ratio.value is not None:
            cells = f"{ratio.units} cell{'s' * (ratio.units > 1)}"
            said = (
                f"The {self.what} of {self.candidate} is {with_interval(ratio)} times that of "
                f"{self.incumbent} over {cells}"
            )
            yield self.judged(ratio, self.limit, said)
        elif any(cell.cost.fit_seconds is not None for cell in evidence.fits):
            message = (
                f"No cell has a valid {self.what} for both: {self.invalid}, "
                "or their threads or devices differed."
            )
            source = None if self.limit is None else "user"
            yield self.finding(
                Verdict.NOT_CHECKED, message, required=bool(source), limit=self.limit, limit_source=source
            )
        else:
            yield self.inapplicable(f"The {self.what} was not measured", self.limit)
