"""Metrics of rank. The rows are sorted once, however often they are reweighted."""

from copy import copy
from functools import cached_property
from typing import Self

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.stats.scorers import Scorer, ratio

COMPILED_FROM_ROWS = 10_000
"""Below this, NumPy has finished before the kernel would have loaded."""


class Ranked(Scorer):
    """Rows from the highest score down, in runs of tied scores."""

    compiled = False
    """The bootstrap's kernel knows this metric."""

    def __init__(self, positive: Array, scores: Array) -> None:
        self.order = np.argsort(-scores)
        self.positive = positive[self.order]
        ordered = scores[self.order]
        self.opens_run = np.concatenate([[True], ordered[1:] != ordered[:-1]])
        self.starts = np.flatnonzero(self.opens_run)
        self.weights: Array | None = None
        """The rows' own, in their original order."""

    def reweighted(self, weights: Array) -> Self:
        other = copy(self)
        other.weights = weights
        return other

    def runs(self, weights: Array | None = None) -> tuple[Array, Array]:
        """The weight of the positive and of the negative rows in each run."""
        if self.weights is not None:
            weights = self.weights if weights is None else weights * self.weights
        ordered = np.ones(len(self.order)) if weights is None else weights.take(self.order, axis=-1)
        hits = ordered * self.positive
        if len(self.starts) < len(self.order):
            hits, ordered = (np.add.reduceat(part, self.starts, axis=-1) for part in (hits, ordered))
        return hits, ordered - hits

    def resampled(self, counts: Array, units: Array) -> Array:
        if len(units) < COMPILED_FROM_ROWS or self.weights is not None or not self.compiled:
            return super().resampled(counts, units)
        from validation_assets.stats.kernel import sweep

        by_precision = isinstance(self, AveragePrecision)
        return np.asarray(sweep(counts, units[self.order], self.positive, self.opens_step, by_precision))

    @cached_property
    def opens_step(self) -> Array:
        """Like `opens_run`, but with neighbouring runs of negatives joined, which changes neither metric."""
        has_hits = np.logical_or.reduceat(self.positive, self.starts)
        opens = self.opens_run.copy()
        opens[self.starts[1:]] = has_hits[1:] | has_hits[:-1]
        return opens

    def by_row(self, if_positive: Array, if_negative: Array) -> Array:
        """Each run's values handed back to its rows, in their original order and times their weights."""
        run = np.cumsum(self.opens_run) - 1
        values = np.empty(len(run))
        values[self.order] = np.where(self.positive, if_positive[run], if_negative[run])
        return values if self.weights is None else values * self.weights


class Auc(Ranked):
    compiled = True

    def weighted(self, weights: Array) -> Array:
        hits, misses = self.runs(weights)
        above = np.cumsum(hits, axis=1)
        return ratio(np.einsum("ij,ij->i", misses, above - hits / 2), above[:, -1] * misses.sum(axis=1))

    def linearised(self) -> tuple[float, Array]:
        """The derivatives are DeLong's placement values, centred and divided by their class's size."""
        hits, misses = self.runs()
        positives, negatives = hits.sum(), misses.sum()
        beaten_by = (np.cumsum(hits) - hits / 2) / positives
        beats = 1 - (np.cumsum(misses) - misses / 2) / negatives
        value = float((misses * beaten_by).sum() / negatives)
        return value, self.by_row((beats - value) / positives, (beaten_by - value) / negatives)


class AveragePrecision(Ranked):
    compiled = True

    def weighted(self, weights: Array) -> Array:
        hits, misses = self.runs(weights)
        found = np.cumsum(hits, axis=1)
        precision = ratio(found, found + np.cumsum(misses, axis=1), otherwise=0)
        return ratio(np.einsum("ij,ij->i", hits, precision), found[:, -1])

    def linearised(self) -> tuple[float, Array]:
        hits, misses = self.runs()
        positives, called = hits.sum(), np.cumsum(hits + misses)
        precision = np.cumsum(hits) / called
        value = float((hits * precision).sum() / positives)
        # A row also moves the precision of every positive at or below its own score.
        lifts, dilutes = (
            np.cumsum((hits * part / called)[::-1])[::-1] for part in (1 - precision, precision)
        )
        return value, self.by_row(precision + lifts - value, -dilutes) / positives
