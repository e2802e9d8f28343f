"""Prediction-powered inference (Angelopoulos et al., 2023): a judge's mean, corrected by people's grades.

The correction is the weighted mean of the judge's errors in a sample. Both parts are clustered by unit, and
a unit's two influences are added before squaring, since the sample is drawn from the judged outputs.
"""

import math
from dataclasses import dataclass

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.estimate import Estimate
from validation_assets.stats.means import allow_for_unseen
from validation_assets.stats.spread import LEVEL, Spread, unit_codes, unseen_share

METHOD = "prediction_powered"
_FOR_POWER = 2.0
"""(2.8 / 1.96)²: the precision that settles a verdict four times in five, over that for half the time."""


@dataclass(frozen=True)
class WeightedValues:
    values: Array
    weights: Array
    units: Array

    @property
    def shares(self) -> Array:
        return np.asarray(self.weights / self.weights.sum())


@dataclass(frozen=True)
class JudgedMean:
    judged: WeightedValues
    """The judge's score for everything."""
    sampled: WeightedValues
    """Its scores in the sample, weighted by the inverse of each one's chance of being drawn."""
    human: Array
    """People's scores in the sample; NaN where one that was drawn has not been graded."""
    ungraded_share: float
    """How much of what was judged lies outside the sample."""


@dataclass(frozen=True)
class _Part:
    """One model's corrected mean, with arrays by unit."""

    value: float
    influence: Array
    sizes: Array
    by_unit: Array
    unseen: Array
    skipped: Array
    """As `unseen`: how far below and above the value the truth may lie on this account."""


def prediction_powered_interval(
    mean: JudgedMean,
    minus: JudgedMean | None = None,
    *,
    top: float = 1.0,
    estimand: str = "",
    level: float = LEVEL,
) -> Estimate:
    """What people would give on average, on a scale from 0 to `top`; or the difference of two such means."""
    means = [mean] if minus is None else [mean, minus]
    if any(len(np.unique(each.sampled.units)) < 2 for each in means):
        return Estimate(
            value=None, estimand=estimand, method=METHOD, reason="fewer than two cases are graded"
        )
    labels = [side.units for each in means for side in (each.judged, each.sampled)]
    every_code = unit_codes(np.concatenate(labels), 0)
    codes = np.split(every_code, np.cumsum([len(each) for each in labels])[:-1])
    first, *others = (
        _part(each, codes[2 * index], codes[2 * index + 1], int(every_code.max()) + 1, top, level)
        for index, each in enumerate(means)
    )
    value, influence, by_unit = first.value, first.influence, first.by_unit
    unseen, skipped = first.unseen, first.skipped
    for other in others:
        value, influence, by_unit = value - other.value, influence - other.influence, by_unit - other.by_unit
        unseen, skipped = np.hypot(unseen, other.unseen[::-1]), skipped + other.skipped[::-1]
    bounds = (-top if others else 0.0, top)
    value, judged = float(np.clip(value, *bounds)), first.sizes > 0
    # A unit that only an earlier sample holds counts as one of ordinary size.
    low, high = Spread.of(influence, np.where(judged, first.sizes, first.sizes[judged].mean())).around(
        value, level
    )
    low, high = allow_for_unseen(value, low, high, by_unit[judged], bounds, level)
    below, above = np.hypot([value - low, high - value], unseen) + skipped
    return Estimate(
        value=value,
        low=max(value - below, bounds[0]),
        high=min(value + above, bounds[1]),
        estimand=estimand,
        method=METHOD,
        level=level,
        units=int(judged.sum()),
    )


def _part(mean: JudgedMean, judged: Array, sampled: Array, count: int, top: float, level: float) -> _Part:
    shares, sample_shares = mean.judged.shares, mean.sampled.shares
    errors, absent = np.nan_to_num(mean.human - mean.sampled.values), np.isnan(mean.human)
    own, correction = float(shares @ mean.judged.values), float(sample_shares @ errors)
    sizes, sums = (np.bincount(judged, each, count) for each in (shares, shares * mean.judged.values))
    leverage, error_sums = (
        np.bincount(sampled, each, count) for each in (sample_shares, sample_shares * errors)
    )
    residuals = (error_sums - correction * leverage) / np.sqrt(1 - leverage * mean.ungraded_share)
    # A judge that was never seen to err has not been shown flawless: it may err in a share of units that
    # the sample missed. The allowance fades as errors of that sign are seen. Assay's own rule.
    missed = mean.ungraded_share * unseen_share(1 / float(leverage @ leverage), level)
    seen = np.array([(error_sums < -1e-12).sum(), (error_sums > 1e-12).sum()])
    unverified = mean.sampled.values[absent]
    return _Part(
        value=own + correction,
        influence=sums - own * sizes + residuals,
        sizes=sizes,
        by_unit=(sums + error_sums) / np.where(sizes > 0, sizes, 1),
        unseen=missed * np.array([own, top - own]) / (1 + seen),
        skipped=np.array([unverified, top - unverified]) @ sample_shares[absent],
    )


def sample_to_settle(
    corrected: Estimate, uncorrected: Estimate, limit: float, size: int, most: int
) -> int | None:
    """Roughly the size of sample that would decide, if the value stays. None if even `most` would not.

    Grades shrink only the correction's part of the interval. The judge's own stands in for the rest.
    """
    if corrected.value is None or size >= most:
        return None
    upwards = corrected.value <= limit
    whole, floor = (_arm(each, upwards=upwards) for each in (corrected, uncorrected))
    distance = abs(limit - corrected.value)
    if floor >= min(distance, whole):
        return None
    kept = max(distance**2 / _FOR_POWER - floor**2, 0) / (whole**2 - floor**2)
    return min(max(math.ceil(1 / (kept * (1 / size - 1 / most) + 1 / most)), size + 1), most)


def _arm(estimate: Estimate, *, upwards: bool) -> float:
    end = estimate.high if upwards else estimate.low
    return math.inf if end is None or estimate.value is None else abs(end - estimate.value)
