"""Places intervals and limits on a track."""

from collections.abc import Callable, Iterable, Sequence

from validation_assets.dossier.blocks import Bar
from validation_assets.records.estimate import Estimate
from validation_assets.records.finding import Finding

_MARGIN = 10.0


def bar_against_limit(finding: Finding) -> Bar | None:
    if finding.value is None or finding.limit is None:
        return None
    ends = _ends(finding, finding.value)
    # An exact value has no width to judge distance by, so zero gives the scale.
    place = _scale([*ends, finding.limit, *([0.0] if len(set(ends)) == 1 else [])])
    value, low, high = map(place, ends)
    return Bar(value, low, high, place(finding.limit), finding.at_least, finding.verdict)


def bars_on_one_scale(estimates: Sequence[Estimate]) -> list[Bar | None]:
    spans = [() if each.value is None else _ends(each, each.value) for each in estimates]
    place = _scale(end for span in spans for end in span)
    return [Bar(place(span[0]), place(span[1]), place(span[2])) if span else None for span in spans]


def _ends(measured: Estimate | Finding, value: float) -> tuple[float, ...]:
    return tuple(value if end is None else end for end in (value, measured.low, measured.high))


def _scale(values: Iterable[float]) -> Callable[[float], float]:
    ordered = sorted(values)

    def place(value: float) -> float:
        width = ordered[-1] - ordered[0]
        return round(_MARGIN + (100 - 2 * _MARGIN) * ((value - ordered[0]) / width if width else 0.5), 1)

    return place
