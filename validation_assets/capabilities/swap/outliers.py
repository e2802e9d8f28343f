"""A few rows whose errors drown out those of all the others."""

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.stats.gap import FEWEST_UNITS
from validation_assets.stats.metrics import Metric
from validation_assets.stats.pairing import Pairing

_ROWS_EACH = 10
"""At most one row in so many is an outlier."""


def drowning_rows(metric: Metric, pairing: Pairing) -> Array:
    """The worst rows, fewer than ten, if they hold most of the incumbent's error.

    Rows are ranked by the smaller of the two models' errors, so that the choice favours neither.
    """
    rows, old, new = pairing.stacked
    if "regression" not in metric.tasks:
        return rows[:0]
    before, after = (np.abs(own - pairing.y[rows]) ** metric.error_power for own in (old, new))
    shared = np.bincount(rows, np.minimum(before, after))
    worst = np.argsort(-shared)[: min(FEWEST_UNITS - 1, len(pairing.tested) // _ROWS_EACH)]
    enough = np.flatnonzero(np.cumsum(shared[worst]) > before.sum() / 2)
    if not len(enough):
        return rows[:0]
    # Where some outliers are far larger than the rest, the lesser ones would still drown the others.
    ordinary = (shared.sum() - shared[worst].sum()) / len(pairing.tested)
    return np.asarray(worst[: max(enough[0] + 1, np.count_nonzero(shared[worst] > 100 * ordinary))])
