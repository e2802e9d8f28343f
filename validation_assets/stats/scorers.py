"""A metric bound to one model's answers, ready to be reweighted or linearised."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import cached_property
from typing import Self

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.long_arrays import as_floats, divided, is_long, ones, rowwise, stored, times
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


def squared_errors(y: Array, prediction: Array) -> Array:
    return rowwise(lambda truth, stated: (truth - stated) ** 2, y, prediction)


def absolute_errors(y: Array, prediction: Array) -> Array:
    return rowwise(lambda truth, stated: np.abs(truth - stated), y, prediction)


class Ratio(Scorer):
    """One sum over the rows, divided by another."""

    def __init__(self, numerators: Array, denominators: Array) -> None:
        self.numerators, self.denominators = as_floats(numerators), as_floats(denominators)

    def reweighted(self, weights: Array) -> Self:
        other = copy(self)
        other.numerators, other.denominators = (
            times(self.numerators, weights),
            times(self.denominators, weights),
        )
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
        return mean**0.5, divided(influence, 2 * mean**0.5 or 1)


class ExplainedShare(Scorer):
    def __init__(self, y: Array, prediction: Array, weights: Array | None = None) -> None:
        self.y, self.prediction = y, prediction
        self.weights = ones(len(y)) if weights is None else weights
        mean = np.average(y, weights=weights)
        self.errors, self.centred = squared_errors(y, prediction), rowwise(lambda own: own - mean, y)

    def reweighted(self, weights: Array) -> Scorer:
        return ExplainedShare(self.y, self.prediction, weights)

    def weighted(self, weights: Array) -> Array:
        weights = weights * self.weights
        squares = weights @ self.centred**2
        total_squares = squares - ratio((weights @ self.centred) ** 2, weights.sum(axis=1))
        return 1 - ratio(weights @ self.errors, np.where(total_squares > 1e-12 * squares, total_squares, 0))

    def linearised(self) -> tuple[float, Array]:
        squares = rowwise(lambda weights, own: weights * own**2, self.weights, self.centred)
        errors, whole = times(self.errors, self.weights), squares.sum()
        unexplained = float(errors.sum() / whole)
        return 1 - unexplained, rowwise(
            lambda own, error: (unexplained * own - error) / whole, squares, errors
        )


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
        return _mean_of(part.linearised() for part in self.parts)

    def bias(self) -> float:
        return sum(part.bias() for part in self.parts) / len(self.parts)

    def reweighted(self, weights: Array) -> Scorer:
        return Macro([part.reweighted(weights) for part in self.parts])


class MacroInTurns(Macro):
    """Makes each class's scorer when its turn comes, where memory could not hold them all."""

    def __init__(self, scorer_of: Callable[[int], Scorer], labels: Sequence[int]) -> None:
        self.scorer_of, self.labels = scorer_of, labels
        self._biases: dict[int, float] = {}

    @cached_property
    def parts(self) -> Sequence[Scorer]:  # type: ignore[override]
        """Only a bootstrap asks for them."""
        return [self.scorer_of(label) for label in self.labels]

    def linearised(self) -> tuple[float, Array]:
        def of(label: int) -> tuple[float, Array]:
            self._biases[label] = (part := self.scorer_of(label)).bias()
            return part.linearised()

        return _mean_of(map(of, self.labels))

    def bias(self) -> float:
        biases = self._biases or {label: self.scorer_of(label).bias() for label in self.labels}
        return sum(biases.values()) / len(self.labels)

    def reweighted(self, weights: Array) -> Scorer:
        return MacroInTurns(lambda label: self.scorer_of(label).reweighted(weights), self.labels)


def mean_over_classes(scorer_of: Callable[[int], Scorer], labels: Sequence[int], rows: int) -> Scorer:
    if is_long(rows * len(labels)):
        return MacroInTurns(scorer_of, labels)
    return Macro([scorer_of(label) for label in labels])


def _mean_of(linearised: Iterable[tuple[float, Array]]) -> tuple[float, Array]:
    values, summed = list[float](), np.zeros(1)
    for value, influence in linearised:
        summed = rowwise(np.add, summed, influence) if values else stored(influence)
        values.append(value)
        del influence
    return sum(values) / len(values), divided(summed, len(values))
