"""Means within a part of the rows, and against another part. Arrays follow `Pairing.stacked`."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.estimate import Estimate
from validation_assets.stats.folds import Measured, pool
from validation_assets.stats.gap import FEWEST_UNITS
from validation_assets.stats.means import allow_for_unseen, effective_rows, rate_interval
from validation_assets.stats.pairing import Pairing
from validation_assets.stats.spread import Spread, dense_codes
from validation_assets.stats.tango import tango_interval
from validation_assets.stats.weights import effective_units

NO_ROWS = "it has no such tested rows"
_REFITTED_RATE, _REFITTED_EXCESS = 2.0, 4.0
"""Factors on a cross-validated variance. A loss barely moves with the fitted parameters, but a group's share
of a decision follows them, and folds that share their training rows hide most of that. The second is for
three folds, and grows with their number, since they then share more.
Set by `benchmarks/error_rates/fairness.py`."""


@dataclass(frozen=True)
class Subgroup:
    """The `values` of the answers for which `member` is true."""

    pairing: Pairing
    values: Array
    member: Array

    @cached_property
    def _own(self) -> tuple[Array, Array, Array | None]:
        """Its values, their units as codes from 0 in the order of time, and their weights."""
        rows = self.pairing.stacked[0][self.member]
        codes = dense_codes(self.pairing.units(rows))
        return self.values[self.member].astype(np.float64), codes, self.pairing.weights(rows)

    @cached_property
    def units(self) -> int:
        return effective_units(*self._own[1:]) if self.member.any() else 0

    @cached_property
    def mean(self) -> float:
        values, _, weights = self._own
        return float(np.average(values, weights=weights))

    @property
    def too_few(self) -> str:
        """Why it can approve nothing. Empty if it is large enough."""
        few = f"{self.units} independent {self.pairing.unit_noun} are too few for any method"
        return "" if self.units >= FEWEST_UNITS else few if self.units else NO_ROWS

    @cached_property
    def influence(self) -> Array:
        """Enlarged for each unit's pull on the mean of so few (Bell and McCaffrey, 2002)."""
        values, codes, weights = self._own
        shares = np.full(len(values), 1 / len(values)) if weights is None else weights / weights.sum()
        leverage = np.bincount(codes, shares)[codes]
        influence = np.zeros(len(self.member))
        influence[self.member] = shares * (values - self.mean) / np.sqrt(np.maximum(1 - leverage, 1e-12))
        return influence

    @cached_property
    def spread(self) -> Spread:
        return spread_of(self.pairing, self.influence, _REFITTED_RATE)

    def rate(self, level: float) -> Estimate:
        """For values of 0 and 1: Korn and Graubard's (1998) interval, widened for retraining."""
        if not self.units:
            return Estimate(value=None, level=level, reason=NO_ROWS)
        trials = self._effective_rows(level)
        found = rate_interval(min(self.mean, 1) * trials, trials, level=level)
        low, high = found.low or 0.0, found.high or 0.0
        if self.pairing.learners:
            below, above = self.spread.around(self.mean, level)
            low, high = max(min(low, below), 0.0), min(max(high, above), 1.0)
        known = {"value": self.mean, "low": low, "high": high, "units": self.units, "reason": self.too_few}
        return found.model_copy(update=known)

    def change_arms(self, level: float) -> tuple[float, float]:
        """For values of -1, 0 and 1: how far below and above the mean Tango's (1998) interval reaches."""
        values, codes, weights = self._own
        rows = self._effective_rows(level)
        up, down = (rows * float(np.average(values == sign, weights=weights)) for sign in (1, -1))
        low, high = tango_interval(up, down, rows, level)
        if self.pairing.groups is not None:
            by_unit = np.bincount(codes, values) / np.bincount(codes)
            low, high = allow_for_unseen(self.mean, low, high, by_unit, (-1, 1), level, self.units)
        return self.mean - low, high - self.mean

    def _effective_rows(self, level: float) -> float:
        values, codes, weights = self._own
        return max(effective_rows(values, codes, level, in_order=self.pairing.periodic, weights=weights), 0.1)


def spread_of(pairing: Pairing, influence: Array, if_refitted: float) -> Spread:
    """Over units, periods and retraining, as for any metric. A fold need hold no row of the subgroup."""
    ends = np.cumsum([len(fold.rows) for fold in pairing.folds])
    weights = pairing.weights(pairing.stacked[0])
    shares = np.full(ends[-1], 1 / ends[-1]) if weights is None else weights / weights.sum()
    cells = []
    parts = np.split(influence, ends[:-1]), np.split(shares, ends[:-1])
    for fold, own, own_shares in zip(pairing.folds, *parts, strict=True):
        deviation = float(own.sum() / own_shares.sum())
        centred = (own - deviation * own_shares) / own_shares.sum()
        cells.append(Measured(fold.split, fold.rows, deviation, centred, fold.weights))
    pooled = pool(cells, pairing.groups, learners=pairing.learners, by_size=True, in_order=pairing.periodic)
    spread = pooled.spread or Spread(0.0)
    return spread.times(if_refitted) if pooled.retrained else spread


@dataclass(frozen=True)
class Excess:
    """The mean of one subgroup less that of another."""

    inside: Subgroup
    outside: Subgroup
    discrete: bool = True
    """The values are -1, 0 and 1, so that a score interval can allow for those not yet seen."""

    @cached_property
    def _spread(self) -> Spread:
        pairing = self.inside.pairing
        disjoint_folds = len(pairing.tested) * len(pairing.folds) / len(pairing.stacked[0])
        factor = _REFITTED_EXCESS * max((disjoint_folds - 1) / 2, 1)
        return spread_of(pairing, self.inside.influence - self.outside.influence, factor)

    def at(self, level: float) -> Estimate:
        """The wider of a clustered t interval and the two score intervals combined (Newcombe, 1998)."""
        inside, outside = self.inside, self.outside
        if not (inside.units and outside.units):
            reason = "no other group has such tested rows" if inside.units else NO_ROWS
            return Estimate(value=None, level=level, units=inside.units, reason=reason)
        value = inside.mean - outside.mean
        low, high = self._spread.around(value, level)
        if self.discrete:
            (below, above), (other_below, other_above) = inside.change_arms(level), outside.change_arms(level)
            low = max(min(low, value - math.hypot(below, other_above)), -2)
            high = min(max(high, value + math.hypot(above, other_below)), 2)
        return Estimate(
            value=value,
            low=low,
            high=high,
            method="corrected_t" if inside.pairing.learners else "clustered_t",
            level=level,
            units=inside.units,
            reason=inside.too_few or (outside.too_few and f"in the other groups, {outside.too_few}"),
        )
