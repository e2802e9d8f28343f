"""Makes a counterexample easy to read: few variables changed, by little, to round values."""

import numpy as np

from validation_assets.capabilities.rules.search.region import Region
from validation_assets.records.dataset import Array

# On a smooth model the very smallest change breaks the rule by nothing that anyone could see.
_DEVIATION_KEPT = 0.1
_STEPS, _ROUNDS = 6, 3


def shrink(region: Region, rows: Array, points: Array, deviation: Array) -> Array:
    """Points that still violate the rule, by at least a tenth as much, and lie nearer the start."""
    points, home = points.copy(), region.nearest(rows, region.origin[rows])

    def adopt(which: Array, at: int, candidates: Array) -> Array:
        """Moves each point to the first of its candidates that will do, and says which that was."""
        owners = np.repeat(rows[which], candidates.shape[1])
        trials = np.repeat(points[which], candidates.shape[1], axis=0)
        trials[:, at] = region.axes[at].nearest(owners, candidates.ravel())
        will_do = (
            region.measure(owners, trials).reshape(candidates.shape)
            >= _DEVIATION_KEPT * deviation[which, None]
        )
        first, any_ = will_do.argmax(axis=1), will_do.any(axis=1)
        points[which[any_], at] = trials[:, at].reshape(candidates.shape)[any_, first[any_]]
        return np.asarray(np.where(any_, first, candidates.shape[1]))

    def away(at: int) -> Array:
        return np.flatnonzero(np.abs(points[:, at] - home[:, at]) > 0)

    order = sorted(range(len(region.axes)), key=lambda at: region.axes[at].is_premise)
    for at in order:
        adopt(which := away(at), at, home[which, at, None])
    for at in (at for at in order if region.axes[at].ordered):
        which = away(at)
        near = home[which, at]
        for _ in range(_ROUNDS):
            ladder = near[:, None] + (points[which, at] - near)[:, None] * np.arange(_STEPS) / _STEPS
            near = ladder[np.arange(len(which)), adopt(which, at, ladder[:, 1:])]
        value, start = points[:, at, None], region.origin[rows, at, None]
        moved = np.flatnonzero(np.abs(value - start)[:, 0] > 0)
        adopt(moved, at, _rounded(value[moved], start[moved]))
    return points


def _rounded(value: Array, start: Array) -> Array:
    """`value` with two, three and four digits of its change, rounded away from `start` and towards it."""
    digits = np.repeat(np.arange(1, 4), 2) - np.floor(np.log10(np.abs(value - start)))
    up = (value > start) == (np.arange(6) % 2 == 0)
    scale = 10.0 ** np.minimum(np.abs(digits), 300)
    scaled = np.where(digits > 0, value * scale, value / scale)
    whole = np.where(up, np.ceil(scaled), np.floor(scaled))
    return np.asarray(np.where(digits > 0, whole / scale, whole * scale))
