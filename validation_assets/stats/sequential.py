"""Bounds that hold at every look, however long a stream of estimates runs.

A mean since the beginning would be blinded by a long good history, so trailing windows of several lengths are
bounded. Their error rate is spent over the looks. Neighbouring windows overlap, and only a new crossing is
paid for (Hunter, 1976; Worsley, 1982). Each look's estimate is taken as normal.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from validation_assets.records.dataset import Array

ERROR_RATE = 0.05
"""The chance of ever raising an alarm, or of ever clearing, when the truth lies exactly at the limit."""
_ALARM_SHARES = {1: 0.2, 3: 0.15, 10: 0.45, 30: 0.12, 100: 0.04, 300: 0.04}
_CLEARING_SHARES = {1: 0.05, 3: 0.05, 10: 0.2, 30: 0.7}
"""Each window's share of the error rate, by its length in looks."""
_HALF_SPENT_AFTER = 20
_FIRST_LOOK_SHARE = 0.15
_RECOVERY_WINDOWS = (1, 3, 10, 30)
_RECOVERY_ERRORS = 3.0
_DOUBT_ERRORS = {1: 2.33, 3: 1.0, 10: 0.0, 30: 0.0}
"""A window so many standard errors beyond the limit withholds a pass, which older looks would grant."""
_BRIEF = 7
"""A window of fewer looks than this can be all weekend."""
_MIXTURE_ROWS = 600
"""Makes a cumulative bound tightest near 5,000 rows."""


@dataclass(frozen=True)
class LookSeries:
    """Independent estimates in order of time, each less its limit, so that above 0 is harm."""

    excess: Array
    variance: Array
    weight: Array
    bias: Array
    """How far each estimate may be off in either direction, beyond its noise."""
    rhythm: Array
    """The part of each excess that a passing mix of rows explains. Brief windows raise no alarm for it."""
    shared_variance: float = 0.0
    """Of an error that all looks have in common, as that of a reference."""

    def __len__(self) -> int:
        return len(self.excess)

    def since(self, first: int) -> "LookSeries":
        arrays = {name: value[first:] for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        return replace(self, **arrays)  # type: ignore[arg-type]


@dataclass(frozen=True)
class WindowBound:
    """The mean excess over the looks from `first` to the latest."""

    first: int
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Episode:
    """Positions of the look that raised an alarm, and of the one that ended it."""

    began: int
    ended: int | None = None


@dataclass(frozen=True)
class Surveillance:
    episodes: list[Episode]
    bound: WindowBound
    """Of the window that says most about the present."""
    clear: bool
    """The recent mean is shown to be within the limit, and no shorter window speaks against it."""

    @property
    def alarmed(self) -> bool:
        return bool(self.episodes) and self.episodes[-1].ended is None


def spent_at(looks: Array | int) -> Array:
    """The share of an error rate that goes to each look, counted from 0. The shares sum to 1."""
    later = np.asarray(looks, dtype=np.float64) + _HALF_SPENT_AFTER
    return np.asarray(_HALF_SPENT_AFTER / (later * (later + 1)))


class _Trailing:
    """At each look, the weighted mean of it and those before it, up to `length` in all."""

    def __init__(self, looks: LookSeries, length: int) -> None:
        def summed(values: Array, count: int = length) -> Array:
            # Not a difference of running totals, which one huge value would spoil for ever.
            return np.convolve(values, np.ones(count))[: len(values)] if count else np.zeros(len(values))

        self.length, weight = length, looks.weight / looks.weight.max()
        total, spread = summed(weight), weight**2 * looks.variance
        self.mean, self.bias, self.rhythm = (
            summed(weight * values) / total for values in (looks.excess, looks.bias, looks.rhythm)
        )
        self.own_variance = summed(spread) / total**2
        self.error = np.sqrt(self.own_variance + looks.shared_variance)
        covariance = summed(spread, length - 1)[:-1] / (total[:-1] * total[1:]) + looks.shared_variance
        scale = np.maximum(self.error[:-1] * self.error[1:], np.finfo(float).tiny)
        self.correlation = np.concatenate([[0.0], np.clip(covariance / scale, 0, 1)])

    def critical_values(self, error_rate: float, first: int, spent: int) -> Array:
        """Infinite before the look `first`. `spent` looks came before this series."""
        from scipy.special import ndtri

        values = np.full(len(self.mean), np.inf)
        if first < len(values):
            later = np.arange(len(values) - first - 1) + spent
            rate = error_rate * (1 - _FIRST_LOOK_SHARE) * spent_at(later)
            # P(above c now, and not at the look before) is at most arccos(correlation) exp(-c²/2) / 2π.
            angle = np.arccos(self.correlation[first + 1 :])
            crossing = np.sqrt(2 * np.log(np.maximum(angle / (2 * np.pi * rate), 1)))
            opening = error_rate * (spent_at(spent) if spent else _FIRST_LOOK_SHARE)
            steps = [[-ndtri(opening)], np.minimum(crossing, -ndtri(rate))]
            values[first:] = np.maximum.accumulate(np.concatenate(steps))
        return values


def _windows(
    looks: LookSeries, shares: Mapping[int, float], error_rate: float, spent: int
) -> Iterator[tuple[_Trailing, Array]]:
    """Each window with its half-width at every look. It begins once it is longer than the one before it."""
    for shorter, (length, share) in zip((0, *shares), shares.items(), strict=False):
        if shorter < len(looks):
            window = _Trailing(looks, length)
            critical = window.critical_values(error_rate * share, shorter, spent)
            yield window, critical * np.maximum(window.error, np.finfo(float).tiny) + window.bias


def surveil(looks: LookSeries, error_rate: float = ERROR_RATE) -> Surveillance:
    """Every alarm so far, and how things stand at the latest of one or more looks.

    After an alarm has ended, no window reaches back before the recovery.
    """
    episodes: list[Episode] = []
    start = quiet_from = 0
    while True:
        part = looks.since(start)
        windows = list(_windows(part, _ALARM_SHARES, error_rate, start))
        lows = np.array([w.mean - arm - w.rhythm * (w.length < _BRIEF) for w, arm in windows])
        crossings = np.flatnonzero((lows > 0).any(axis=0) & (np.arange(len(part)) >= quiet_from - start))
        if not len(crossings):
            return Surveillance(episodes, *_clearance(part, error_rate, start))
        began = int(crossings[0])
        onset = max(began + 1 - windows[int(np.argmax(lows[:, began] > 0))][0].length, 0)
        if (recovery := _recovery(part, onset, began)) is None:
            window, arm = windows[int(lows[:, -1].argmax())]
            return Surveillance([*episodes, Episode(start + began)], _bound(window, arm, start), False)
        episodes.append(Episode(start + began, start + recovery[1]))
        start, quiet_from = start + recovery[0], start + recovery[1] + 1


def _bound(window: _Trailing, arm: Array, start: int) -> WindowBound:
    value, first = float(window.mean[-1]), start + max(len(window.mean) - window.length, 0)
    return WindowBound(first, value, value - float(arm[-1]), value + float(arm[-1]))


def _clearance(looks: LookSeries, error_rate: float, start: int) -> tuple[WindowBound, bool]:
    windows = list(_windows(looks, _CLEARING_SHARES, error_rate, start))
    for window, arm in windows:
        rhythm = window.rhythm[-1] * (window.length < _BRIEF)
        if window.mean[-1] - rhythm - window.bias[-1] > _DOUBT_ERRORS[window.length] * window.error[-1]:
            return _bound(window, arm, start), False
    bounds = [_bound(window, arm, start) for window, arm in windows]
    best = next((bound for bound in reversed(bounds) if bound.high <= 0), bounds[-1])
    return best, best.high <= 0


def _recovery(looks: LookSeries, onset: int, began: int) -> tuple[int, int] | None:
    """The first and last look of the earliest window that is within the limit and clearly below the alarm.

    The longest window need only be within the limit.
    """
    harmed = looks.since(onset)
    so_far, found = _Trailing(harmed, len(harmed)), []
    for length in _RECOVERY_WINDOWS:
        recent, last = _Trailing(harmed, length), np.arange(began - onset + length, len(harmed))
        fall = so_far.mean[last - length] - recent.mean[last]
        error = np.sqrt(so_far.own_variance[last - length] + recent.own_variance[last])
        settled = (fall > _RECOVERY_ERRORS * error) | (length == _RECOVERY_WINDOWS[-1])
        found += [(int(at), length) for at in last[settled & (recent.mean[last] <= 0)][:1]]
    if not found:
        return None
    at, length = min(found)
    return onset + at + 1 - length, onset + at


def cumulative_bounds(looks: LookSeries, rows: Array, error_rate: float = ERROR_RATE) -> list[WindowBound]:
    """At each look, the mean of all so far, within a two-sided confidence sequence.

    Robbins's (1970) normal mixture, in the asymptotic form of Waudby-Smith et al. (2024).
    """
    window, information = _Trailing(looks, len(looks)), np.cumsum(rows) / _MIXTURE_ROWS
    critical = np.sqrt((1 + 1 / information) * np.log((1 + information) / error_rate**2))
    arms = critical * window.error + window.bias
    return [WindowBound(0, mean, mean - arm, mean + arm) for mean, arm in zip(window.mean, arms, strict=True)]
