"""Metrics of decisions, as functions of the confusion table's diagonal and margins."""

from collections.abc import Callable
from copy import copy
from functools import cached_property
from typing import Self

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.long_arrays import rowwise, times, total
from validation_assets.stats.scorers import Scorer
from validation_assets.stats.weights import typical_weight

Formula = Callable[[Array, Array, Array], Array]
"""From the weight of the rows that are right, actual and decided, each with the classes on its last axis.

It must be plain arithmetic, since it is differentiated with complex numbers (Squire and Trapp, 1998).
"""
_COMPLEX_STEP = 1e-20


class Confusion(Scorer):
    def __init__(self, y: Array, decisions: Array, classes: int, formula: Formula) -> None:
        self.y, self.decisions, self.classes, self.formula = y, decisions, classes, formula
        self.weights: Array | None = None

    def reweighted(self, weights: Array) -> Self:
        other = copy(self)
        other.weights = weights
        vars(other).pop("_tangent", None)
        return other

    def weighted(self, weights: Array) -> Array:
        lines = weights if self.weights is None else weights * self.weights
        return self._values(np.array([self._totals(line) for line in lines]))

    def linearised(self) -> tuple[float, Array]:
        value, (right, actual, decided) = self._tangent

        def slopes(y: Array, decisions: Array) -> Array:
            return np.asarray(right[y] * (y == decisions) + actual[y] + decided[decisions])

        if self.classes == 2:  # There are four kinds of row.
            kinds = slopes(*np.divmod(np.arange(4), 2))
            influence = rowwise(lambda y, decisions: kinds.take(2 * y + decisions), self.y, self.decisions)
        else:
            influence = rowwise(slopes, self.y, self.decisions)
        return value, influence if self.weights is None else times(influence, self.weights)

    def step(self) -> float:
        """The largest over the classes, for a row that goes from right to wrong."""
        _, (right, _, decided) = self._tangent
        return max(
            float(np.abs(right[label] + decided[label] - np.delete(decided, label)).max())
            * self._typical_weight(self.y == label)
            for label in range(self.classes)
        )

    def _typical_weight(self, member: Array) -> float:
        return float(member.any()) if self.weights is None else typical_weight(self.weights[member])

    def _totals(self, weights: Array | None) -> Array:
        if weights is None:
            size = self.classes
            counts = total(
                lambda y, own: np.bincount(size * y.astype(np.intp, copy=False) + own, minlength=size**2),
                self.y,
                self.decisions,
            )
            table = counts.reshape(size, size).astype(np.float64)
            return np.concatenate([table.diagonal(), table.sum(axis=1), table.sum(axis=0)])

        def sums(y: Array, decisions: Array, own: Array) -> Array:
            parts = (y, own * (y == decisions)), (y, own), (decisions, own)
            return np.concatenate([np.bincount(labels, part, self.classes) for labels, part in parts])

        return np.asarray(total(sums, self.y, self.decisions, weights))

    def _values(self, totals: Array) -> Array:
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.formula(*np.split(totals, 3, axis=-1))

    @cached_property
    def _tangent(self) -> tuple[float, list[Array]]:
        totals = self._totals(self.weights)
        moved = self._values(totals + 1j * _COMPLEX_STEP * np.eye(len(totals)))
        return float(self._values(totals[np.newaxis])[0]), np.split(moved.imag / _COMPLEX_STEP, 3)


def mean_share(parts: Array, wholes: Array, counted: Array) -> Array:
    """The mean of part / whole over the classes that have any `counted` weight. An empty whole gives 0."""
    present, filled = counted.real > 0, wholes.real > 0
    return np.asarray(
        (present * filled * parts / np.where(filled, wholes, 1)).sum(axis=-1) / present.sum(axis=-1)
    )
