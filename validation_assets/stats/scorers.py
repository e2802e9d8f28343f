"""A metric bound to one model's answers, ready to be reweighted or linearised."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import copy
from typing import Self

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.long_arrays import ones, rowwise
from validation_assets.stats.weights import kish_size, typical_weight

_WEIGHTS_AT_ONCE = 500_000


class UndefinedError(ValueError):
    """A metric has no value on these rows. The message is the reason, as a clause."""


class Scorer(ABC):
    @abstractmethod
    def weighted(self, weights: Array) -> Array:
        """One value for each line of `weights` (resamples by rows); NaN where it is undefined."""

    @abstractmethod
    def linearised(self) -> tuple[float, Array]:
        """The value, and its derivative by each row's weight. The derivatives sum to zero.

        They are the infinitesimal jackknife's (Jaeckel, 1972).
        """

    def reweighted(self, weights: Array) -> "Scorer":
        """The metric of rows that have these weights of their own, by which all others are multiplied."""
        raise UndefinedError("this metric takes no row weights")

    def resampled(self, counts: Array, units: Array) -> Array:
        """One value for each column of `counts` (units by resamples), where `units` holds each row's unit."""
        drawn = counts.take(units, axis=0).T
        step = max(1, _WEIGHTS_AT_ONCE // len(units))
        parts = [drawn[start : start + step] for start in range(0, len(drawn), step)]
        return np.concatenate([self.weighted(part.astype(np.float64, order="C")) for part in parts])

    def bias(self) -> float:
        """How far the value may lie below the truth, beyond its sampling noise."""
        return 0.0

    def optimism(self) -> float:
        """How far the value may lie above the truth, as the best of many noisy values does."""
        return 0.0

    def step(self) -> float:
        """How far the value moves when one row of typical weight is decided the other way."""
        return 0.0

    def curvature(self, critical_value: float) -> float:
        """How far the metric may rise above its tangent within `critical_value` standard errors."""
        return 0.0


def ratio(numerator: Array, denominator: Array, otherwise: float = np.nan) -> Array:
    shape = np.broadcast_shapes(np.shape(numerator), np.shape(denominator))
    return np.asarray(
        np.divide(numerator, denominator, out=np.full(shape, float(otherwise)), where=denominator > 0)
    )


def _floats(values: Array) -> Array:
    values = np.asarray(values)
    return values if values.dtype == np.float64 else rowwise(lambda own: own.astype(np.float64), values)


class Ratio(Scorer):
    """One sum over the rows, divided by another."""

    def __init__(self, numerators: Array, denominators: Array) -> None:
        self.numerators, self.denominators = _floats(numerators), _floats(denominators)

    def reweighted(self, weights: Array) -> Self:
        other = copy(self)
        other.numerators, other.denominators = weights * self.numerators, weights * self.denominators
        return other

    def weighted(self, weights: Array) -> Array:
        return ratio(weights @ self.numerators, weights @ self.denominators)

    def linearised(self) -> tuple[float, Array]:
        if not (total := self.denominators.sum()):
            return np.nan, np.zeros(len(self.denominators))
        value = float(self.numerators.sum() / total)
        return value, rowwise(
            lambda above, below: (above - value * below) / total, self.numerators, self.denominators
        )

    def step(self) -> float:
        return 1 / max(kish_size(self.denominators), 1)


class Mean(Ratio):
    def __init__(self, values: Array) -> None:
        super().__init__(values, ones(len(values)))


class RootMean(Mean):
    def weighted(self, weights: Array) -> Array:
        return np.asarray(np.sqrt(super().weighted(weights)))

    def linearised(self) -> tuple[float, Array]:
        mean, influence = super().linearised()
        return mean**0.5, influence / (2 * mean**0.5 or 1)


class ExplainedShare(Scorer):
    def __init__(self, y: Array, prediction: Array, weights: Array | None = None) -> None:
        self.y, self.prediction = y, prediction
        self.weights = np.ones(len(y)) if weights is None else weights
        self.errors, self.centred = (y - prediction) ** 2, y - np.average(y, weights=weights)

    def reweighted(self, weights: Array) -> Scorer:
        return ExplainedShare(self.y, self.prediction, weights)

    def weighted(self, weights: Array) -> Array:
        weights = weights * self.weights
        squares = weights @ self.centred**2
        total_squares = squares - ratio((weights @ self.centred) ** 2, weights.sum(axis=1))
        return 1 - ratio(weights @ self.errors, np.where(total_squares > 1e-12 * squares, total_squares, 0))

    def linearised(self) -> tuple[float, Array]:
        squares, errors = self.weights * self.centred**2, self.weights * self.errors
        unexplained = float(errors.sum() / squares.sum())
        return 1 - unexplained, (unexplained * squares - errors) / squares.sum()


class F1(Ratio):
    def __init__(self, actual: Array, predicted: Array) -> None:
        super().__init__(np.int8(2) * (actual & predicted), actual.astype(np.int8) + predicted)
        self.row_weight = 1.0

    def reweighted(self, weights: Array) -> Self:
        other = super().reweighted(weights)
        other.row_weight = typical_weight(weights[self.denominators > 0])
        return other

    def bias(self) -> float:
        """With hardly any true positives, their count says little about how much it could vary.

        Assay's own rule, whose error rates are measured in `benchmarks/error_rates`.
        """
        hits, claims = (part.sum() / self.row_weight for part in (self.numerators, self.denominators))
        return float(4 / (1 + hits / 2) ** 1.5 / claims)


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

    def reweighted(self, weights: Array) -> Scorer:
        return Macro([part.reweighted(weights) for part in self.parts])
