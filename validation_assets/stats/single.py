"""One backend's metric, with its interval."""

from collections.abc import Sequence

from validation_assets.records.dataset import Array
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Fold
from validation_assets.stats.folds import Measured, pool, scorers_by_fold
from validation_assets.stats.metrics import Metric, UndefinedError
from validation_assets.stats.pairing import Pairing
from validation_assets.stats.spread import unseen_share
from validation_assets.stats.unseen import cautious_unseen_share, unit_range


def metric_interval(
    metric: Metric,
    y: Array,
    folds: Sequence[Fold],
    backend: str,
    groups: Array | None,
    *,
    learns: bool,
    in_order: bool = False,
) -> Estimate:
    """The mean of the metric within each fold. `y` and `groups` cover all rows of the dataset."""
    try:
        scorers = scorers_by_fold(metric, y, folds, backend)
    except UndefinedError as error:
        return Estimate(value=None, estimand=metric.label, reason=str(error))
    cells = [
        Measured(fold.split, fold.rows, *own.linearised()) for fold, own in zip(folds, scorers, strict=True)
    ]
    bias = sum(scorer.bias() for scorer in scorers) / len(scorers)
    pooled = pool(cells, groups, learners=learns, in_order=in_order)
    if pooled.spread is None:
        reason = "one independent unit gives no interval"
        return Estimate(value=pooled.value, estimand=metric.label, units=pooled.units, reason=reason)
    low, high = pooled.spread.around(pooled.value)
    if metric.allowance == "any_unit":
        scarcest = Pairing(y, folds, backend, backend, groups).scarcest(metric)
        room = unit_range(metric, cells) * cautious_unseen_share(scarcest)
        low, high = low - room, high + room
    elif not pooled.spread.variance and metric.bounds == (0, 1):
        share = unseen_share(pooled.units)
        low, high = low - share * low, high + share * (1 - high)
    return Estimate(
        value=pooled.value,
        low=max(low, metric.bounds[0]),
        high=min(high + bias, metric.bounds[1]),
        estimand=f"{metric.label} on new rows, " + ("over retraining" if pooled.retrained else "as fitted"),
        method="corrected_t" if pooled.retrained else "clustered_t",
        units=pooled.units,
    )
