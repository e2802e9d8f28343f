"""Metrics of one point on the ranking: the widest gap, the top share, the deepest precise cut."""

from functools import cached_property, partial
from typing import Self

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.long_arrays import divided, reordered, rowwise, running, total
from validation_assets.stats.ranking import Ranked
from validation_assets.stats.scorers import ratio
from validation_assets.stats.weights import kish_size

_NULL_KS = 0.63
"""The mean of the one-sided statistic for a model without skill, in units of √(1/positives + 1/negatives)."""
_KS_OPTIMISM = 0.3
"""Scales the cube-root law by which the widest of many noisy gaps overshoots.
Checked by `benchmarks/error_rates`."""


class OperatingPoint(Ranked):
    def flagged_shares(self, weights: Array | None = None) -> tuple[Array, Array]:
        """The true and the false positive rate, with each run flagged in turn."""
        hits, misses = (np.cumsum(part, axis=-1) for part in self.runs(weights))
        return ratio(hits, hits[..., -1:]), ratio(misses, misses[..., -1:])

    def class_sizes(self) -> tuple[float, float]:
        """The effective numbers of positive and of negative rows."""
        if self.weights is None:
            return float(hits := np.count_nonzero(self.positive)), float(len(self.order) - hits)
        weights = reordered(self.weights, self.order)
        return kish_size(weights[self.positive]), kish_size(weights[~self.positive])

    def step(self) -> float:
        return 1 / self.class_sizes()[0]


class KolmogorovSmirnov(OperatingPoint):
    def weighted(self, weights: Array) -> Array:
        return np.asarray(np.subtract(*self.flagged_shares(weights)).max(axis=1))

    def linearised(self) -> tuple[float, Array]:
        (hits, misses), (best, found, mistaken) = self.runs(), self._widest
        positives, negatives = hits.sum(), misses.sum()
        flagged = np.zeros(len(hits), bool)
        flagged[: best + 1] = True
        influence = self.by_row(
            lambda own: ((own - found) / positives, (mistaken - own) / negatives), flagged
        )
        return found - mistaken, influence

    def reweighted(self, weights: Array) -> Self:
        other = super().reweighted(weights)
        vars(other).pop("_widest", None)
        return other

    @cached_property
    def _widest(self) -> tuple[int, float, float]:
        """The last run to flag, and the true and the false positive rate there."""
        hits, misses = (running(np.asarray, part) for part in self.runs())
        gaps = rowwise(
            lambda found, mistaken: ratio(found, hits[-1]) - ratio(mistaken, misses[-1]), hits, misses
        )
        best = int(gaps.argmax())
        return best, float(ratio(hits[best], hits[-1])), float(ratio(misses[best], misses[-1]))

    def step(self) -> float:
        return 1 / min(self.class_sizes())

    def optimism(self) -> float:
        noise = sum(1 / size for size in self.class_sizes())
        value = max(self._widest[1] - self._widest[2], 1e-9)
        return float(min(value, _NULL_KS * noise**0.5, _KS_OPTIMISM * noise ** (2 / 3) / value ** (1 / 3)))


class Lift(OperatingPoint):
    """Rows that tie at the cut count in proportion."""

    def __init__(self, positive: Array, scores: Array, share: float) -> None:
        super().__init__(positive, scores)
        self.share = share

    def weighted(self, weights: Array) -> Array:
        hits, misses = self.runs(weights)
        ends = np.cumsum(sizes := hits + misses, axis=1)
        found = (hits * _within_top(sizes, ends, self.share * ends[:, -1:])).sum(axis=1)
        return ratio(found, self.share * hits.sum(axis=1))

    def linearised(self) -> tuple[float, Array]:
        hits, misses = self.runs()
        sizes, positives = rowwise(np.add, hits, misses), hits.sum()
        ends = running(np.asarray, sizes)

        def within(share: float) -> Array:
            return rowwise(partial(_within_top, top=share * ends[-1]), sizes, ends)

        recall = float(total(np.dot, hits, inside := within(self.share)) / positives)
        # A row in the top pushes out one at the cut, whose chance of being positive its neighbours give.
        reach = max(min(self.share, 1 - self.share) * (self.share * len(self.order)) ** -0.25, 1e-9)
        near = rowwise(np.subtract, within(self.share + reach), within(self.share - reach))
        at_cut = float(total(np.dot, hits, near) / total(np.dot, sizes, near))

        def slopes(own: Array) -> tuple[Array, Array]:
            displaced = at_cut * (self.share - own)
            return own - recall + displaced, displaced

        return recall / self.share, divided(self.by_row(slopes, inside), self.share * positives)

    def step(self) -> float:
        return super().step() / self.share


class RecallAtPrecision(OperatingPoint):
    """The value jumps as the weights change, so it has no derivatives to speak of."""

    def __init__(self, positive: Array, scores: Array, precision: float) -> None:
        super().__init__(positive, scores)
        self.precision = precision

    def weighted(self, weights: Array) -> Array:
        found, mistaken = (np.cumsum(part, axis=1) for part in self.runs(weights))
        precise = found >= self.precision * (found + mistaken) * (1 - 1e-12)
        return ratio((found * precise).max(axis=1), found[:, -1])

    def linearised(self) -> tuple[float, Array]:
        return float(self.weighted(np.ones((1, len(self.order))))[0]), np.zeros(len(self.order))

    def bias(self) -> float:
        return self._deepest(1) - self._deepest(0)

    def optimism(self) -> float:
        return self._deepest(0) - self._deepest(-1)

    def _deepest(self, errors: int) -> float:
        """The value had each precision been so many standard errors higher.

        Where precision hovers near the demand, recall can leap in a way that resamples seldom show.
        """
        found, mistaken = (np.cumsum(part) for part in self.runs())
        flagged = found + mistaken
        squares = np.cumsum(np.add(*self.runs(self.weights)))
        standard_error = np.sqrt(self.precision * (1 - self.precision) * squares) / flagged
        precise = found / flagged + errors * standard_error >= self.precision * (1 - 1e-12)
        return float((found * precise).max() / found[-1])


def _within_top(sizes: Array, ends: Array, top: float | Array) -> Array:
    """The part of each run that lies within the weight `top`. `ends` is the weight down to each run's end."""
    return np.asarray(ratio(top - ends + sizes, sizes, otherwise=0).clip(0, 1))
