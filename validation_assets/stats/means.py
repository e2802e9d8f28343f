"""Intervals for a mean and for a rate, over rows that may be clustered in units."""

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.estimate import Estimate
from validation_assets.records.long_arrays import as_floats, divided, ones, rowwise, times
from validation_assets.stats.ordering import Ordering
from validation_assets.stats.spread import (
    LEVEL,
    Spread,
    quantile,
    serial_variance_inflation,
    unit_codes,
    unseen_share,
)
from validation_assets.stats.weights import effective_units, kish_size, unit_sums


def mean_interval(
    values: Array,
    units: Array | None = None,
    *,
    bounds: tuple[float, float] | None = None,
    estimand: str = "",
    level: float = LEVEL,
) -> Estimate:
    """The mean of `values`. For a paired mean, pass the differences.

    `units` labels each value's independent unit. `bounds` is the range that a value can take: with it, the
    interval stays inside the range and allows for a kind of unit not yet seen, so it never has zero width.
    """
    values = np.asarray(values, dtype=np.float64)
    if not len(values) or not np.isfinite(values).all():
        reason = "some values are missing" if len(values) else "there are no rows"
        return Estimate(value=None, estimand=estimand, reason=reason)
    codes, mean = unit_codes(units, len(values)), float(values.mean())
    sizes, sums = np.bincount(codes), np.bincount(codes, values)
    known = Estimate(value=mean, estimand=estimand, method="clustered_t", level=level, units=len(sizes))
    if len(sizes) < 2:
        return known.model_copy(update={"reason": "one independent unit gives no interval"})
    low, high = Spread.of((sums - mean * sizes) / len(values), sizes).around(mean, level)
    if bounds:
        low, high = allow_for_unseen(mean, low, high, sums / sizes, bounds, level)
    return known.model_copy(update={"low": low, "high": high})


def allow_for_unseen(
    mean: float,
    low: float,
    high: float,
    by_unit: Array,
    bounds: tuple[float, float],
    level: float,
    units: int | None = None,
) -> tuple[float, float]:
    """Widen an interval whose units nearly all agree, since their spread says little about the rest.

    Assay's own rule. `units` is how many they are worth, if they are weighted.
    """
    off_mode = len(by_unit) - Ordering.of(rowwise(lambda own: own.round(12), by_unit)).sizes().max()
    units = units or len(by_unit)
    share = unseen_share(units, level) / (1 + int(off_mode) * units / len(by_unit))
    low, high = min(low, mean - share * (mean - bounds[0])), max(high, mean + share * (bounds[1] - mean))
    return max(low, bounds[0]), min(high, bounds[1])


def rate_interval(events: float, trials: float, *, estimand: str = "", level: float = LEVEL) -> Estimate:
    """Clopper and Pearson's (1934) interval for independent trials. No events still leaves an upper bound."""
    from scipy.special import betaincinv

    if trials <= 0:
        return Estimate(value=None, estimand=estimand, reason="there are no rows")
    tail = (1 - level) / 2
    return Estimate(
        value=events / trials,
        low=betaincinv(events, trials - events + 1, tail) if events > 0 else 0.0,
        high=betaincinv(events + 1, trials - events, 1 - tail) if events < trials else 1.0,
        estimand=estimand,
        method="clopper_pearson",
        level=level,
        units=round(trials),
    )


def clustered_rate_interval(
    events: Array,
    units: Array | None = None,
    *,
    estimand: str = "",
    level: float = LEVEL,
    in_order: bool = False,
    weights: Array | None = None,
) -> Estimate:
    """The share of true `events`, on as many trials as the clustered rows are worth.

    After Korn and Graubard (1998). `in_order` says that the units number consecutive periods of time.
    """
    events = as_floats(events)
    if not len(events) or not np.isfinite(events).all():
        return mean_interval(events, estimand=estimand)
    codes, rate = unit_codes(units, len(events)), float(np.average(events, weights=weights))
    if in_order and units is not None:
        codes = np.unique(units, return_inverse=True)[1]  # by time, and not by first appearance
    trials = effective_rows(events, codes, level, in_order=in_order, weights=weights)
    estimate = rate_interval(rate * trials, trials, estimand=estimand, level=level)
    return estimate.model_copy(update={"value": rate, "units": effective_units(codes, weights)})


def effective_rows(
    values: Array, codes: Array, level: float, *, in_order: bool = False, weights: Array | None = None
) -> float:
    """How many independent rows would give the mean the same precision. Without variation, one a unit."""
    sizes = unit_sums(codes, weights)
    if len(sizes) == 1 or (len(sizes) == len(values) and weights is None) or values.min() == values.max():
        return float(effective_units(codes, weights))
    shares = divided(ones(len(values)), len(values)) if weights is None else divided(weights, weights.sum())
    mean, most = shares @ values, kish_size(shares)
    residuals = rowwise(lambda own: own - mean, values)
    influence = unit_sums(codes, times(shares, residuals))
    variance_inflation = serial_variance_inflation(influence) if in_order else 1.0
    variance = Spread.of(influence, sizes).variance * variance_inflation
    effective_size = min(most, shares @ residuals**2 / variance) if variance else most
    degrees_of_freedom = max(Spread.degrees_of_freedom_of(sizes) / variance_inflation, 1)
    return float(effective_size * (quantile(level) / quantile(level, degrees_of_freedom)) ** 2)
