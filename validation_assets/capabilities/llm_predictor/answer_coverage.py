from collections.abc import Iterator
from typing import Any

import pandas as pd
from pydantic import Field

from validation_assets.checks.base import Check, Output
from validation_assets.llm.usage import usage_table
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Prose
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict

_SCOPE = (
    "{name} is a language model that was asked for one row at a time. This is direct prediction, not an "
    "agent with tools that could analyse the table or fit a model. A public table may be in its training "
    "data, labels included, which no split can undo: its score there may not hold on new rows. It was asked "
    "only for the test rows, so checks that put further questions to a model did not run on it. "
)
_PROBABILITIES = "Its probabilities come from token log-probabilities, and were not calibrated."
_LABELS = (
    "Not every answer came with token log-probabilities, so it is compared on labels. "
    "Confidence that a model states is not a probability, and is not read."
)


class AnswerCoverage(Check):
    """Detects rows that a language model left unanswered: failed calls, refusals, cut or malformed replies.

    Each stays in the score, with the answer of a constant fitted on the training rows, so the score is no
    longer the model's own. Run again to repeat failed calls; for the others, change the prompt or the model.
    """

    check: str = "answer_coverage"
    backend: str
    at_most: float = Field(0, ge=0, lt=1)
    """The share of rows that may go unanswered."""

    family = "data"

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        calls = evidence.tables.get("calls", pd.DataFrame(columns=["backend"]))
        if (own := calls[calls["backend"] == self.backend]).empty:
            message = f"No call to {self.backend} is on record."
            yield self.finding(Verdict.NOT_CHECKED, message, backend=self.backend)
            return
        yield self._of(own)
        basis = _LABELS if self.backend in evidence.labels_only else _PROBABILITIES
        text = _SCOPE.format(name=self.backend) + basis * bool(evidence.facts.classes)
        yield Prose(title=f"What the score of {self.backend} does not show", text=text, section="coverage")
        yield from usage_table({self.backend: own})

    def _of(self, calls: pd.DataFrame) -> Finding:
        lost = calls[calls["status"] != "ok"]
        share, message = len(lost) / len(calls), f"{self.backend} answered all {len(calls):,} rows."
        details: dict[str, Any] = calls["status"].value_counts().to_dict()
        if len(lost):
            kinds = listed(f"{count:,} {kind}" for kind, count in lost["status"].value_counts().items())
            message = (
                f"{self.backend} left {len(lost):,} of {len(calls):,} rows unanswered: {kinds}. They are "
                f"scored as a constant would answer them. Most often: {lost['reason'].str[:400].mode()[0]}"
            )
        if share > self.at_most and "error" in details:
            details["incomplete"] = True
        return self.finding(
            Verdict.PASS if share <= self.at_most else Verdict.INCONCLUSIVE,
            message,
            backend=self.backend,
            value=share,
            limit=self.at_most,
            details=details,
        )
