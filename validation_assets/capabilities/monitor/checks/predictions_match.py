from collections.abc import Iterator

import numpy as np

from validation_assets.capabilities.monitor.alarms import Alarm, alarm_details, episodes_of, past_alarms
from validation_assets.capabilities.monitor.history import NO_LOG, LogHistory
from validation_assets.capabilities.monitor.log.layout import MODEL
from validation_assets.capabilities.monitor.periods import iso_date
from validation_assets.checks.base import Check, Output
from validation_assets.checks.paired import Share
from validation_assets.records.evidence import Evidence
from validation_assets.records.verdict import Verdict


class PredictionsMatch(Check):
    """Detects logged predictions that are not those of the model that was validated.

    Another version may be deployed, or it may be fed other features than the log holds. The model scores up
    to 5,000 rows of each period again. Find out what production runs.
    """

    check: str = "predictions_match"
    limit: Share = 0.002
    """The share of a period's rows that may differ, as one that lies exactly at a tree's split may."""

    family = "monitor"

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        if (history := LogHistory.of(evidence)) is None or not len(history.days):
            yield self.finding(Verdict.NOT_CHECKED, "The log has no rows." if history else NO_LOG)
            return
        compared, mismatched = history.counts("compared"), history.counts("mismatched")
        subject = history.baseline.layout.answers[MODEL][:1]
        differs = mismatched > np.maximum(self.limit * compared, 1 if self.limit else 0)
        alarms = Alarm.of("predictions", episodes_of(differs, (compared > 0) & ~differs), history.days)
        fields = {"backend": MODEL, "subject": subject, "details": alarm_details(alarms)}
        errors = history.filled["model_error"]
        if alarms and alarms[-1].ended is None:
            since = history.days >= alarms[-1].first_period
            verdict, message = (
                Verdict.FAIL,
                (
                    f"Since {iso_date(alarms[-1].first_period)}, {mismatched[since].sum():,} of "
                    f"{compared[since].sum():,} "
                    "logged predictions that were scored again are not this model's."
                ),
            )
        elif errors.iloc[-1]:
            verdict = Verdict.INCONCLUSIVE
            message = (
                f"The model cannot score {(errors != '').sum():,} periods, the latest among them: "
                f"{errors.iloc[-1]}"
            )
        elif not compared.any():
            verdict, message = Verdict.NOT_APPLICABLE, "The log holds no predictions, so the model scored it."
        else:
            latest = int(np.flatnonzero(compared)[-1])
            verdict = Verdict.PASS
            message = (
                f"The logged predictions are this model's, in {compared[latest] - mismatched[latest]:,} of "
                f"{compared[latest]:,} rows that were scored again in the period of "
                f"{iso_date(history.days[latest])}."
            )
        yield self.finding(verdict, message + past_alarms(alarms), **fields)
