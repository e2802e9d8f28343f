"""One backend's metric, with its interval."""

from collections.abc import Sequence

from validation_assets.records.dataset import Array
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Fold
from validation_assets.stats.folds import Measured, pool
from validation_assets.stats.metrics import Metric, UndefinedError
from validation_assets.stats.spread import unseen_share


def metric_interval(
    metric: Metric, y: Array, folds: Sequence[Fold], backend: str, groups: Array | None, *, learns: bool
) -> Estimate:
    """The mean of the metric within each fold. `y` and `groups` cover all rows of the dataset."""
    cells, slack = [], 0.0
    for fold in folds:
        try:
            scorer = metric.scorer(y[fold.rows], fold.predictions[backend])
        except UndefinedError as error:
            reason = f"in split {fold.split}, {error}" if len(folds) > 1 else str(error)
            return Estimate(value=None, estimand=metric.label, reason=reason)
        cells.append(
            Measured(fold.split, fold.rows, fold.train_size or len(y) - len(fold.rows), *scorer.linearised())
        )
        slack += scorer.slack() / len(folds)
    pooled = pool(cells, groups, learners=learns)
    if pooled.spread is None:
        reason = "one independent unit gives no interval"
        return Estimate(value=pooled.value, estimand=metric.label, units=pooled.units, reason=reason)
    low, high = pooled.spread.around(pooled.value)
    if not pooled.spread.variance and metric.bounds == (0, 1):
        share = unseen_share(pooled.units)
        low, high = low - share * low, high + share * (1 - high)
    return Estimate(
        value=pooled.value,
        low=max(low, metric.bounds[0]),
        high=min(high + slack, metric.bounds[1]),
        estimand=f"{metric.label} on new rows, " + ("over retraining" if pooled.retrained else "as fitted"),
        method="corrected_t" if pooled.retrained else "clustered_t",
        units=pooled.units,
    )
