"""What a drawing shows, read back from its SVG by the ticks that a reader would use."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest

from validation_assets.dossier.plots import svg
from validation_assets.records.exhibit import Plot, Series


def drawn(series, **fields):
    plot = Plot(title="", x_label="x", y_label="y", series=[Series(name="a", **series)], **fields)
    return ElementTree.fromstring(svg(plot))


def ticks(drawing, axis):
    anchor, offset = ("middle", 0) if axis == "x" else ("end", 3)
    texts = drawing.findall(f".//text[@text-anchor='{anchor}']")
    return {text.text: float(text.get(axis)) - offset for text in texts}


def values(drawing, axis, places, scale=float):
    known = ticks(drawing, axis)
    return np.polyval(np.polyfit(list(known.values()), [scale(float(each)) for each in known], 1), places)


def stretches(path):
    return [np.array(re.findall(r"([\d.]+),([\d.]+)", part), float) for part in path.get("d").split("M")[1:]]


def test_points_stand_where_the_ticks_say():
    drawing = drawn({"x": [-3, 10, 42], "y": [0.2, 0.9, 0.5], "style": "points"})
    x, y = ([float(each.get(name)) for each in drawing.iter("circle")] for name in ("cx", "cy"))
    assert list(ticks(drawing, "x")) == ["0", "10", "20", "30", "40"]
    assert values(drawing, "x", x) == pytest.approx([-3, 10, 42], abs=0.05)
    assert values(drawing, "y", y) == pytest.approx([0.2, 0.9, 0.5], abs=0.002)
    assert y[1] < y[2] < y[0]


def test_a_logarithmic_axis_leaves_out_what_it_cannot_show():
    drawing = drawn({"x": [0, 0.02, 5, 700], "y": [1, 2, 3, 4], "style": "points"}, log_x=True)
    x = [float(each.get("cx")) for each in drawing.iter("circle")]
    assert list(ticks(drawing, "x")) == ["0.1", "1", "10", "100", "1000"]
    assert 10 ** values(drawing, "x", x, np.log10) == pytest.approx([0.02, 5, 700], rel=0.01)


def test_a_gap_breaks_the_line_and_its_band():
    y = [1, 2, None, 4, 5]
    drawing = drawn({"x": range(5), "y": y, "low": [0, 1, None, 3, 4], "high": [2, 3, None, 5, 9]})
    _, band, line = drawing.findall("path")
    assert [values(drawing, "y", part[:, 1]).round(1).tolist() for part in stretches(line)] == [
        [1, 2],
        [4, 5],
    ]
    assert values(drawing, "y", stretches(band)[1][:, 1]).round(1).tolist() == [3, 4, 9, 5]


def test_a_step_holds_its_value_until_the_next():
    drawing = drawn({"x": [1, 2, 3], "y": [10, 30, 20], "style": "step"})
    (line,) = stretches(drawing.findall("path")[-1])
    assert values(drawing, "x", line[:, 0]).round().tolist() == [1, 2, 2, 3, 3]
    assert values(drawing, "y", line[:, 1]).round().tolist() == [10, 10, 30, 30, 20]


@pytest.mark.parametrize(
    "y", [[0, 0], [7, 7], [-7, -7], [1e6, 1e6 + 0.1], [1e-12, 3e-12], [-1e300, 1e300], [0.3, 0.1 + 0.2]]
)
def test_any_range_has_ticks_that_differ(y):
    drawing = drawn({"x": [0, 1], "y": y})
    assert 2 <= len(ticks(drawing, "y")) == len(drawing.findall(".//text[@text-anchor='end']")) <= 7
    assert all(4 <= float(each.get("cy")) <= 192 for each in drawing.iter("circle"))


def test_dates_and_names_are_text():
    dated = drawn({"x": [19723, 19726], "y": [1, 2]}, dated=True)
    assert list(ticks(dated, "x")) == ["2024-01-01", "2024-01-02", "2024-01-03", "2024-01-04"]
    names = ("<b>&", "$x$")
    assert tuple(ticks(drawn({"x": [1, 2], "y": [1, 2]}, x_names=names), "x")) == names
