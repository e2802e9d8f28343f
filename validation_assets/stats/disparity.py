"""The selection ratio and the equalized-odds gap: each is the worst of all pairs of groups.

Two rates' bounds are combined as by Zou and Donner (2008). The side that could clear a model takes each
pair at `level`, since all must agree. The side that could fail it holds for all pairs at once, so equal
groups show no gap.
"""

from collections.abc import Sequence

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.estimate import Estimate
from validation_assets.stats.group_rates import Treatment, shared_level
from validation_assets.stats.spread import LEVEL
from validation_assets.stats.subgroups import Subgroup

_TINY = 1e-300


def selection_ratio(treatment: Treatment, level: float = LEVEL, family: int = 1) -> Estimate:
    """The lowest group's favourable rate over the highest. `family` counts the figures judged together."""
    rates = treatment.rates("favourable")
    means = [rate.mean for rate in rates if rate.units]
    known = _known(treatment, [rates], level, "lowest favourable rate over the highest")
    if len(means) < 2 or not max(means):
        return known.model_copy(update={"reason": known.reason or "no row gets the favourable decision"})
    alarm = shared_level(family * len(rates) * (len(rates) - 1), level)
    least = _widest_gap(rates, alarm, treatment.independent, log=True)[0]
    most = _widest_gap(rates, level, treatment.independent, log=True)[1]
    bounds = {"low": float(np.exp(-most)), "high": float(np.exp(-least))}
    return known.model_copy(update={"value": min(means) / max(means)} | bounds)


def equalized_odds_gap(treatment: Treatment, level: float = LEVEL, family: int = 1) -> Estimate:
    """The largest difference between two groups in either error rate (Hardt, Price and Srebro, 2016)."""
    errors = [treatment.rates("wrongly_refused"), treatment.rates("wrongly_favoured")]
    known = _known(treatment, errors, level, "largest gap between groups in an error rate")
    means = [own for rates in errors if len(own := [rate.mean for rate in rates if rate.units]) > 1]
    if not means:
        return known
    alarm = shared_level(2 * family * len(errors[0]) * (len(errors[0]) - 1), level)
    low = max(_widest_gap(rates, alarm, treatment.independent)[0] for rates in errors)
    high = max(_widest_gap(rates, level, treatment.independent)[1] for rates in errors)
    value = max(max(own) - min(own) for own in means)
    return known.model_copy(update={"value": value, "low": low, "high": min(high, 1.0)})


def _known(treatment: Treatment, rates: Sequence[Sequence[Subgroup]], level: float, what: str) -> Estimate:
    units, label, reason = min(
        (rate.units, label, rate.too_few)
        for own in rates
        for rate, label in zip(own, treatment.groups.labels, strict=True)
    )
    reason = reason and f'for "{label}", {reason}'
    return Estimate(value=None, estimand=what, method="mover", level=level, units=units, reason=reason)


def _widest_gap(
    rates: Sequence[Subgroup], level: float, independent: bool, *, log: bool = False
) -> tuple[float, float]:
    """Bounds on the largest difference between two rates. A group without rows may have any rate."""
    found = [rate.rate(level) for rate in rates]
    ends = np.array([(0.5, 0, 1) if own.value is None else (own.value, own.low, own.high) for own in found])
    if log:  # A rate of 0 has no logarithm. From halfway to its upper bound, both ends stay valid.
        ends[:, 0] = np.where(ends[:, 0] > 0, ends[:, 0], ends[:, 2] / 2)
    value, low, high = (np.log(np.maximum(ends, _TINY)) if log else ends).T

    def reach(one: Array, other: Array) -> Array:
        return np.asarray((np.hypot if independent else np.add)(one[:, np.newaxis], other))

    gaps, pairs = value[:, np.newaxis] - value, ~np.eye(len(rates), dtype=bool)
    least, most = gaps - reach(value - low, high - value), gaps + reach(high - value, value - low)
    return float(least[pairs].max(initial=0)), float(most[pairs].max(initial=0))
