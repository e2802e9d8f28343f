from collections.abc import Iterator
from typing import Any

import pandas as pd
from pydantic import Field

from validation_assets.capabilities.documents.checks import scores
from validation_assets.capabilities.documents.checks.correction import OMISSION_RATE, Correction
from validation_assets.checks.base import Check, Output
from validation_assets.records.errors import listed
from validation_assets.records.estimate import MetricEstimate
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Export, Table
from validation_assets.records.verdict import Verdict
from validation_assets.stats.means import clustered_rate_interval


class CriticalOmissionRate(Check):
    """Detects critical rubric items that score 0 although nothing was withheld.

    A good mean can hide the one omission that does harm. Seeing none in a small bank proves little: the
    upper bound is about 3.7 divided by the number of cases. Read the exported outputs, or add cases.
    """

    check: str = "critical_omission_rate"
    at_most: float | None = Field(None, ge=0, le=1)

    family = "rubric"

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        yield from scores.nothing_judged(self, evidence)
        omissions = []
        for backend in scores.judged(evidence):
            items = scores.baseline(scores.item_scores(evidence, backend))
            critical = items[items["critical"]]
            omitted = critical["score"] == 0
            by_judge = clustered_rate_interval(
                omitted.to_numpy(), critical["case"], estimand="share of critical items that score 0"
            )
            correction = Correction.of(evidence, OMISSION_RATE, by_judge, {backend: items})
            estimate = correction.estimate
            yield MetricEstimate(backend=backend, metric=self.check, **estimate.model_dump())
            about: dict[str, Any] = {
                "backend": backend,
                "subject": [self.check],
                "required": self.at_most is not None,
            }
            which = f" ({listed(critical.loc[omitted, 'item'].unique())})" if omitted.any() else ""
            message = (
                f"{backend} omits {omitted.sum():,} of {len(critical):,} critical items{which} "
                f"in {estimate.units:,} cases."
            )
            if estimate is not by_judge:
                message = f"By the judge, {message}"
            if critical.empty:
                yield self.finding(Verdict.NOT_CHECKED, f"No critical item of {backend} was graded.", **about)
            elif self.at_most is None:
                message += " No critical_omission_rate_max is set."
                yield self.finding(Verdict.NOT_CHECKED, message, **about)
            else:
                message += f" The rate is {scores.spoken(estimate)}, and may be {self.at_most:g} at most."
                finding = self.against_limit(estimate, self.at_most, message, limit_source="user", **about)
                yield correction.explained(finding)
            if omitted.any():
                omissions.append(critical[omitted])
        if omissions:
            yield from _shown(pd.concat(omissions), evidence.tables["outputs"])


def _shown(omissions: pd.DataFrame, outputs: pd.DataFrame) -> Iterator[Output]:
    groups = omissions.groupby(["backend", "item"], observed=True, sort=False)["case"]
    yield Table(
        title="Critical omissions",
        columns=("Model", "Item", "Outputs", "Cases"),
        rows=[[*keys, len(cases), listed(cases.unique(), 12)] for keys, cases in groups],
        section="examples",
    )
    keys = ["backend", "seed", "row"]
    rows = omissions[[*keys, "case", "variant", "sample", "item", "reason"]].merge(outputs[[*keys, "text"]])
    caption = "Each critical omission, with the judge's reasoning and the output. It holds case data."
    yield Export("critical_omissions", rows.drop(columns=["seed", "row"]), caption)
