from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd
from pydantic import Field

from validation_assets.capabilities.monitor.alarms import alarm_details, past_alarms, timeline
from validation_assets.capabilities.monitor.column_faults import symptoms
from validation_assets.capabilities.monitor.feed import feed_faults, silences
from validation_assets.capabilities.monitor.history import LogHistory
from validation_assets.capabilities.monitor.moving import follows_time
from validation_assets.capabilities.monitor.periods import iso_date
from validation_assets.capabilities.monitor.profile import ColumnProfile
from validation_assets.checks.base import Check, Output
from validation_assets.records.dataset import Array
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Series, Table
from validation_assets.records.finding import Finding
from validation_assets.records.model import Texts
from validation_assets.records.verdict import Verdict

_MOST_DESCRIBED = 5
_FEWEST_ROWS = 30
_UNDATED_SHARE = 0.01
_TABLE_ERROR_RATE = 0.001
_HOLDS = defaultdict(lambda: "numbers", {"O": "text", "M": "dates"})


class FeedIntact(Check):
    """Detects a column that is lost, retyped, rescaled, recoded, emptier or constant, and a stopped log.

    A model answers such rows without an error, and wrongly. It compares each period of a log with the
    reference; and a test file with its training rows, or a table with its `reference`, where it is a
    suspicion that a review can settle. Repair the column at its source, or list it as expected to move.
    """

    check: str = "feed_intact"
    expected_to_move: Texts = ()
    """Columns that can only be lost or retyped. Dates, and columns that follow the calendar, are known."""
    max_silent_days: int | None = Field(None, ge=0)
    """The most days in a row on which a log may have no row. By default it is learned from the log."""

    family = "monitor"
    phase = "data"
    default = True
    reviewable = True

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        if history := LogHistory.of(evidence):
            yield from self._of_log(history)
        elif "reference" in evidence.tables:
            # Training rows that are sound would hide a fault of the test file.
            given = next(iter(evidence.partitions.values()))[1] if evidence.split_by == "given" else None
            tested = evidence.examples if given is None else evidence.examples.take(given)
            yield self._of_table(evidence, evidence.tables["reference"], tested, None, "the reference")
        elif evidence.split_by == "given" and all(
            map(len, sides := next(iter(evidence.partitions.values())))
        ):
            times = evidence.rows["time"].to_numpy()[sides[0]] if "time" in evidence.rows else None
            train, test = (evidence.examples.take(rows) for rows in sides)
            yield self._of_table(evidence, train, test, times, "the training rows")
        else:
            message = "There is no log, test file or reference to compare."
            yield self.finding(Verdict.NOT_APPLICABLE, message, required=False)

    def _of_table(
        self, evidence: Evidence, usual: pd.DataFrame, tested: pd.DataFrame, times: Array | None, base: str
    ) -> Finding:
        features, faults = evidence.facts.features, {}
        rate = np.array([_TABLE_ERROR_RATE / max(len(features), 1)])
        for name, kind in ((name, kind) for name, kind in features.items() if name in usual):
            if (before := _HOLDS[usual[name].dtype.kind]) != (now := _HOLDS[tested[name].dtype.kind]):
                is_lost = not tested[name].count()
                if usual[name].count():
                    clause = "is empty in every row" if is_lost else f"holds {now}, against {before} before"
                    faults[name] = "gaps" if is_lost else "retyped", clause
                continue
            profile = ColumnProfile.of(usual[name], kind)
            moves = name in (*self.expected_to_move, evidence.facts.time, evidence.facts.group)
            moves = moves or follows_time(name, kind, usual[name], times)
            found = symptoms(
                profile, profile.tally(usual[name]), [profile.tally(tested[name])], rate, moves=moves
            )
            if first := next((each for each in found if each.shown[0]), None):
                faults[name] = first.kind, first.describe(0)
        if not faults:
            return self.finding(
                Verdict.PASS, f"No feature of the test rows is broken, beside {base}.", value=0
            )
        said = _sentences({name: clause for name, (_, clause) in faults.items()})
        return self.finding(
            Verdict.INCONCLUSIVE,
            (
                f"The test rows differ from {base} as a broken feed would. {said} Repair that, or settle it "
                "by a review."
            ),
            subject=tuple(faults),
            value=len(faults),
            details={"faults": {name: kind for name, (kind, _) in faults.items()}},
        )

    def _of_log(self, history: LogHistory) -> Iterator[Output]:
        known = history.evidence.facts.known["log_read"]
        if not len(history.days):
            # Marked as a failure to measure, which no review can settle.
            yield self.finding(Verdict.NOT_CHECKED, "The log has no rows.")
            return
        faults = feed_faults(history, self.expected_to_move) + silences(
            history, known["as_of"], self.max_silent_days
        )
        alarms, broken = [alarm for each in faults for alarm in each.alarms], [f for f in faults if f.is_open]
        rows, last = history.counts("rows"), iso_date(max(history.filled["days"].iloc[-1]))
        details = alarm_details(alarms) | {"faults": {each.column: each.kind for each in broken}}
        if broken:
            clauses = {f.column: f"{f.clause} (since {iso_date(f.alarms[-1].first_period)})" for f in broken}
            verdict, message = Verdict.FAIL, _sentences(clauses)
        elif known["undated"] > _UNDATED_SHARE * rows.sum():
            verdict, message = (
                Verdict.NOT_CHECKED,
                f"{known['undated']:,} rows have no time, and so no period.",
            )
        elif rows.max() < _FEWEST_ROWS:
            verdict = Verdict.NOT_CHECKED
            message = f"No period has {_FEWEST_ROWS} rows, so few faults would show. Choose a longer period."
        else:
            verdict = Verdict.PASS
            message = (
                f"No column is broken. The log has {rows.sum():,} rows in {len(rows):,} periods, up to "
                f"{last}."
            )
            message += "" if known["as_of"] else " Whether it has stopped since then takes --as-of."
        subject = tuple(each.column for each in broken)
        yield self.finding(
            verdict, message + past_alarms(alarms), subject=subject, value=len(broken), details=details
        )
        periods = history.evidence.tables["periods"]
        lines = [
            Series(name=name, x=tuple(periods["period"]), y=tuple(periods[name]))
            for name in ("rows", "labelled")
        ]
        named = listed(each.column for each in faults) if faults else ""
        yield timeline(
            "Rows by period", f"The feed has had alarms for {named}." if named else "", "rows", lines, alarms
        )
        if alarms:
            yield Table(
                title="Alarms of the feed",
                section="periods",
                columns=("Column", "Began", "Ended"),
                rows=[
                    (each["subject"], each["first_period"], each["ended"] or "open")
                    for each in alarm_details(alarms)["alarms"]
                ],
            )


def _sentences(clauses: dict[str, str]) -> str:
    names = list(clauses)
    said = [f'"{name}" {clauses[name]}.' for name in names[:_MOST_DESCRIBED]]
    return " ".join(said + [f"Also at fault: {listed(names[_MOST_DESCRIBED:])}."] * (len(names) > len(said)))
