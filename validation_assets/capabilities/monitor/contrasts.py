"""Means and differences of means by period, from sums, against a limit."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.stats.sequential import LookSeries, Surveillance, surveil

_PRIOR_ROWS = 2
"""Imagined rows that differ from all that were seen, so that no rate is ever taken as certain."""


def mean_and_variance(sums: Array) -> tuple[Array, Array]:
    """From the sums of weights, their squares, weighted values and weighted squares, on the last axis."""
    weight, weight_squares, total, squares = np.moveaxis(sums, -1, 0)
    size, mean = weight**2 / weight_squares, total / weight
    return mean, (np.maximum(squares / weight - mean**2, 0) + _PRIOR_ROWS / size) / size


def pooled(sums: Array, fewest_rows: int) -> Iterator[tuple[int, Array]]:
    """`sums` is periods by sides by sums. Each look's last period, and its sums, once all sides suffice."""
    running = np.zeros(sums.shape[1:])
    for at, period in enumerate(sums):
        running = running + period
        if (running[:, 0] ** 2 >= fewest_rows * np.maximum(running[:, 1], 1e-300)).all():
            yield at, running
            running = np.zeros(sums.shape[1:])


@dataclass(frozen=True)
class WatchedMeans:
    """A weighted sum of means, of which more is worse."""

    ends: Array
    """The position of each look's last period."""
    series: LookSeries
    standing: Surveillance

    @classmethod
    def of(
        cls,
        sums: Array,
        factors: tuple[float, ...],
        limit: float,
        error_rate: float,
        fewest_rows: int,
        shared_variance: float = 0.0,
    ) -> "WatchedMeans | None":
        """None until there is a look."""
        if not (looks := list(pooled(sums, fewest_rows))):
            return None
        totals = np.array([each for _, each in looks])
        means, variances = mean_and_variance(totals)
        excess, weight = means @ factors - limit, totals[:, :, 0].sum(axis=1)
        series = LookSeries(
            excess, variances @ np.square(factors), weight, 0 * excess, 0 * excess, shared_variance
        )
        return cls(np.array([at for at, _ in looks]), series, surveil(series, error_rate))

    @property
    def urgency(self) -> tuple[bool, bool, float]:
        return self.standing.alarmed, not self.standing.clear, self.standing.bound.value
