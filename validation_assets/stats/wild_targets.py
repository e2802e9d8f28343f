"""Targets such as -9999, whose errors drown out those of all other rows. The rules are Assay's own."""

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.stats.metrics import Metric
from validation_assets.stats.pairing import Pairing

_GAP = 3
"""Wild targets begin so many times further from the middle answer than all the others end."""
_FEWEST_SOUND = 10
_MOST_LONE, _ROWS_PER_OUTLIER = 9, 10
_OUTLIER_LOSS_RATIO = 100
"""A loss so many times the typical one is an outlier's."""
_FEWEST_CODED, _CODED_ERROR_RATIO = 10, 5
"""A code is in so many rows, with so many times the typical error. All are judgements, which no study set."""


def wild_rows(metric: Metric, pairing: Pairing) -> Array:
    """Rows, however many, whose targets lie apart from the rest and hold much of both models' error."""
    rows, old, new = pairing.stacked
    if "regression" not in metric.tasks or len(rows) <= _FEWEST_SOUND:
        return rows[:0]
    y, centre = pairing.y[rows], np.median(old + new) / 2
    distance = np.abs(y - centre)
    ordered = np.sort(distance)
    fewest = max(_FEWEST_SOUND, len(rows) // 50)
    for edge in ordered[fewest - 1 : -1][ordered[fewest:] > _GAP * ordered[fewest - 1 : -1]]:
        sound = distance <= edge
        # The zeros of a zero-heavy target lie apart from its amounts too, and so do the steps of a scale.
        if len(np.unique(y[sound])) < 3 or 2 * np.count_nonzero(np.abs(old - centre) <= edge) < len(rows):
            continue
        incumbent_loss, shared_loss = _losses(metric, pairing)
        if shared_loss[~sound].sum() > incumbent_loss.sum() / 4:
            return np.unique(rows[~sound])
    return rows[:0]


def drowning_rows(metric: Metric, pairing: Pairing) -> Array:
    """The worst rows, at most a tenth of all, if they hold most of the incumbent's error.

    Unlike `wild_rows`, they may be the end of an honest tail.
    """
    rows = pairing.stacked[0]
    if "regression" not in metric.tasks:
        return rows[:0]
    incumbent_loss, shared = _losses(metric, pairing)
    shared_loss, tested = np.bincount(rows, shared), len(pairing.tested)
    worst = np.argsort(-shared_loss)[: tested // _ROWS_PER_OUTLIER]
    enough = np.flatnonzero(np.cumsum(shared_loss[worst]) > incumbent_loss.sum() / 2)
    if not len(enough):
        return rows[:0]
    # Where some outliers are far larger than the rest, the lesser ones would still drown the others.
    typical_loss = (shared_loss.sum() - shared_loss[worst].sum()) / tested
    outliers = np.count_nonzero(shared_loss[worst] > _OUTLIER_LOSS_RATIO * typical_loss)
    if enough[0] >= max(outliers, _MOST_LONE):
        return rows[:0]
    return np.asarray(worst[: max(enough[0] + 1, outliers)])


def coded_rows(metric: Metric, pairing: Pairing) -> Array:
    """Rows, however many, that share a lowest or highest target and hold most of the incumbent's error.

    A code such as -1 or 99 can lie too near the true targets for `wild_rows` to tell it from them.
    """
    rows = pairing.stacked[0]
    y = pairing.y[rows]
    if "regression" not in metric.tasks or all(
        np.sum(y == end) < _FEWEST_CODED for end in (y.min(), y.max())
    ):
        return rows[:0]
    incumbent_loss, shared_loss = _losses(metric, pairing)
    _, value_of, counts = np.unique(y, return_inverse=True, return_counts=True)
    loss = np.bincount(value_of, shared_loss) / counts
    suspect = (counts >= _FEWEST_CODED) & (loss > _CODED_ERROR_RATIO**metric.error_power * np.median(loss))
    coded = (np.logical_and.accumulate(suspect) | np.logical_and.accumulate(suspect[::-1])[::-1])[value_of]
    return np.unique(rows[coded]) if shared_loss[coded].sum() > incumbent_loss.sum() / 2 else rows[:0]


def without(pairing: Pairing, rows: Array) -> Pairing:
    kept = np.ones(len(pairing.y), dtype=bool)
    kept[rows] = False
    return pairing.within(kept)


def _losses(metric: Metric, pairing: Pairing) -> tuple[Array, Array]:
    """Each answer's loss for the incumbent, and the smaller of the two models', which favours neither."""
    rows, *answers = pairing.stacked
    weights = pairing.weights(rows)
    old, new = (
        np.abs(own - pairing.y[rows]) ** metric.error_power * (1 if weights is None else weights)
        for own in answers
    )
    return old, np.minimum(old, new)
