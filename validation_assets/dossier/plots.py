"""Plots as small inline SVG. Titles, axis names and legends stay in HTML, so only ticks are drawn.

Loading a plotting library would take a third of a small command's time.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import cycle

import numpy as np
from markupsafe import Markup, escape

from validation_assets.dossier.axes import PlotAxis, date_axis, linear_axis, logarithmic_axis, named_axis
from validation_assets.records.dataset import Array
from validation_assets.records.exhibit import Plot, Series

# After Okabe and Ito, so that readers with colour blindness can tell them apart; shapes do so on paper.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#5b4b9a", "#33383f")
_MARKERS = {"o": "●", "s": "■", "^": "▲", "D": "◆", "v": "▼"}
_GREY, _RED = "#8a919c", "#b3261e"
_LINES = {"reference": "╌", "events": "┃"}
_MOST_SERIES = 16
_MOST_POINTS = 900
_MARKED_POINTS = 30
_WIDTH, _HEIGHT = 317, 209
_LEFT, _RIGHT, _TOP, _BOTTOM = 36, 307, 4, 192
_CORNERS = {
    "s": ((-1, -1), (1, -1), (1, 1), (-1, 1)),
    "^": ((0, -1), (1, 1), (-1, 1)),
    "D": ((0, -1.4), (1.4, 0), (0, 1.4), (-1.4, 0)),
    "v": ((0, 1), (1, -1), (-1, -1)),
}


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
    traces = [_Trace.of(*styled, _points_each(plot)) for styled in _styled(plot)]
    across = _x_axis(plot, np.concatenate([[], *(trace.x for trace in traces)]))
    heights = [values for trace in traces if trace.style != "events" for values in (trace.y, *trace.band)]
    frame = _Frame(across, linear_axis(np.concatenate([[], *heights])))
    shapes = "".join([*frame.grid(), *(shape for trace in traces for shape in trace.shapes(frame))])
    return Markup(f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" font-size="8.5" fill="none">{shapes}</svg>')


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


def _x_axis(plot: Plot, values: Array) -> PlotAxis:
    if plot.x_names:
        return named_axis(plot.x_names)
    return (date_axis if plot.dated else logarithmic_axis if plot.log_x else linear_axis)(values)


@dataclass(frozen=True)
class _Frame:
    across: PlotAxis
    up: PlotAxis

    def x(self, values: Array) -> Array:
        return np.asarray(_LEFT + (_RIGHT - _LEFT) * self.across.share(values))

    def y(self, values: Array) -> Array:
        return np.asarray(_BOTTOM - (_BOTTOM - _TOP) * self.up.share(values))

    def grid(self) -> Iterator[str]:
        xs, ys = self.x(np.fromiter(self.across.ticks, float)), self.y(np.fromiter(self.up.ticks, float))
        lines = _uprights(xs, _TOP, _BOTTOM) + "".join(f"M{_LEFT} {y:.1f}H{_RIGHT}" for y in ys)
        yield f'<path d="{lines}" stroke="#e6e8ec" stroke-width="0.7"/><g fill="#5d6673">'
        for x, label in zip(xs, self.across.ticks.values(), strict=True):
            yield f'<text x="{x:.1f}" y="{_BOTTOM + 12}" text-anchor="middle">{escape(label)}</text>'
        for y, label in zip(ys, self.up.ticks.values(), strict=True):
            # A long label would otherwise lose its first digits at the drawing's edge.
            size = f' font-size="{8.5 * 6 / len(label):.1f}"' * (len(label) > 6)
            yield f'<text x="{_LEFT - 5}" y="{y + 3:.1f}" text-anchor="end"{size}>{label}</text>'
        yield "</g>"


@dataclass(frozen=True)
class _Trace:
    """The points of a series that are drawn, and how."""

    style: str
    colour: str
    marker: str
    x: Array
    y: Array
    band: tuple[Array, ...]
    """The low and the high ends, if it has them."""
    is_cloud: bool

    @classmethod
    def of(cls, series: Series, colour: str, marker: str, most: int) -> "_Trace":
        count = min(len(series.x), len(series.y))
        kept = np.linspace(0, count - 1, min(count, most)).round().astype(int)
        ends = (series.low, series.high) if len(series.low) == len(series.high) == count else ()
        x, y, *band = (np.array(values, dtype=float)[kept] for values in (series.x, series.y, *ends))
        is_cloud = series.style == "points" and count > _MARKED_POINTS
        return cls(series.style, colour, marker, x, y, tuple(band), is_cloud)

    def shapes(self, frame: _Frame) -> Iterator[str]:
        x, y, band = frame.x(self.x), frame.y(self.y), [frame.y(end) for end in self.band]
        if self.style == "events":
            yield self._stroke(_uprights(x, _TOP, _BOTTOM), 1.2)
            return
        if self.style == "points":
            yield self._stroke(_uprights(x, *band), 1.2) if band else ""
        else:
            yield self._area(x, *band) if band else ""
            line = "".join(f"M{_points(self._corners(*stretch))}" for stretch in _stretches(x, y))
            yield self._stroke(line, 1, "3.7 1.6") if self.style == "reference" else self._stroke(line, 1.4)
        if self.marker:
            radius = 1.5 if self.is_cloud else 3 if self.style == "points" else 1.8
            marks = "".join(_mark(self.marker, point, radius) for point in _known(x, y))
            yield f'<g fill="{self.colour}" fill-opacity="{0.45 if self.is_cloud else 1}">{marks}</g>'

    def _stroke(self, path: str, width: float, dashes: str = "none") -> str:
        return f'<path d="{path}" stroke="{self.colour}" stroke-width="{width}" stroke-dasharray="{dashes}"/>'

    def _area(self, x: Array, low: Array, high: Array) -> str:
        outlines = (
            np.concatenate([self._corners(along, lower), self._corners(along, upper)[::-1]])
            for along, lower, upper in _stretches(x, low, high)
        )
        path = "".join(f"M{_points(outline)}z" for outline in outlines)
        return f'<path d="{path}" fill="{self.colour}" fill-opacity="0.13"/>'

    def _corners(self, x: Array, y: Array) -> Array:
        """A step holds each value until the next."""
        return np.column_stack((x.repeat(2)[1:], y.repeat(2)[:-1]) if self.style == "step" else (x, y))


def _stretches(*columns: Array) -> Iterator[Array]:
    """The columns, cut wherever one has a gap."""
    table = np.array(columns)
    is_known = np.isfinite(table).all(axis=0)
    edges = np.flatnonzero(np.diff(is_known, prepend=False, append=False))
    return (table[:, start:end] for start, end in edges.reshape(-1, 2))


def _known(*columns: Array | float) -> Array:
    """The rows without a gap."""
    rows = np.column_stack(np.broadcast_arrays(*columns))
    return np.asarray(rows[np.isfinite(rows).all(axis=1)])


def _uprights(x: Array, start: Array | float, end: Array | float) -> str:
    return "".join(f"M{at:.1f} {one:.1f}V{other:.1f}" for at, one, other in _known(x, start, end))


def _points(points: Array) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points.tolist())


def _mark(marker: str, centre: Array, radius: float) -> str:
    if marker not in _CORNERS:
        return f'<circle cx="{centre[0]:.1f}" cy="{centre[1]:.1f}" r="{radius}"/>'
    return f'<polygon points="{_points(centre + radius * np.array(_CORNERS[marker]))}"/>'
