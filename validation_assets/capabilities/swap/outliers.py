"""A few rows whose errors drown out those of all the others."""

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.stats.gap import FEWEST_UNITS
from validation_assets.stats.metrics import Metric
from validation_assets.stats.pairing import Pairing

_ROWS_PER_OUTLIER = 10
"""At most one row in so many is an outlier."""
_OUTLIER_LOSS_RATIO = 100
"""A loss so many times the typical one is an outlier's. Both are judgements, which no study set."""


def drowning_rows(metric: Metric, pairing: Pairing) -> Array:
    """The worst rows, fewer than ten, if they hold most of the incumbent's error.

    Rows are ranked by the smaller of the two models' errors, so that the choice favours neither.
    The rule is Assay's own.
    """
    rows, old, new = pairing.stacked
    if "regression" not in metric.tasks:
        return rows[:0]
    incumbent_loss, candidate_loss = (
        np.abs(answers - pairing.y[rows]) ** metric.error_power for answers in (old, new)
    )
    if (weights := pairing.weights(rows)) is not None:
        incumbent_loss, candidate_loss = weights * incumbent_loss, weights * candidate_loss
    shared_loss = np.bincount(rows, np.minimum(incumbent_loss, candidate_loss))
    worst = np.argsort(-shared_loss)[: min(FEWEST_UNITS - 1, len(pairing.tested) // _ROWS_PER_OUTLIER)]
    enough = np.flatnonzero(np.cumsum(shared_loss[worst]) > incumbent_loss.sum() / 2)
    if not len(enough):
        return rows[:0]
    # Where some outliers are far larger than the rest, the lesser ones would still drown the others.
    typical_loss = (shared_loss.sum() - shared_loss[worst].sum()) / len(pairing.tested)
    return np.asarray(
        worst[: max(enough[0] + 1, np.count_nonzero(shared_loss[worst] > _OUTLIER_LOSS_RATIO * typical_loss))]
    )
