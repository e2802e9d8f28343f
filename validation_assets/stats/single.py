"""One backend's metric, with its interval."""

from collections.abc import Sequence

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Fold
from validation_assets.stats.extremes import extremes_caveat, with_extreme_row
from validation_assets.stats.folds import measure, pool, scorers_by_fold
from validation_assets.stats.gap import NO_VARIATION, DecidingEstimate, stricter, too_few
from validation_assets.stats.metrics import Metric, UndefinedError
from validation_assets.stats.pairing import Pairing
from validation_assets.stats.spread import LEVEL, Spread, quantile, unseen_share
from validation_assets.stats.unseen import (
    cautious_unseen_share,
    flip_allowance,
    rare_class_miss_allowance,
    unit_range,
)

_UNSTEADY = "the errors drift too much over time for these periods to bound them"
_PER_SKEW, _PER_UNSEEN_TAIL = 5.0, 0.55
"""Standard errors that a verdict adds for each unit of skew, and on the side of harm for a tail that left no
trace. Set by `benchmarks/error_rates/decisions.py`."""
_PER_UNSEEN_WEIGHT = 0.4
"""Likewise, for a heavy row that is ranked wrongly and was not drawn."""
_REFITTED_DECISIONS, _REFITTED_ONE_ERROR = 1.8, 3.0
"""Factors on the cross-validated variance of a metric of decisions, which follows each refit more than folds
that share their training rows can show. Set by the same study, with `--refitted`."""


def metric_interval(
    metric: Metric,
    y: Array,
    folds: Sequence[Fold],
    backend: str,
    groups: Array | None,
    *,
    learns: bool,
    in_order: bool = False,
    level: float = LEVEL,
    by_size: bool = False,
    for_verdict: bool = False,
) -> Estimate:
    """The mean of the metric within each fold. `y` and `groups` cover all rows of the dataset."""
    try:
        scorers = scorers_by_fold(metric, y, folds, backend)
        cells = measure(metric, scorers, folds, groups, in_order=in_order)
    except UndefinedError as error:
        return Estimate(value=None, estimand=metric.label, reason=str(error))
    pooled = pool(cells, groups, learners=learns, by_size=by_size, in_order=in_order)
    value, alone = pooled.value, Pairing(y, folds, backend, backend, groups)
    if pooled.spread is None:
        reason = "one independent unit gives no interval"
        return Estimate(value=value, estimand=metric.label, units=pooled.units, reason=reason)
    spread = pooled.spread
    if for_verdict and pooled.retrained and metric.takes_labels:
        spread = spread.times(_REFITTED_ONE_ERROR if metric.counts_one_error else _REFITTED_DECISIONS)
    low, high = spread.around(value, level)
    caveat = ""
    if for_verdict:
        down, up = _tail_allowance(metric, pooled.spread, alone.weighted, level)
        widened = with_extreme_row(metric, alone, low - down, high + up, level, alone=True)
        if widened.high - widened.low > 1.5 * (high + up - low + down):
            caveat = extremes_caveat(metric, widened.target)
        low, high = widened.low, widened.high
    elif in_order and low < 0 and metric.bounds == (0, np.inf):
        return Estimate(value=value, estimand=metric.label, units=pooled.units, reason=_UNSTEADY)
    if metric.allowance == "any_unit":
        room = unit_range(metric, cells) * cautious_unseen_share(alone.scarcest(metric), level)
        low, high = low - room, high + room
    elif not pooled.spread.variance and metric.bounds == (0, 1):
        share = unseen_share(pooled.units, level)
        low, high = low - share * low, high + share * (1 - high)
    if metric.allows_for_flips:
        step = float(np.mean([scorer.step() for scorer in scorers]))
        room = flip_allowance(step, alone, pooled.spread.variance, level)
        low, high = min(low, value - room), max(high, value + room)
    if metric.allowance == "rare_class_misses":
        low = min(low, value - rare_class_miss_allowance([value], alone.scarcest(metric), level))
    method = "bootstrap" if metric.resampled else "corrected_t" if pooled.retrained else "clustered_t"
    found = Estimate(
        value=value,
        low=max(low - float(np.mean([scorer.optimism() for scorer in scorers])), metric.bounds[0]),
        high=min(high + float(np.mean([scorer.bias() for scorer in scorers])), metric.bounds[1]),
        estimand=f"{'weighted ' * alone.weighted}{metric.label} on new rows, "
        + ("over retraining" if pooled.retrained else "as fitted"),
        method=method,
        level=level,
        units=pooled.units,
    )
    return DecidingEstimate(**found.model_dump(), caveat=caveat) if caveat else found


def deciding_interval(
    metric: Metric, alone: Pairing, *, level: float = LEVEL, by_size: bool = False
) -> Estimate:
    """The candidate's metric, for a verdict. With a `reason` beside the interval, it can approve nothing."""

    def at(level: float) -> Estimate:
        return metric_interval(
            metric,
            alone.y,
            alone.folds,
            alone.candidate,
            alone.groups,
            learns=alone.learners,
            in_order=alone.periodic,
            level=level,
            by_size=by_size,
            for_verdict=True,
        )

    level = alone.level(level)
    if (estimate := at(level)).low is None:
        return estimate
    if reason := too_few(alone, estimate.units, alone.scarcest(metric)):
        return at(stricter(level)).model_copy(update={"reason": reason})
    return estimate.model_copy(update={"reason": NO_VARIATION}) if estimate.low == estimate.high else estimate


def _tail_allowance(metric: Metric, spread: Spread, weighted: bool, level: float) -> tuple[float, float]:
    """Where losses or weights have no bound. A paired drop cancels most of that tail; a value does not."""
    if not weighted and np.isfinite(metric.bounds).all():
        return 0.0, 0.0
    unseen = (
        0.0 if metric.on_classes or np.isfinite(metric.bounds).all() else _PER_UNSEEN_TAIL * (1 + weighted)
    )
    unseen += _PER_UNSEEN_WEIGHT * (weighted and metric.ranks_only)
    down, up = (_PER_SKEW * max(sign * spread.skew, 0) for sign in (-1, 1))
    down, up = (down + unseen, up) if metric.higher_is_better else (down, up + unseen)
    scale = spread.variance**0.5 * (quantile(level) / quantile(LEVEL)) ** 2
    return down * scale, up * scale
