from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from validation_assets.capabilities.monitor.alarms import (
    Alarm,
    alarm_details,
    episodes_of,
    past_alarms,
    timeline,
)
from validation_assets.capabilities.monitor.history import NO_LOG, LogHistory, total_variation, trailing_sums
from validation_assets.capabilities.monitor.log.summary import SCORE
from validation_assets.capabilities.monitor.moving import follows_time
from validation_assets.capabilities.monitor.periods import iso_date
from validation_assets.capabilities.monitor.profile import ColumnProfile
from validation_assets.checks.base import Check, Output
from validation_assets.checks.paired import Share, shown
from validation_assets.records.dataset import Array
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Series, Table
from validation_assets.records.finding import Finding
from validation_assets.records.model import Texts
from validation_assets.records.verdict import Verdict, decide
from validation_assets.stats.sequential import ERROR_RATE

_RECENT_PERIODS = 7
_WORTH_NAMING = 0.05
_MOST_DRAWN = 3
_MOST_LISTED = 20


@dataclass(frozen=True)
class _Movement:
    """Distances are shares of rows that would have to change bins."""

    column: str
    each: Array
    """By period, less what chance alone would give."""
    low: Array
    high: Array
    recent: tuple[float, float, float]
    """Over the latest periods: the distance and its bounds."""
    effect: float
    """On the mean prediction, as the reference associates it with this column, in standard deviations."""
    alarms: list[Alarm]

    @property
    def has_moved(self) -> bool:
        return self.recent[1] > 0 and self.recent[0] >= _WORTH_NAMING

    @property
    def is_alarmed(self) -> bool:
        return any(alarm.ended is None for alarm in self.alarms)


class Shift(Check):
    """Says which inputs have moved in production, and how far each moves the predictions.

    Inputs move all the time without harm, so it blocks only by a limit that is set. Read it to explain an
    alarm. A distance is the share of rows that would have to change their decile or category.
    """

    check: str = "shift"
    limit: Share | None = None
    """The greatest distance of any input."""
    expected_to_move: Texts = ()
    """Columns to leave out. Dates, and columns that follow the calendar, are known."""

    family = "monitor"

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        history, is_limited = LogHistory.of(evidence), self.limit is not None
        if history is None or not len(history.days):
            yield self.finding(
                Verdict.NOT_CHECKED, "The log has no rows." if history else NO_LOG, required=is_limited
            )
            return
        baseline = history.baseline
        watched = {
            name: profile
            for name, profile in baseline.profiles.items()
            if name not in self.expected_to_move
            if not follows_time(name, profile.kind, baseline.examples[name], baseline.times)
        }
        if not watched:
            yield self.finding(Verdict.NOT_CHECKED, "Every input is expected to move.", required=is_limited)
            return
        rates = history.error_rates(ERROR_RATE / 2 / len(watched))
        inputs = [
            self._movement(history, name, own, own.bins(baseline.examples[name]), rates)
            for name, own in watched.items()
        ]
        inputs.sort(
            key=lambda each: (not each.has_moved, -abs(each.effect) * each.has_moved, -each.recent[0])
        )
        scores = baseline.score_profile
        output = self._movement(history, SCORE, scores, scores.bins(baseline.scores), rates)
        alarms = [alarm for each in inputs for alarm in each.alarms]
        yield self._finding(history, inputs, output, alarms)
        yield Table(
            title="Which inputs moved",
            section="periods",
            caption="Over the latest periods. The effect is the change in the mean prediction that this move "
            "alone implies, in standard deviations of the prediction: an association, which related "
            "columns share.",
            columns=("Column", "Distance", "Low", "High", "Effect", "Moved"),
            rows=[(each.column, *each.recent, each.effect, each.has_moved) for each in inputs[:_MOST_LISTED]],
        )
        drawn = [each for each in inputs[:_MOST_DRAWN] if each.has_moved] or inputs[:1]
        lines = [
            Series(
                name="the prediction" if each is output else each.column,
                x=tuple(history.days),
                y=tuple(each.each),
                low=tuple(each.low),
                high=tuple(each.high),
            )
            for each in (*drawn, output)
        ]
        caption = (
            "The share of rows that would have to change bins. The bands hold for all columns and periods."
        )
        yield timeline("Shift by period", caption, "distance from the reference", lines, alarms, self.limit)

    def _movement(
        self, history: LogHistory, name: str, profile: ColumnProfile, bins: Array, rates: Array
    ) -> _Movement:
        usual, counts = np.bincount(bins, minlength=profile.bin_count), history.bins(name)
        pooled = trailing_sums(counts, _RECENT_PERIODS)
        (value, low, high), recent = (_bounded(each, usual, rates) for each in (counts, pooled))
        alarms = []
        if self.limit is not None and name != SCORE:
            beyond = (low > self.limit) | ((recent[1] > self.limit) & (value > self.limit))
            settled = (high <= self.limit) | (np.maximum(value, recent[0]) <= self.limit)
            alarms = Alarm.of(name, episodes_of(beyond, settled), history.days)
        answers = history.baseline.answers.reshape(len(bins), -1)
        centred = (answers - answers.mean(axis=0)) / np.maximum(answers.std(axis=0), np.finfo(float).tiny)
        means = np.array([np.bincount(bins, each, len(usual)) for each in centred.T]) / np.maximum(usual, 1)
        effects = means @ pooled[-1] / pooled[-1].sum()
        latest = float(recent[0][-1]), float(recent[1][-1]), float(recent[2][-1])
        return _Movement(name, value, low, high, latest, float(effects[np.abs(effects).argmax()]), alarms)

    def _finding(
        self, history: LogHistory, inputs: list[_Movement], output: _Movement, alarms: list[Alarm]
    ) -> Finding:
        moved = [each for each in inputs if each.has_moved]
        since = iso_date(history.days[-_RECENT_PERIODS:][0])
        described = (
            (
                f"{each.column} (distance {shown(each.recent[0])}, moving the mean prediction by "
                f"{each.effect:+.2f} SD)"
            )
            for each in moved
        )
        message = f"Since {since}, " + (
            f"these inputs have moved: {listed(described, 3)}." if moved else "no input has clearly moved."
        )
        message += (
            f" The predictions have{' not clearly' * (not output.has_moved)} moved (distance "
            f"{shown(output.recent[0])})."
        )
        value, low, high = (max(each.recent[at] for each in inputs) for at in range(3))
        details = {
            "distances": {each.column: each.recent[0] for each in moved},
            "effects": {each.column: each.effect for each in moved},
        }
        verdict = Verdict.NOT_CHECKED
        if self.limit is None:
            message += " No limit is set, so this decides nothing."
        elif beyond := [each for each in inputs if each.is_alarmed]:
            verdict, moved = Verdict.FAIL, beyond
            message += f" Beyond the limit of {self.limit:g}: {listed(each.column for each in beyond)}."
        else:
            is_within = decide(low, high, self.limit) is Verdict.PASS and all(
                each.each[-1] <= self.limit for each in inputs
            )
            verdict = Verdict.PASS if is_within else Verdict.INCONCLUSIVE
            message += f" That {'is within' if is_within else 'does not settle'} the limit of {self.limit:g}."
        return self.finding(
            verdict,
            message + past_alarms(alarms),
            required=self.limit is not None,
            subject=tuple(each.column for each in moved),
            value=value,
            low=low,
            high=high,
            limit=self.limit,
            method="total_variation",
            details=details | (alarm_details(alarms) if self.limit is not None else {}),
        )


def _bounded(counts: Array, usual: Array, error_rates: Array) -> tuple[Array, Array, Array]:
    distance, radius, by_chance = total_variation(counts, usual, error_rates)
    return (
        np.sqrt(np.maximum(distance**2 - by_chance**2, 0)),
        np.maximum(distance - radius, 0),
        np.minimum(distance + radius, 1),
    )
