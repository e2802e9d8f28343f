"""How much worse one backend is than another on the same rows, by the method that the design calls for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Fold
from validation_assets.records.verdict import Verdict, decide
from validation_assets.stats.bootstrap import resample
from validation_assets.stats.folds import Measured, Pooled, pool, scorers_by_fold
from validation_assets.stats.means import allow_for_unseen, effective_rows
from validation_assets.stats.metrics import Metric, UndefinedError, predicted_class
from validation_assets.stats.pairing import PER_CLASS, Pairing
from validation_assets.stats.scorers import Scorer, ratio
from validation_assets.stats.spread import LEVEL, Spread, quantile, unit_codes, unseen_share
from validation_assets.stats.tango import tango_interval
from validation_assets.stats.unseen import unlost_bets, unseen_misses

FEWEST_UNITS = 10
"""With fewer units in all, or holding the rarer class, no method keeps its error rates."""
_CAUTION = 5
"""With too few units, each tail is this many times smaller: 99% in place of 95%."""
_DELONG_ROWS, _DELONG_FREEDOM = 40, 20
"""Rows of the rarer class, and degrees of freedom, from which DeLong's normal interval needs no widening."""


class Drop(Estimate):
    scarcest: int
    """How many of the units hold the class that the metric can least spare."""


def gap_interval(
    metric: Metric,
    pairing: Pairing,
    *,
    level: float = LEVEL,
    by_size: bool = False,
    resamples: int = 0,
    seed: int = 0,
) -> Estimate:
    """The drop from incumbent to candidate: positive when the candidate is worse, for every metric.

    `by_size` weighs folds by their rows. With `resamples`, the variance of two fixed models comes from the
    bootstrap. An estimate with both an interval and a `reason` rests on too few units to approve anything.
    """
    try:
        old = scorers_by_fold(metric, pairing.y, pairing.folds, pairing.incumbent)
        new = scorers_by_fold(metric, pairing.y, pairing.folds, pairing.candidate)
        before, after = (_measured(pairing.folds, side) for side in (old, new))
        cells = _drops(metric, before, after, by_size)
    except UndefinedError as error:
        return Estimate(value=None, estimand=f"drop in {metric.label}", level=level, reason=str(error))
    pooled = pool(cells, pairing.groups, learners=pairing.learners, by_size=by_size)
    scope = "over retraining" if pooled.retrained else "as fitted"
    estimand = f"{'relative ' * metric.relative}drop in {metric.label} on new rows, {scope}"
    scarcest = pairing.scarcest(metric)
    known = Drop(value=pooled.value, estimand=estimand, level=level, units=pooled.units, scarcest=scarcest)
    if (spread := pooled.spread) is None:
        return known.model_copy(update={"reason": "one independent unit gives no interval"})

    if reason := _too_few(metric, pairing, pooled.units, scarcest):
        level = 1 - (1 - level) / _CAUTION
    gap = _Gap(metric, pairing, cells, pooled, spread, scarcest, level)
    if resamples and not pooled.retrained:
        method, (low, high) = "bootstrap", gap.bootstrap(old, new, resamples, seed)
    elif len(cells) == 1 and metric.name == "accuracy":
        method, (low, high) = "tango", gap.tango()
    elif gap.suits_delong:
        method, (low, high) = "delong", gap.delong()
    else:
        method, (low, high) = "corrected_t" if pooled.retrained else "clustered_t", gap.student()
    if method != "delong":
        low, high = gap.with_unseen(low, high, before, after)
    low, high = gap.with_bias(low, high, old, new)
    span = metric.bounds[1] - metric.bounds[0]
    bounds = {"low": float(max(low, -span)), "high": float(min(high, span))}
    return known.model_copy(update=bounds | {"method": method, "level": level, "reason": reason})


def gap_verdict(gap: Estimate, limit: float) -> Verdict:
    """The interval against the limit. Too few units can show a clear failure, but never a pass."""
    verdict = decide(gap.low, gap.high, limit)
    return Verdict.INCONCLUSIVE if gap.reason and verdict is Verdict.PASS else verdict


def _measured(folds: Sequence[Fold], scorers: Sequence[Scorer]) -> list[Measured]:
    return [
        Measured(fold.split, fold.rows, *own.linearised()) for fold, own in zip(folds, scorers, strict=True)
    ]


def _drops(
    metric: Metric, before: Sequence[Measured], after: Sequence[Measured], by_size: bool
) -> list[Measured]:
    """Each cell's part in the drop.

    A relative drop is the ratio of the means over cells. The mean of the cells' own ratios would let a gain
    where errors are small cancel a loss where they are large.
    """
    if not all(np.isfinite(cell.value) for cell in (*before, *after)):
        raise UndefinedError("some errors are too large to compute with")
    growth, scale = 1.0, -1.0 if metric.higher_is_better else 1.0
    if metric.relative:
        sizes = [len(cell.rows) if by_size else 1 for cell in before]
        was, now = (
            float(np.average([cell.value for cell in side], weights=sizes)) for side in (before, after)
        )
        if now and not was:
            raise UndefinedError("the incumbent makes no error, so a relative drop has no scale")
        if was:
            growth, scale = now / was, was
    return [
        replace(
            old,
            value=growth - 1 + (new.value - growth * old.value) / scale,
            influence=(new.influence - growth * old.influence) / scale,
        )
        for old, new in zip(before, after, strict=True)
    ]


def _too_few(metric: Metric, pairing: Pairing, units: int, scarcest: int) -> str:
    if units < FEWEST_UNITS:
        return f"{units} independent {pairing.unit_noun} are too few for any method"
    if scarcest < FEWEST_UNITS and not (scarcest and pairing.alike(metric)):
        return f"the rarer class is in {scarcest} of the {pairing.unit_noun}, too few for any method"
    return ""


@dataclass(frozen=True)
class _Gap:
    """A measured drop, and the bounds that each method gives it."""

    metric: Metric
    pairing: Pairing
    cells: Sequence[Measured]
    pooled: Pooled
    spread: Spread
    scarcest: int
    level: float

    def student(self) -> tuple[float, float]:
        value = self.pooled.value
        low, high = self.spread.around(value, self.level)
        if self.metric.name in ("accuracy", "mean_score"):
            units = unit_codes(np.concatenate([self.pairing.units(cell.rows) for cell in self.cells]), 0)
            changes = np.concatenate([cell.value + cell.influence * len(cell.rows) for cell in self.cells])
            by_unit = np.bincount(units, changes) / np.bincount(units)
            return allow_for_unseen(value, low, high, by_unit, (-1, 1), self.level)
        if not self.spread.variance and self.metric.name in PER_CLASS and not self.pairing.alike(self.metric):
            share = unseen_share(max(self.scarcest, 1), self.level)
            return value - share, value + share
        return low, high

    def with_unseen(
        self, low: float, high: float, before: Sequence[Measured], after: Sequence[Measured]
    ) -> tuple[float, float]:
        pairing, value = self.pairing, self.pooled.value
        if self.metric.name == "log_loss":
            rows, *answers = pairing.stacked
            up, down = (
                unlost_bets(pairing.y[rows], cautious, bold, self.pooled.units, self.level)
                for cautious, bold in (answers, answers[::-1])
            )
            return low - down, high + up
        if self.metric.name in PER_CLASS:
            answers_each = pairing.answers(pairing.folds[0])[0][0].size
            down, up = (
                unseen_misses([cell.value for cell in side], self.scarcest, self.level) / answers_each
                for side in (before, after)
            )
            if (value - down < low or value + up > high) and not pairing.alike(self.metric):
                return min(low, value - down), max(high, value + up)
        return low, high

    def with_bias(
        self, low: float, high: float, old: Sequence[Scorer], new: Sequence[Scorer]
    ) -> tuple[float, float]:
        """Lengthened for what each side's own value may fall short of the truth."""
        sides = (new, old) if self.metric.higher_is_better else (old, new)
        down, up = (float(np.mean([one.slack() for one in side])) for side in sides)
        if not (down or up) or self.pairing.alike(self.metric):
            return low, high
        # The kinks of disjoint folds average out like any other noise.
        disjoint = len(self.pairing.tested) / float(np.mean([len(cell.rows) for cell in self.cells]))
        below, above = (
            float(np.mean([one.kink(quantile(self.level)) for one in side])) / disjoint**0.5 for side in sides
        )
        return min(low - down, self.pooled.value - below), max(high + up, self.pooled.value + above)

    def tango(self) -> tuple[float, float]:
        """Clustered rows count as the independent rows that they are worth."""
        pairing, fold = self.pairing, self.pairing.folds[0]
        old, new = (predicted_class(answers) == pairing.y[fold.rows] for answers in pairing.answers(fold))
        change, rows = old.astype(np.float64) - new, float(len(old))
        if pairing.groups is not None:
            rows = effective_rows(change, unit_codes(pairing.units(fold.rows), len(change)), self.level)
        broken, fixed = (rows * float(np.mean(change == sign)) for sign in (1, -1))
        return tango_interval(broken, fixed, rows, self.level)

    @property
    def suits_delong(self) -> bool:
        simple = len(self.cells) == 1 and self.pairing.groups is None
        binary = self.metric.name == "auc" and self.pairing.answers(self.pairing.folds[0])[0].ndim == 1
        ample = self.scarcest >= _DELONG_ROWS and self.spread.freedom >= _DELONG_FREEDOM
        return simple and binary and ample and self.spread.variance > 0

    def delong(self) -> tuple[float, float]:
        (cell,) = self.cells
        y = self.pairing.y[cell.rows]
        sizes, squares = np.bincount(y), np.bincount(y, cell.influence**2)
        reach = quantile(self.level) * float(np.sqrt((squares * sizes / (sizes - 1)).sum()))
        return cell.value - reach, cell.value + reach

    def bootstrap(
        self, old: Sequence[Scorer], new: Sequence[Scorer], resamples: int, seed: int
    ) -> tuple[float, float]:
        """The resamples give the variance; the widening for few units and for skew stays as it is."""
        if not self.spread.variance:
            return self.student()
        units = [self.pairing.units(cell.rows) for cell in self.cells]

        def drops(counts: Array) -> Array:
            before, after = (
                np.array([scorer.resampled(counts, own) for scorer, own in zip(side, units, strict=True)])
                for side in (old, new)
            )
            return np.asarray((ratio(after, before) if self.metric.relative else after - before).mean(axis=0))

        drawn = resample(drops, max(int(own.max()) for own in units) + 1, resamples, seed)
        drawn, count = drawn[np.isfinite(drawn)], self.pooled.units
        variance = float(drawn.var(ddof=1)) * count / (count - 1) if len(drawn) > 1 else self.spread.variance
        return replace(self, spread=replace(self.spread, variance=variance)).student()
