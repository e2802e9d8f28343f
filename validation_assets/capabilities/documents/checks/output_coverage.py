from collections.abc import Iterator
from typing import Any

import pandas as pd
from pydantic import Field

from validation_assets.capabilities.documents.checks import scores
from validation_assets.checks.base import Check, Output
from validation_assets.llm.usage import usage_table
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Table
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict

_ENDINGS = ("scored", "error", "refused", "truncated", "ungraded")


class OutputCoverage(Check):
    """Detects requests that ended without a full set of grades.

    Errors, refusals, truncated replies and unreadable grades have no score, so every mean leaves them out,
    and the hardest cases are often the ones missing. Run again to repeat only the calls that failed.
    """

    check: str = "output_coverage"
    at_most: float | None = Field(None, ge=0, lt=1)
    """The share that may go without, of all requests and of the baseline's. By default none."""

    family = "rubric"

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        if "outputs" not in evidence.tables or "grades" not in evidence.tables:
            yield from scores.nothing_judged(self, evidence)
            return
        outputs, grades = evidence.tables["outputs"], evidence.tables["grades"]
        ended = _endings(outputs, grades).join(evidence.examples["withheld"], on="row")
        yield from (self._of(name, ended[ended["backend"] == name]) for name in evidence.backends)
        counts = pd.crosstab(ended["backend"], ended["ending"]).reindex(columns=_ENDINGS, fill_value=0)
        yield Table(
            title="How the requests ended",
            caption="Only grades enter a mean. No other ending counts as a score of 0.",
            columns=("Model", *(ending.capitalize() for ending in _ENDINGS)),
            rows=counts.reset_index().to_numpy().tolist(),
            section="coverage",
        )
        calls = {name: outputs[outputs["backend"] == name] for name in evidence.backends}
        calls["(the judge)"] = grades.drop_duplicates(["backend", "seed", "output", "item"])
        yield from usage_table(calls)

    def _of(self, backend: str, ended: pd.DataFrame) -> Finding:
        lost, limit = ended[ended["ending"] != "scored"], self.at_most or 0.0
        # The limits are held against the baseline, which may be a small part of a battery.
        of_baseline = len(scores.baseline(lost)) / max(len(scores.baseline(ended)), 1)
        share = max(len(lost) / len(ended), of_baseline)
        details: dict[str, Any] = ended["ending"].value_counts().to_dict()
        message = f"All {len(ended):,} requests to {backend} were answered and graded."
        if len(lost):
            kinds = listed(f"{count:,} {kind}" for kind, count in lost["ending"].value_counts().items())
            message = f"{len(lost):,} of {len(ended):,} requests to {backend} lack grades: {kinds}."
            if share > len(lost) / len(ended):
                message += f" That takes {share:.0%} of the baseline."
            details["reasons"] = lost["reason"].str[:400].value_counts().head(5).to_dict()
            message += f" Most often: {next(iter(details['reasons']))}"
        if share > limit and lost["failed_call"].any():
            details["incomplete"] = True
        return self.finding(
            Verdict.PASS if share <= limit else Verdict.INCONCLUSIVE,
            message,
            backend=backend,
            value=share,
            limit=self.at_most,
            limit_source=None if self.at_most is None else "user",
            details=details,
        )


def _endings(outputs: pd.DataFrame, grades: pd.DataFrame) -> pd.DataFrame:
    keys = ["backend", "seed", "row"]
    # Sorted so that an output's first grade is a failed call if it has one, and a score only if all are.
    rank = grades["status"].map({"error": 0, "ungraded": 1, "graded": 2})
    worst = grades.loc[rank.sort_values(kind="stable").index, [*keys, "status", "reason"]].drop_duplicates(
        keys
    )
    both = outputs[[*keys, "status", "reason"]].merge(worst, "left", keys, suffixes=("", "_of_judge"))
    answered, judge = both["status"] == "ok", both["status_of_judge"]
    return both.assign(
        ending=both["status"].mask(answered, "ungraded").mask(judge == "graded", "scored"),
        reason=both["reason"].mask(answered, both["reason_of_judge"].fillna("No rubric item was graded.")),
        failed_call=(both["status"] == "error") | (judge == "error"),
    )
