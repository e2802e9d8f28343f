"""Metrics of rank. The rows are sorted once, however often they are reweighted."""

from collections.abc import Callable
from copy import copy
from functools import cached_property
from typing import Self

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.long_arrays import is_long, reordered, rowwise, running, times, total
from validation_assets.stats.ordering import Ordering
from validation_assets.stats.scorers import Scorer, ratio

COMPILED_FROM_ROWS = 10_000
"""Below this, NumPy has finished before the kernel would have loaded."""


class Ranked(Scorer):
    """Rows from the highest score down, in runs of tied scores."""

    compiled = False
    """The bootstrap's kernel knows this metric."""

    def __init__(self, positive: Array, scores: Array) -> None:
        self.ordering = ordering = Ordering.of(scores)
        self.order, self.opens_run, self.starts = ordering.order, ordering.opens_run, ordering.starts
        self.positive = rowwise(positive.take, self.order)
        self.weights: Array | None = None
        """The rows' own, in their original order."""

    def reweighted(self, weights: Array) -> Self:
        other = copy(self)
        other.weights = weights
        return other

    def runs(self, weights: Array | None = None) -> tuple[Array, Array]:
        """The weight of the positive and of the negative rows in each run."""
        if self.weights is not None and weights is None:
            ordered = reordered(self.weights, self.order)
            hits = times(ordered, self.positive)
            if len(self.starts) < len(self.order):
                hits, ordered = self.ordering.sums(hits), self.ordering.sums(ordered)
            return hits, rowwise(np.subtract, ordered, hits)
        if self.weights is not None:
            weights = weights * self.weights
        if weights is None:
            return self._counts
        ordered = weights.take(self.order, axis=-1)
        hits = ordered * self.positive
        if len(self.starts) < len(self.order):
            hits, ordered = (np.add.reduceat(part, self.starts, axis=-1) for part in (hits, ordered))
        return hits, ordered - hits

    @cached_property
    def _counts(self) -> tuple[Array, Array]:
        if len(self.starts) == len(self.order):
            hits, misses = self.positive.view(np.int8), (~self.positive).view(np.int8)
        else:
            hits, misses = self.ordering.counts(self.positive), self.ordering.counts(~self.positive)
        return (hits, misses) if is_long(len(self.order)) else (hits * 1.0, misses * 1.0)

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

    def by_row(self, slopes: Callable[..., tuple[Array, Array]], *by_run: Array) -> Array:
        """Each row's slope, in the original order and times its weight.

        From the values of some runs, `slopes` gives those of their positive and of their negative rows.
        """
        values = self.ordering.by_row(
            lambda block, runs: np.where(self.positive[block], *slopes(*(each[runs] for each in by_run)))
        )
        return values if self.weights is None else times(values, self.weights)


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
        by_run = hits, misses, running(np.asarray, hits), running(np.asarray, misses)

        def beaten(hits: Array, misses: Array, found: Array) -> float:
            return float((misses * ((found - hits / 2) / positives)).sum())

        def slopes(hits: Array, misses: Array, found: Array, mistaken: Array) -> tuple[Array, Array]:
            beaten_by, beats = (found - hits / 2) / positives, 1 - (mistaken - misses / 2) / negatives
            return (beats - value) / positives, (beaten_by - value) / negatives

        value = float(total(beaten, *by_run[:3]) / negatives)
        return value, self.by_row(slopes, *by_run)


class AveragePrecision(Ranked):
    compiled = True

    def weighted(self, weights: Array) -> Array:
        hits, misses = self.runs(weights)
        found = np.cumsum(hits, axis=1)
        precision = ratio(found, found + np.cumsum(misses, axis=1), otherwise=0)
        return ratio(np.einsum("ij,ij->i", hits, precision), found[:, -1])

    def linearised(self) -> tuple[float, Array]:
        hits, misses = self.runs()
        positives, called = hits.sum(), running(np.add, hits, misses)
        precision = rowwise(np.divide, running(np.asarray, hits), called)
        value = float(total(lambda own, part: (own * part).sum(), hits, precision) / positives)
        # A row also moves the precision of every positive at or below its own score.
        upwards = hits[::-1], precision[::-1], called[::-1]
        lifts = running(lambda own, part, size: own * (1 - part) / size, *upwards)[::-1]
        dilutes = running(lambda own, part, size: own * part / size, *upwards)[::-1]

        def slopes(precision: Array, lifts: Array, dilutes: Array) -> tuple[Array, Array]:
            return (precision + lifts - value) / positives, -dilutes / positives

        return value, self.by_row(slopes, precision, lifts, dilutes)
