"""Plots as small inline SVG. Titles, axis names and legends stay in HTML, so only ticks are drawn."""

import io
import math
import re
import warnings
from collections.abc import Iterator
from functools import lru_cache
from itertools import cycle
from typing import TYPE_CHECKING, Literal

import numpy as np
from markupsafe import Markup

from validation_assets.records.exhibit import Plot, Series

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# After Okabe and Ito, so that readers with colour blindness can tell them apart; shapes do so on paper.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#5b4b9a", "#33383f")
_MARKERS = {"o": "●", "s": "■", "^": "▲", "D": "◆", "v": "▼"}
_GREY, _RED = "#8a919c", "#b3261e"
_LINES = {"reference": "╌", "events": "┃"}
_MOST_SERIES = 16
_MOST_POINTS = 900
_MARKED_POINTS = 30
_AXIS_CHARACTERS = 60


def legend(plot: Plot) -> Iterator[tuple[str, str, str]]:
    """Each drawn series' name, colour and symbol."""
    for series, colour, marker in _styled(plot):
        yield series.name, colour, _MARKERS.get(marker, _LINES.get(series.style, "━"))


def omissions(plot: Plot) -> str:
    """What the drawing leaves out, in words."""
    said = []
    if len(plot.series) > _MOST_SERIES:
        said.append(f"{_MOST_SERIES} of {len(plot.series):,} series are drawn.")
    if any(len(series.x) > _points_each(plot) for series in plot.series):
        said.append(f"Long series are thinned evenly to {_points_each(plot)} points.")
    return " ".join(said)


@lru_cache(maxsize=64)
def svg(plot: Plot) -> Markup:
    from matplotlib import style
    from matplotlib.figure import Figure

    # The defaults come first, because a notebook may have set a style of its own.
    with style.context(["default", {"svg.fonttype": "none", "svg.hashsalt": "assay", "font.size": 8.5}]):
        figure = Figure(figsize=(4.4, 2.9))
        axes = figure.add_axes((0.115, 0.08, 0.855, 0.9))
        for series, colour, marker in _styled(plot):
            _draw(axes, series, colour, marker, _points_each(plot), plot.log_x)
        _frame(axes, plot.log_x)
        if plot.dated:
            _date_ticks(axes)
        if plot.x_names:
            _name_ticks(axes, plot.x_names)
        text = io.StringIO()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")  # The browser's fonts draw the text.
            figure.savefig(text, format="svg", transparent=True)
    drawing = text.getvalue()
    drawing = drawing[drawing.index("<svg") :]
    # Several drawings share a page: their style rules and numbered ids would reach one another.
    drawing = re.sub(
        r'<metadata>.*?</metadata>|<style.*?</style>|(?<=<g) id="[^"]*"', "", drawing, flags=re.S
    )
    return Markup(re.sub(r"(\.\d\d)\d+(?=[ \n\"])|(?<=\n) +", r"\1", drawing))


def _points_each(plot: Plot) -> int:
    drawn = sum(series.style not in _LINES for series in plot.series[:_MOST_SERIES])
    return _MOST_POINTS // max(drawn, 1)


def _styled(plot: Plot) -> Iterator[tuple[Series, str, str]]:
    looks = zip(cycle(_COLOURS), cycle(_MARKERS))
    for series in plot.series[:_MOST_SERIES]:
        if series.style in _LINES:
            yield series, _GREY if series.style == "reference" else _RED, ""
        else:
            colour, marker = next(looks)
            marked = series.style == "points" or (series.style == "line" and len(series.x) <= _MARKED_POINTS)
            yield series, colour, marker if marked else ""


def _draw(axes: "Axes", series: Series, colour: str, marker: str, most: int, log_x: bool) -> None:
    count = min(len(series.x), len(series.y))
    kept = np.linspace(0, count - 1, min(count, most)).round().astype(int)
    x, y = (np.array(values, dtype=float)[kept] for values in (series.x, series.y))
    x = np.where(x > 0, x, np.nan) if log_x else x
    if series.style == "events":
        axes.vlines(x, 0, 1, transform=axes.get_xaxis_transform(), color=colour, linewidth=1.2)
        return
    cloud = series.style == "points" and count > _MARKED_POINTS
    if len(series.low) == len(series.high) == count:
        low, high = (np.array(values, dtype=float)[kept] for values in (series.low, series.high))
        if series.style == "points":
            axes.vlines(x, low, high, color=colour, linewidth=1.2)
        else:
            step: Literal["post"] | None = "post" if series.style == "step" else None
            axes.fill_between(x, low, high, color=colour, alpha=0.13, linewidth=0, step=step)
    axes.plot(
        x,
        y,
        color=colour,
        marker=marker,
        markersize=3 if cloud else 6 if series.style == "points" else 3.6,
        markeredgewidth=0,
        alpha=0.45 if cloud else None,
        linewidth=1 if series.style == "reference" else 1.4,
        linestyle={"points": "", "reference": "--"}.get(series.style, "-"),
        drawstyle="steps-post" if series.style == "step" else "default",
    )


def _frame(axes: "Axes", log_x: bool) -> None:
    from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, pad=5, labelcolor="#5d6673")
    axes.grid(color="#e6e8ec", linewidth=0.7)
    axes.set_axisbelow(True)
    axes.margins(0.06)
    log_x = log_x and math.isfinite(axes.dataLim.x1)
    if log_x:
        axes.set_xscale("log")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(FuncFormatter(_tick))
        axis.set_minor_locator(NullLocator())
    left, right = axes.get_xlim()
    if log_x and right > 10 * left:
        axes.xaxis.set_major_locator(LogLocator(subs=(1,) if right > 300 * left else (1, 3), numticks=8))


def _date_ticks(axes: "Axes") -> None:
    """On days that are drawn, so that no tick names a date outside the series."""
    first, last = axes.dataLim.intervalx
    if math.isfinite(first) and math.isfinite(last):
        days = np.unique(np.linspace(first, last, 4).round().astype(int))
        axes.set_xticks(days, [str(day) for day in days.astype("datetime64[D]")])
        axes.set_xlim(first - (room := max(0.08 * (last - first), 1)), last + room)


def _name_ticks(axes: "Axes", names: tuple[str, ...]) -> None:
    """Numbers stay where the names would not fit."""
    places = range(1, len(names) + 1)
    fit = len(names) * max(map(len, names)) <= _AXIS_CHARACTERS and "".join(names).isprintable()
    axes.set_xticks(places, names if fit else list(map(str, places)), parse_math=False)
    axes.set_xlim(0.5, len(names) + 0.5)


def _tick(value: float, _position: int) -> str:
    for scale, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if max(scale, 1e4) <= abs(value) < 1e3 * scale:
            return f"{value / scale:g}{suffix}"
    return f"{value:g}"
