"""The faults of a feed, column by column and period by period."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from validation_assets.capabilities.monitor.alarms import Alarm, episodes_of
from validation_assets.capabilities.monitor.column_faults import Symptom, share_exceeds, symptoms
from validation_assets.capabilities.monitor.history import LogHistory
from validation_assets.capabilities.monitor.log.layout import MODEL
from validation_assets.capabilities.monitor.log.summary import SCORE
from validation_assets.capabilities.monitor.moving import follows_time
from validation_assets.capabilities.monitor.periods import first_days, iso_date
from validation_assets.capabilities.monitor.profile import ColumnProfile, Tally
from validation_assets.records.dataset import Array

_ERROR_RATE = 0.005
"""Of any false alarm ever, even if every share lay at its tolerance."""
_SYMPTOMS = 6
_FEWEST_PERIOD_ROWS = 30
_MOST_USUAL_PERIODS = 100
_UNKNOWN_LABEL_SHARE = 0.01
_LONGEST_PERIOD = {"day": 1, "week": 7, "month": 31}
_GAPS_TO_LEARN_FROM = 8
_LONG_WEEKEND = 4
_SILENCE_FACTOR = 1.5


@dataclass(frozen=True)
class FeedFault:
    """A column's alarms, and what the first period of the latest one showed."""

    column: str
    alarms: list[Alarm]
    kind: str
    clause: str
    shown: Array
    """In which periods with rows."""

    @property
    def is_open(self) -> bool:
        return self.alarms[-1].ended is None


def feed_faults(history: LogHistory, moving: Collection[str]) -> list[FeedFault]:
    baseline, layout = history.baseline, history.baseline.layout
    rates = history.error_rates(_ERROR_RATE / _SYMPTOMS / (len(baseline.profiles) + 2))
    faults = []
    for name, profile in baseline.profiles.items():
        column, tallies = baseline.examples[name], history.tallies[name]
        usual_periods = _by_period(profile, column, baseline.periods)
        moves = name in moving or follows_time(name, profile.kind, column, baseline.times)
        found = symptoms(
            profile, profile.tally(column), tallies, rates, usual_periods=usual_periods, moves=moves
        )
        if _is_set_by_period(tallies, usual_periods):
            found = (each for each in found if each.kind not in ("constant", "rescaled"))
        faults += _fault(name, list(found), history.days)
    # A broken input moves the prediction too, which is then not at fault.
    explained = np.logical_or.reduce([np.zeros(len(history.days), bool), *(each.shown for each in faults)])
    own = [
        Symptom(each.kind, each.shown & ~explained, each.absent, each.describe)
        for each in _prediction_symptoms(history, rates)
    ]
    faults += _fault(next(iter(layout.answers[MODEL]), "prediction"), own, history.days)
    return faults + _fault(layout.target, [_unknown_labels(history, rates)], history.days)


def _fault(column: str, found: Sequence[Symptom], days: Array) -> list[FeedFault]:
    shown = np.logical_or.reduce([each.shown for each in found])
    # Each kind runs its own course, so that one that never showed cannot keep an alarm from ending.
    alarmed = np.zeros(len(days), dtype=bool)
    for each in found:
        for episode in episodes_of(each.shown, each.absent):
            alarmed[episode.began : episode.ended] = True
    if not (episodes := episodes_of(alarmed, ~alarmed)):
        return []
    began = episodes[-1].began
    first = next(each for each in found if each.shown[began])
    return [FeedFault(column, Alarm.of(column, episodes, days), first.kind, first.describe(began), shown)]


def _by_period(profile: ColumnProfile, column: pd.Series, periods: Array | None) -> list[Tally]:
    if periods is None:
        return []
    members = [rows for rows in column.groupby(periods).indices.values() if len(rows) >= _FEWEST_PERIOD_ROWS]
    return [profile.tally(column.take(rows)) for rows in members[:: len(members) // _MOST_USUAL_PERIODS + 1]]


def _is_set_by_period(tallies: Sequence[Tally], usual_periods: Sequence[Tally]) -> bool:
    """It has one value a period, as a day's weather has: in the reference, or in the log from its start."""
    if any(tally["only"] is not None for tally in usual_periods):
        return True
    values = [tally["only"] for tally in tallies if tally["bins"][0] < tally["rows"]]
    return None not in values and len(set(values)) > 1


def _prediction_symptoms(history: LogHistory, rates: Array) -> Iterator[Symptom]:
    """Where the predictions lie is a matter of quality, and not of the feed."""
    baseline = history.baseline
    profile, tallies = baseline.score_profile, history.tallies[SCORE]
    for each in symptoms(profile, profile.tally(baseline.scores), tallies, rates):
        if each.kind == "retyped" and baseline.layout.classes:
            yield Symptom(each.kind, each.shown, each.absent, lambda at: _no_answers(tallies[at]))
        elif each.kind in ("retyped", "gaps", "constant") or not baseline.layout.classes:
            yield each


def _no_answers(tally: Tally) -> str:
    return (
        f"holds neither a probability nor a class in {100 * tally['unreadable'] / tally['rows']:.3g}% of rows"
    )


def _unknown_labels(history: LogHistory, rates: Array) -> Symptom:
    unknown, labelled = history.counts("unknown_labels"), history.counts("labelled")
    what = "no class of the reference" if history.baseline.layout.classes else "no number"
    return Symptom(
        "unknown_labels",
        share_exceeds(unknown, labelled, _UNKNOWN_LABEL_SHARE, rates),
        (labelled >= _FEWEST_PERIOD_ROWS) & (unknown <= _UNKNOWN_LABEL_SHARE * labelled),
        lambda at: f"is {what} in {unknown[at]:,} of {labelled[at]:,} labelled rows",
    )


def silences(history: LogHistory, as_of: int | None, most_days: int | None) -> list[FeedFault]:
    """Runs of days without a row. By default, half as long again as the log's usual pause is too long."""
    layout = history.baseline.layout
    days = np.concatenate(history.filled["days"].tolist()).astype(np.int64)
    is_waiting = as_of is not None and as_of > days[-1]
    gaps, alarms, clause = np.diff([*days, *([as_of + 1] if as_of and is_waiting else [])]), [], ""
    for at in np.flatnonzero(gaps > 1).tolist():
        if most_days is not None:
            allowed = most_days
        elif at < _GAPS_TO_LEARN_FROM:
            allowed = max(_LONG_WEEKEND, 2 * _LONGEST_PERIOD[layout.period], 2 * gaps[:at].max(initial=0)) - 1
        else:
            allowed = math.ceil(_SILENCE_FACTOR * np.quantile(gaps[:at], 0.9, method="higher")) - 1
        if gaps[at] - 1 > allowed:
            began, ended = first_days(days[at] + np.array([allowed + 1, gaps[at]]), layout.period).tolist()
            alarms.append(Alarm(layout.time, began, None if at == len(days) - 1 else ended))
            clause = (
                f"shows that the log has stopped: it has no row for {gaps[at] - 1:,} days after "
                f"{iso_date(days[at])}"
            )
    return (
        [FeedFault(layout.time, alarms, "stopped", clause, np.zeros(len(history.days), bool))]
        if alarms
        else []
    )
