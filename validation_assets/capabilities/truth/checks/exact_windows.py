from collections.abc import Iterator

from validation_assets.capabilities.truth.planted import truth_of
from validation_assets.checks.base import Check, Output
from validation_assets.records.evidence import Evidence
from validation_assets.records.verdict import Verdict


class ExactWindows(Check):
    """Detects an aggregate whose window is off, by as little as a day, or that loses or repeats events.

    Such a feature is nearly right, so no score shows it, but it is not what production computes. Columns
    are compared by the order of their values, which survives renaming, rescaling and binning. The window of
    `w` days is `cutoff - w <= time < cutoff`.
    """

    check: str = "exact_windows"

    family = "truth"
    kind = "canonical"
    phase = "data"

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        if (truth := truth_of(evidence.facts)) is None:
            yield self.finding(Verdict.NOT_CHECKED, "Only generated data has known aggregates.")
            return
        if not truth.windows:
            yield self.finding(Verdict.NOT_APPLICABLE, "No planted driver is an aggregate of events.")
        for window in truth.windows:
            if window.column is None:
                verdict, message = Verdict.NOT_CHECKED, f"No column is derived from {window.feature}."
            elif window.fault:
                verdict, message = Verdict.FAIL, f"The window of {window.column} {window.fault}."
            else:
                verdict, message = Verdict.PASS, f"{window.column} covers exactly the days that it should."
            yield self.finding(verdict, message, subject=(window.feature,))
