"""When periods of time are the independent units, and which period a row is in."""

import math
from collections.abc import Sequence

import numpy as np

from validation_assets.records import long_arrays
from validation_assets.records.dataset import Array
from validation_assets.records.evidence import Evidence, Fold
from validation_assets.records.long_arrays import is_rising, where_true


def times_if_periodic(evidence: Evidence, folds: Sequence[Fold]) -> Array | None:
    """Each row's time where periods are the unit: on a split by time without groups. Otherwise None."""
    if not folds or evidence.split_by != "time" or evidence.groups is not None:
        return None
    # Without times the rows' order stands in, since counting rows as independent would narrow the interval.
    return evidence.rows["time"].to_numpy() if "time" in evidence.rows else np.arange(len(evidence.rows))


def periods_of(times: Array, folds: Sequence[Fold]) -> Array:
    """Each row's period: a run of about √n of the n tested rows, since neighbours in time err alike.

    This is the method of batch means.
    """
    ordered = np.sort(times[tested_rows(folds, len(times))])
    return np.asarray(np.searchsorted(ordered, times) // max(math.isqrt(len(ordered)), 1))


def tested_rows(folds: Sequence[Fold], rows: int) -> Array:
    if len(folds) == 1 and rows > long_arrays.BLOCK and is_rising(folds[0].rows):
        return folds[0].rows
    seen = np.zeros(rows, dtype=bool)
    for fold in folds:
        seen[fold.rows] = True
    return where_true(seen)
