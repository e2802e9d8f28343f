"""A metric bound to one model's answers, ready to be reweighted or linearised."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from validation_assets.records.dataset import Array

_WEIGHTS_AT_ONCE = 500_000


class Scorer(ABC):
    @abstractmethod
    def weighted(self, weights: Array) -> Array:
        """One value for each line of `weights` (resamples by rows); NaN where it is undefined."""

    @abstractmethod
    def linearised(self) -> tuple[float, Array]:
        """The value, and its derivative by each row's weight. The derivatives sum to zero.

        They are the infinitesimal jackknife's (Jaeckel, 1972).
        """

    def resampled(self, counts: Array, units: Array) -> Array:
        """One value for each column of `counts` (units by resamples), where `units` holds each row's unit."""
        drawn = counts.take(units, axis=0).T
        step = max(1, _WEIGHTS_AT_ONCE // len(units))
        parts = [drawn[start : start + step] for start in range(0, len(drawn), step)]
        return np.concatenate([self.weighted(part.astype(np.float64, order="C")) for part in parts])

    def bias(self) -> float:
        """How far the value may lie below the truth, beyond its sampling noise."""
        return 0.0

    def curvature(self, critical_value: float) -> float:
        """How far the metric may rise above its tangent within `critical_value` standard errors."""
        return 0.0


def ratio(numerator: Array, denominator: Array, otherwise: float = np.nan) -> Array:
    shape = np.broadcast_shapes(np.shape(numerator), np.shape(denominator))
    return np.asarray(
        np.divide(numerator, denominator, out=np.full(shape, float(otherwise)), where=denominator > 0)
    )


class Mean(Scorer):
    def __init__(self, values: Array) -> None:
        self.values = np.asarray(values, dtype=np.float64)

    def weighted(self, weights: Array) -> Array:
        return ratio(weights @ self.values, weights.sum(axis=1))

    def linearised(self) -> tuple[float, Array]:
        mean = float(self.values.mean())
        return mean, (self.values - mean) / len(self.values)


class RootMean(Mean):
    def weighted(self, weights: Array) -> Array:
        return np.asarray(np.sqrt(super().weighted(weights)))

    def linearised(self) -> tuple[float, Array]:
        mean, influence = super().linearised()
        return mean**0.5, influence / (2 * mean**0.5 or 1)


class ExplainedShare(Scorer):
    def __init__(self, y: Array, prediction: Array) -> None:
        self.errors, self.centred = (y - prediction) ** 2, y - y.mean()

    def weighted(self, weights: Array) -> Array:
        squares = weights @ self.centred**2
        total_squares = squares - ratio((weights @ self.centred) ** 2, weights.sum(axis=1))
        return 1 - ratio(weights @ self.errors, np.where(total_squares > 1e-12 * squares, total_squares, 0))

    def linearised(self) -> tuple[float, Array]:
        squares = self.centred**2
        unexplained = float(self.errors.sum() / squares.sum())
        return 1 - unexplained, (unexplained * squares - self.errors) / squares.sum()


class F1(Scorer):
    def __init__(self, actual: Array, predicted: Array) -> None:
        self.hits, self.claims = 2.0 * (actual & predicted), actual.astype(np.float64) + predicted

    def weighted(self, weights: Array) -> Array:
        return ratio(weights @ self.hits, weights @ self.claims)

    def linearised(self) -> tuple[float, Array]:
        value = float(self.hits.sum() / self.claims.sum())
        return value, (self.hits - value * self.claims) / self.claims.sum()

    def bias(self) -> float:
        """With hardly any true positives, their count says little about how much it could vary.

        Assay's own rule, whose error rates are measured in `benchmarks/error_rates`.
        """
        return float(4 / (1 + self.hits.sum() / 2) ** 1.5 / self.claims.sum())


class Macro(Scorer):
    """The plain mean over classes, each against the rest."""

    def __init__(self, parts: Sequence[Scorer]) -> None:
        self.parts = parts

    def weighted(self, weights: Array) -> Array:
        return np.asarray(np.mean([part.weighted(weights) for part in self.parts], axis=0))

    def resampled(self, counts: Array, units: Array) -> Array:
        return np.asarray(np.mean([part.resampled(counts, units) for part in self.parts], axis=0))

    def linearised(self) -> tuple[float, Array]:
        total, influence = 0.0, np.zeros(1)
        for part in self.parts:
            value, class_influence = part.linearised()
            total, influence = total + value, influence + class_influence
        return total / len(self.parts), influence / len(self.parts)

    def bias(self) -> float:
        return sum(part.bias() for part in self.parts) / len(self.parts)
