"""Two backends' answers to the same rows, and how much independent evidence they hold."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Fold
from validation_assets.records.long_arrays import (
    is_long,
    is_rising,
    joined,
    picked,
    stored,
    where,
    where_true,
)
from validation_assets.stats.means import clustered_rate_interval, rate_interval
from validation_assets.stats.metrics import Metric, UndefinedError
from validation_assets.stats.ordering import Ordering
from validation_assets.stats.periods import periods_of, tested_rows
from validation_assets.stats.refitted_rate import rate_over_retraining
from validation_assets.stats.spread import LEVEL, unseen_share
from validation_assets.stats.weights import effective_units, units_of_rows


@dataclass(frozen=True)
class Pairing:
    """`y` and `groups` (codes from -1) cover all rows of the dataset."""

    y: Array
    folds: Sequence[Fold]
    incumbent: str
    candidate: str
    groups: Array | None = None
    learners: bool = False
    """At least one of the two was fitted anew in each split."""
    group_noun: str = "groups"
    periodic: bool = False
    """The groups are consecutive periods of time."""
    attempts: int = 1
    """The candidate is one of so many that share the error rate."""

    def level(self, for_one: float = LEVEL) -> float:
        """The level at which all attempts together err as often as one would at `for_one`."""
        return for_one if self.attempts == 1 else 1 - (1 - for_one) / self.attempts

    def answers(self, fold: Fold) -> tuple[Array, Array]:
        return fold.predictions[self.incumbent], fold.predictions[self.candidate]

    def decisions(self, fold: Fold) -> tuple[Array, Array]:
        """Class positions, each under its backend's own threshold. Ask for the `obstacle` first."""
        return fold.decisions(self.incumbent), fold.decisions(self.candidate)

    @cached_property
    def obstacle(self) -> str:
        """Why one of the two gives no decisions, as a clause. Empty if both do."""
        found = (fold.obstacle(name) for fold in self.folds for name in (self.incumbent, self.candidate))
        return next(filter(None, found), "")

    @cached_property
    def stacked_decisions(self) -> tuple[Array, Array]:
        """The incumbent's and the candidate's, in the order of `stacked`."""
        old, new = (joined(part) for part in zip(*map(self.decisions, self.folds), strict=True))
        return old, new

    def weights(self, rows: Array) -> Array | None:
        """None when all rows count alike."""
        weights = self.folds[0].stakes.weights if self.folds else None
        return None if weights is None else picked(weights, rows)

    @property
    def weighted(self) -> bool:
        return any(fold.stakes.weights is not None for fold in self.folds)

    @property
    def _rows_are_units(self) -> bool:
        return self.groups is None and not (self.weighted or self.periodic)

    def margin(self, metric: Metric) -> float:
        """The drop that is tolerated by default on these rows."""
        return metric.margin_for(picked(self.y, self.tested), self.weights(self.tested))

    def units(self, rows: Array) -> Array:
        return units_of_rows(self.groups, rows)

    @property
    def unit_noun(self) -> str:
        return "effective " * self.weighted + ("rows" if self.groups is None else self.group_noun)

    @cached_property
    def tested(self) -> Array:
        """The rows that some fold tested."""
        return tested_rows(self.folds, len(self.y))

    @cached_property
    def stacked(self) -> tuple[Array, Array, Array]:
        """Every fold's rows, the incumbent's answers and the candidate's, end to end."""
        parts = [(fold.rows, *self.answers(fold)) for fold in self.folds]
        rows, old, new = (joined(part) for part in zip(*parts, strict=True))
        return rows, old, new

    def rate(self, events: Array, estimand: str) -> Estimate:
        """The share of the `stacked` answers for which `events` is true."""
        rows = self.stacked[0]
        is_plain = self._rows_are_units and len(self.folds) == 1 and len(rows) and is_rising(rows)
        if is_plain and events.dtype == bool:
            share = np.count_nonzero(events) / len(rows)
            rate = rate_interval(share * len(rows), len(rows), estimand=estimand, level=self.level())
            return rate.model_copy(update={"value": share})
        rate = clustered_rate_interval(
            events,
            self.units(rows),
            estimand=estimand,
            level=self.level(),
            in_order=self.periodic,
            weights=self.weights(rows),
        )
        if self.learners:
            rate = rate_over_retraining(rate, events, self.folds, self.units(rows), self.weights(rows))
        if not self.periodic or rate.value is None or rate.high is None:
            return rate
        # Events come in spells, and a stretch of time can miss them however many rows its periods hold.
        spells = unseen_share(rate.units, rate.level) * (1 - rate.value)
        return rate.model_copy(
            update={"high": min(rate.value + math.hypot(rate.high - rate.value, spells), 1)}
        )

    def within(self, member: Array) -> "Pairing":
        """Only the rows for which `member` is true, and only the folds that hold some."""
        folds = [fold.take(kept) for fold in self.folds if len(kept := where_true(picked(member, fold.rows)))]
        return replace(self, folds=folds)

    def in_periods(self, times: Array) -> "Pairing":
        noun = f"periods of {math.isqrt(len(self.tested)):,} rows"
        return replace(self, groups=periods_of(times, self.folds), group_noun=noun, periodic=True)

    def scarcest(self, metric: Metric) -> int:
        """How many units hold the class that the metric can least spare; all units where there is none."""
        rows, kept = self.tested, None
        if metric.on_classes and metric.limiting_units != "all":
            y = picked(self.y, rows)
            sizes = np.bincount(y)
            if metric.limiting_units == "rarest_class" and np.count_nonzero(sizes) > 2:
                kept = y == np.where(sizes > 0, sizes, len(y)).argmin()
            else:
                kept = y != sizes.argmax()
        if self._rows_are_units:
            return len(rows) if kept is None else int(np.count_nonzero(kept))
        rows = rows if kept is None else where(rows, kept)
        return effective_units(self.units(rows), self.weights(rows))

    def alike(self, metric: Metric) -> bool:
        """The two give the same answers, or the same ranks or decisions where only those count."""
        try:
            pairs = [
                (metric.answers(fold, self.incumbent), metric.answers(fold, self.candidate))
                for fold in self.folds
            ]
        except UndefinedError:
            return False
        if metric.takes_labels and not all(np.array_equal(*self.answers(fold)) for fold in self.folds):
            return False  # Different scores that happen to be decided alike here need not be elsewhere.
        return all(np.array_equal(*pair) or (metric.ranks_only and _rank_alike(*pair)) for pair in pairs)


def _rank_alike(old: Array, new: Array) -> bool:
    # The first rows usually settle it.
    columns = list(zip(np.atleast_2d(old.T), np.atleast_2d(new.T), strict=True))
    return all(
        np.array_equal(_ranks(one[:end]), _ranks(other[:end]))
        for end in (1000, None)
        for one, other in columns
    )


def _ranks(scores: Array) -> Array:
    if is_long(len(scores)):
        ordering = Ordering.of(scores)
        return stored(ordering.by_row(lambda _, runs: ordering.starts[runs]))
    return np.unique(scores, return_inverse=True)[1]
