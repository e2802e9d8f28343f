"""Targets such as -9999, whose errors drown out those of all other rows. The rules are Assay's own."""

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.long_arrays import picked, reordered, rowwise, stored, total, where
from validation_assets.stats.metrics import Metric
from validation_assets.stats.ordering import Ordering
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
    y, centre = picked(pairing.y, rows), np.median(old + new, overwrite_input=True) / 2
    distance = rowwise(lambda own: np.abs(own - centre), y)
    for edge in _before_gaps(distance, max(_FEWEST_SOUND, len(rows) // 50)):
        sound = distance <= edge
        answered_there = total(lambda own, edge=edge: np.count_nonzero(np.abs(own - centre) <= edge), old)
        # The zeros of a zero-heavy target lie apart from its amounts too, and so do the steps of a scale.
        if not _has_three_values(where(y, sound)) or 2 * answered_there < len(rows):
            continue
        incumbent_loss, shared_loss = _losses(metric, pairing)
        if shared_loss[~sound].sum() > incumbent_loss.sum() / 4:
            return np.unique(rows[~sound])
    return rows[:0]


def _before_gaps(distance: Array, fewest: int) -> Array:
    """The distances, from the `fewest`-th smallest up, after which the next is `_GAP` times as large."""
    ordered = np.sort(distance)[fewest - 1 :]
    return np.asarray(ordered[:-1][rowwise(lambda own, after: after > _GAP * own, ordered[:-1], ordered[1:])])


def _has_three_values(values: Array) -> bool:
    return bool(((values > values.min()) & (values < values.max())).any())


def drowning_rows(metric: Metric, pairing: Pairing) -> Array:
    """The worst rows, at most a tenth of all, if they hold most of the incumbent's error.

    Unlike `wild_rows`, they may be the end of an honest tail.
    """
    rows = pairing.stacked[0]
    if "regression" not in metric.tasks:
        return rows[:0]
    incumbent_loss, shared = _losses(metric, pairing)
    shared_loss, tested = stored(np.bincount(rows, shared)), len(pairing.tested)
    worst = np.argsort(-shared_loss)[: tested // _ROWS_PER_OUTLIER].copy()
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
    y = picked(pairing.y, rows)
    if "regression" not in metric.tasks or all(
        np.sum(y == end) < _FEWEST_CODED for end in (y.min(), y.max())
    ):
        return rows[:0]
    incumbent_loss, shared_loss = _losses(metric, pairing)
    by_target = Ordering.of(y)
    counts = by_target.sizes()
    loss = rowwise(np.divide, by_target.sums(reordered(shared_loss, by_target.order)), counts)
    suspect = (counts >= _FEWEST_CODED) & (loss > _CODED_ERROR_RATIO**metric.error_power * np.median(loss))
    is_code = np.logical_and.accumulate(suspect) | np.logical_and.accumulate(suspect[::-1])[::-1]
    coded = by_target.by_row(lambda _, runs: is_code[runs]) > 0
    return np.unique(rows[coded]) if shared_loss[coded].sum() > incumbent_loss.sum() / 2 else rows[:0]


def without(pairing: Pairing, rows: Array) -> Pairing:
    kept = np.ones(len(pairing.y), dtype=bool)
    kept[rows] = False
    return pairing.within(kept)


def _losses(metric: Metric, pairing: Pairing) -> tuple[Array, Array]:
    """Each answer's loss for the incumbent, and the smaller of the two models', which favours neither."""
    rows, *answers = pairing.stacked

    def losses(answer: Array, y: Array, weights: Array | None) -> Array:
        return np.asarray(np.abs(answer - y) ** metric.error_power * (1 if weights is None else weights))

    old, new = (rowwise(losses, own, picked(pairing.y, rows), pairing.weights(rows)) for own in answers)
    return old, rowwise(np.minimum, old, new)
