from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd
from pydantic import Field

from validation_assets.capabilities.monitor.alarms import Alarm, alarm_details, past_alarms, timeline
from validation_assets.capabilities.monitor.contrasts import WatchedMeans, mean_and_variance
from validation_assets.capabilities.monitor.group_sums import LOST, SUMS, GroupCounter
from validation_assets.capabilities.monitor.history import NO_LOG, LogHistory
from validation_assets.capabilities.monitor.log.layout import CHALLENGER, MODEL
from validation_assets.checks.base import Check, Output
from validation_assets.checks.fairness import Fairness
from validation_assets.checks.paired import with_interval
from validation_assets.records.dataset import Array
from validation_assets.records.errors import listed
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Series
from validation_assets.records.verdict import Verdict
from validation_assets.stats.group_rates import default_harm_margin
from validation_assets.stats.sequential import ERROR_RATE
from validation_assets.stats.spread import quantile

_FEWEST_ROWS = 30
_MOST_PAIRED_GROUPS = 24


@dataclass(frozen=True)
class _Comparison:
    """`factors` times the means of two sets of rows, less `base`, may be at most `limit`."""

    said: str
    sums: Array
    factors: tuple[float, float]
    limit: float
    base: float = 0.0
    base_variance: float = 0.0


class FairnessHolds(Check):
    """Detects a protected group that has lost favourable decisions in production, relative to the others.

    It is what `fairness` means in a monitored case: against the reference, for a challenger against the
    model, and by any absolute limit. The bounds hold for all groups and at every look. A changed mix of
    people can cause it too, so look at `shift` first.
    """

    check: str = "fairness_holds"
    fairness: Fairness
    """The groups, and their limits."""
    max_label_delay: int = Field(90, ge=0)
    """The days by which a group's latest look may lag behind the log, and still approve."""

    family = "fairness"

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        if (history := LogHistory.of(evidence)) is None or not len(history.days):
            yield self.finding(Verdict.NOT_CHECKED, "The log has no rows." if history else NO_LOG)
            return
        if (logged := evidence.tables.get("group_sums")) is None:
            message = 'No decision was counted by group. That takes predictions, and the case\'s "fairness".'
            yield self.finding(Verdict.NOT_CHECKED, message)
            return
        usual = GroupCounter(history.baseline, self.fairness).of_reference()
        groupings = self.fairness.groups_in(history.baseline.examples)
        for grouping in groupings:
            before, now = (table[table["grouping"] == grouping.name] for table in (usual, logged))
            labels = list(dict.fromkeys([*before["label"], *now["label"]]))
            rates = _GroupRates(history, labels, before, now)
            questions = [(MODEL, "harm", self._harms(rates, ""))]
            if CHALLENGER in history.baseline.layout.answers:
                questions.append((CHALLENGER, "harm", self._harms(rates, LOST)))
            if (ratio := self.fairness.min_selection_ratio) is not None:
                said = f"{ratio:g} of the favourable rate of {{}} exceeds that of {{}} by"
                questions.append((MODEL, "selection ratio", rates.pairs("favourable", said, ratio, 0)))
            if (gap := self.fairness.max_equalized_odds_gap) is not None:
                pairs = [
                    each
                    for rate in ("rightly favoured", "wrongly favoured")
                    for each in rates.pairs(rate, f"the share {rate} in {{}} exceeds that in {{}} by", 1, gap)
                ]
                questions.append((MODEL, "equalized odds", pairs))
            for backend, question, comparisons in questions:
                error_rate = ERROR_RATE / len(groupings) / max(len(comparisons), 1)
                yield from self._judged(history, grouping.columns, backend, question, comparisons, error_rate)

    def _harms(self, rates: "_GroupRates", suffix: str) -> list["_Comparison | str"]:
        """Without a named favourable class, a change either way is harm."""
        found: list[_Comparison | str] = []
        sides = [("favourable", 1.0), ("rightly favoured", 1.0)]
        if self.fairness.favourable is None:
            sides += [("favourable", -1.0), ("wrongly favoured", -1.0)]
        for rate, side in sides:
            usual, now = rates.usual(rate), rates.logged(rate + suffix)
            share = usual[:, 2].sum() / max(usual[:, 0].sum(), 1e-300)
            limit = default_harm_margin(share) if self.fairness.max_harm is None else self.fairness.max_harm
            for at, label in enumerate(rates.labels if len(rates.labels) > 1 else ()):
                sums = np.stack([now[:, at], now.sum(axis=1) - now[:, at]], axis=1)
                moved = "fallen" if side > 0 else "risen"
                said = f'the {rate} share of "{label}", beside the others, has {moved} by'
                before = np.stack([usual[at], usual.sum(axis=0) - usual[at]])
                if suffix:
                    found.append(_Comparison(said, sums, (side, -side), limit))
                elif (before[:, 0] > 0).all():
                    means, variances = mean_and_variance(before)
                    base = float(side * (means[1] - means[0]))
                    found.append(_Comparison(said, sums, (-side, side), limit, base, float(variances.sum())))
                else:
                    found.append(f"the reference has no rows to compare for {label}")
        return found

    def _judged(
        self,
        history: LogHistory,
        columns: tuple[str, ...],
        backend: str,
        question: str,
        comparisons: list["_Comparison | str"],
        error_rate: float,
    ) -> Iterator[Output]:
        name, watched = " and ".join(columns), []
        doubts = [each for each in comparisons if isinstance(each, str)]
        for each in (each for each in comparisons if not isinstance(each, str)):
            means = WatchedMeans.of(
                each.sums, each.factors, each.limit + each.base, error_rate, _FEWEST_ROWS, each.base_variance
            )
            if means is None or history.days[-1] - history.days[means.ends[-1]] > self.max_label_delay:
                doubts.append("some groups have too few recent rows or labels")
            if means:
                watched.append((each, means))
        if history.selective.any():
            doubts.append("some labels arrived selectively, and were left out")
        required = len(columns) == 1 or self.fairness.require_intersections
        fields = {"backend": backend, "subject": columns}
        if not watched:
            message = (
                f"The {question} by {name} cannot be judged: "
                f"{listed(dict.fromkeys(doubts), 2) or 'there is one group'}."
            )
            yield self.finding(Verdict.INCONCLUSIVE, message, required=required, **fields)
            return
        worst, means = max(watched, key=lambda pair: pair[1].urgency)
        subject = f"{question} by {name}"
        alarms = [
            a
            for _, each in watched
            for a in Alarm.of(subject, each.standing.episodes, history.days[each.ends])
        ]
        bound, verdict = means.standing.bound, Verdict.INCONCLUSIVE
        if means.standing.alarmed or (means.standing.clear and not doubts):
            verdict = Verdict.FAIL if means.standing.alarmed else Verdict.PASS
        figures = {end: getattr(bound, end) + worst.limit for end in ("value", "low", "high")}
        outcome = {Verdict.FAIL: "an alarm at", Verdict.PASS: "within"}.get(verdict, "which does not settle")
        why = f": {doubts[0]}" if doubts and verdict is Verdict.INCONCLUSIVE else ""
        yield self.finding(
            verdict,
            f"The {backend}'s {subject}: at worst, {worst.said} {with_interval(Estimate(**figures))}, "
            f"{outcome} the limit of {worst.limit:g}{why}.{past_alarms(alarms)}",
            required=required or verdict is Verdict.FAIL,
            limit=worst.limit,
            limit_source="default" if question == "harm" and self.fairness.max_harm is None else "user",
            details={"question": question} | alarm_details(alarms),
            **figures,
            **fields,
        )
        value, arm = means.series.excess + worst.limit, quantile(0.95) * np.sqrt(means.series.variance)
        days = tuple(history.days[means.ends])
        line = Series(
            name="each period", x=days, y=tuple(value), low=tuple(value - arm), high=tuple(value + arm)
        )
        yield timeline(
            f"The {backend}'s {subject}", f"At worst, {worst.said}:", "share", [line], alarms, worst.limit
        )


@dataclass(frozen=True)
class _GroupRates:
    history: LogHistory
    labels: list[str]
    before: pd.DataFrame
    now: pd.DataFrame

    def usual(self, rate: str) -> Array:
        """Groups by sums."""
        own = self.before[self.before["rate"] == rate].set_index("label")
        return np.asarray(own[SUMS].reindex(self.labels, fill_value=0), dtype=float)

    def logged(self, rate: str) -> Array:
        """Periods by groups by sums."""
        own = self.now[self.now["rate"] == rate]
        sums = np.zeros((len(self.history.days), len(self.labels), len(SUMS)))
        sums[
            self.history.days.searchsorted(own["period"]), pd.Index(self.labels).get_indexer(own["label"])
        ] = own[SUMS]
        if not rate.startswith("favourable"):
            sums[self.history.selective] = 0
        return sums

    def pairs(self, rate: str, said: str, factor: float, limit: float) -> list[_Comparison | str]:
        if len(self.labels) > _MOST_PAIRED_GROUPS:
            return [
                (
                    f"{len(self.labels)} groups are more than the {_MOST_PAIRED_GROUPS} that are compared "
                    "in pairs"
                )
            ]
        sums = self.logged(rate)
        return [
            _Comparison(said.format(self.labels[a], self.labels[b]), sums[:, [a, b]], (factor, -1), limit)
            for a, b in permutations(range(len(self.labels)), 2)
        ]
