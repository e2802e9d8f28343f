"""A plot's axes: what range each shows, and where its ticks stand."""

import math
from dataclasses import dataclass, replace

import numpy as np

from validation_assets.records.dataset import Array

_MARGIN = 0.06
_MOST_STEPS = 6
_MOST_DECADES_TICKED = 7
_AXIS_CHARACTERS = 60


@dataclass(frozen=True)
class PlotAxis:
    low: float
    high: float
    """On a logarithmic axis, both are exponents of ten."""
    ticks: dict[float, str]
    is_logarithmic: bool = False

    def share(self, values: Array) -> Array:
        """How far along the axis each value lies, from 0 to 1. NaN where it cannot be shown."""
        if self.is_logarithmic:
            values = np.log10(np.where(values > 0, values, np.nan))
        return (values - self.low) / (self.high - self.low)


def linear_axis(values: Array) -> PlotAxis:
    low, high = _range_of(values)
    return PlotAxis(low, high, _round_ticks(low, high))


def logarithmic_axis(values: Array) -> PlotAxis:
    low, high = _range_of(np.log10(values[values > 0]))
    if high - low <= 1:
        return PlotAxis(low, high, _round_ticks(10**low, 10**high), is_logarithmic=True)
    decades = range(math.floor(low), math.ceil(high), math.ceil((high - low) / _MOST_DECADES_TICKED))
    ticks = [times * 10.0**decade for decade in decades for times in ((1,) if high - low > 2.5 else (1, 3))]
    shown = {tick: _label(tick) for tick in ticks if low <= math.log10(tick) <= high}
    return PlotAxis(low, high, shown, is_logarithmic=True)


def date_axis(days: Array) -> PlotAxis:
    """Ticks stand on days that are drawn, so that none names a date outside the series."""
    if not len(days := days[np.isfinite(days)]):
        return replace(linear_axis(days), ticks={})
    first, last = days.min(), days.max()
    ticks = np.unique(np.linspace(first, last, 4).round().astype(int))
    room = max(0.08 * (last - first), 1)
    return PlotAxis(first - room, last + room, {day: str(day.astype("datetime64[D]")) for day in ticks})


def named_axis(names: tuple[str, ...]) -> PlotAxis:
    """The names stand at 1, 2 and so on. Numbers do where the names would not fit."""
    fit = len(names) * max(map(len, names)) <= _AXIS_CHARACTERS and "".join(names).isprintable()
    ticks = {float(place): name if fit else str(place) for place, name in enumerate(names, 1)}
    return PlotAxis(0.5, len(names) + 0.5, ticks)


def _range_of(values: Array) -> tuple[float, float]:
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    is_one_value = math.isclose(low, high, rel_tol=1e-9, abs_tol=1e-300)
    margin = _MARGIN * (max(abs(low), 1e-300) if low else 1) if is_one_value else _MARGIN * (high - low)
    return low - margin, high + margin


def _round_ticks(low: float, high: float) -> dict[float, str]:
    """Multiples of 1, 2 or 5 times a power of ten."""
    if not 0 < (least := (high - low) / _MOST_STEPS) < math.inf:
        return {}
    power = 10.0 ** math.floor(math.log10(least))
    step = next(times * power for times in (1, 2, 5, 10, 20) if times * power >= least)
    digits = max(6, math.ceil(math.log10(max(abs(low), abs(high)) / step)) + 1)
    ticks = (count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1))
    return {tick: _label(tick, digits) for tick in ticks}


def _label(value: float, digits: int = 6) -> str:
    for scale, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if max(scale, 1e4) <= abs(value) < 1e3 * scale:
            return f"{value / scale:.{digits}g}{suffix}"
    return f"{value:.{digits}g}"
