"""Alarms as findings record them: what, since when, and until when."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from validation_assets.capabilities.monitor.periods import iso_date
from validation_assets.records.dataset import Array
from validation_assets.records.errors import listed
from validation_assets.records.exhibit import Plot, Series
from validation_assets.stats.sequential import Episode


@dataclass(frozen=True)
class Alarm:
    subject: str
    first_period: int
    ended: int | None
    """The first period without it."""

    @classmethod
    def of(cls, subject: str, episodes: Iterable[Episode], periods: Array) -> list["Alarm"]:
        return [
            cls(subject, int(periods[each.began]), None if each.ended is None else int(periods[each.ended]))
            for each in episodes
        ]


def episodes_of(shown: Array, absent: Array) -> list[Episode]:
    """An alarm lasts until its fault is clearly absent, so a period with few rows changes nothing."""
    episodes, began = [], None
    for at in np.flatnonzero(shown | absent).tolist():
        if began is None and shown[at]:
            began = at
        elif began is not None and not shown[at]:
            episodes.append(Episode(began, at))
            began = None
    return episodes + ([] if began is None else [Episode(began)])


def alarm_details(alarms: Sequence[Alarm]) -> dict[str, Any]:
    """`alarms` lists all so far. `first_period` is there while any is open."""
    history = [
        {
            "subject": alarm.subject,
            "first_period": iso_date(alarm.first_period),
            "ended": None if alarm.ended is None else iso_date(alarm.ended),
        }
        for alarm in sorted(alarms, key=lambda alarm: alarm.first_period)
    ]
    still_open = [each["first_period"] for each in history if each["ended"] is None]
    return ({"first_period": still_open[0]} if still_open else {}) | {"alarms": history}


def past_alarms(alarms: Sequence[Alarm]) -> str:
    """A sentence, with a space before it, or nothing."""
    spans = [
        f"{alarm.subject} from {iso_date(alarm.first_period)} until {iso_date(alarm.ended)}"
        for alarm in sorted(alarms, key=lambda alarm: -alarm.first_period)
        if alarm.ended is not None
    ]
    return f" Alarms that have ended: {listed(spans, 3)}." if spans else ""


def timeline(
    title: str,
    caption: str,
    y_label: str,
    series: Sequence[Series],
    alarms: Sequence[Alarm] = (),
    limit: float | None = None,
) -> Plot:
    """Measures by period, with their limit and the beginning of each alarm."""
    days = [day for each in series for day in each.x if day is not None]
    lines = list(series)
    if limit is not None:
        lines.append(Series(name="limit", x=(min(days), max(days)), y=(limit, limit), style="reference"))
    if began := sorted({alarm.first_period for alarm in alarms}):
        name = f"alarm began: {listed(map(iso_date, began), 3)}"
        lines.append(Series(name=name, x=tuple(began), y=(None,) * len(began), style="events"))
    return Plot(
        title=title,
        caption=caption,
        x_label="Period",
        y_label=y_label,
        series=tuple(lines),
        dated=True,
        section="periods",
    )
