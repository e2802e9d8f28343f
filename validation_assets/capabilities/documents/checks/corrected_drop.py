from collections.abc import Iterator

from validation_assets.capabilities.documents.checks import scores
from validation_assets.capabilities.documents.checks.correction import SHARE_OF_MARKS, Correction
from validation_assets.capabilities.documents.checks.human_sample import has_human_grades
from validation_assets.checks.base import Check, Output
from validation_assets.checks.paired import SwapCheck, with_interval
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Finding


class CorrectedDrop(Check):
    """A swap's `quality_drop`, decided by people's grades once there are any. No case file names it."""

    uncorrected: SwapCheck

    family = "swap"

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        for output in self.uncorrected.evaluate(evidence):
            if isinstance(output, Finding) and output.value is not None and has_human_grades(evidence):
                output = self._corrected(output, evidence)
            yield output

    def _corrected(self, finding: Finding, evidence: Evidence) -> Finding:
        swap = self.uncorrected
        judge = Estimate(
            **finding.model_dump(include={"value", "low", "high"}),
            **{key: finding.details[key] for key in ("estimand", "level", "units")},
        )
        items = scores.paired_items(evidence, swap.incumbent, swap.candidate)
        correction = Correction.of(evidence, SHARE_OF_MARKS, judge, items)
        if (drop := correction.estimate) is not judge:
            finding = swap.judged(
                drop,
                finding.limit if finding.limit_source == "user" else None,
                f"From {swap.incumbent} to {swap.candidate}, the mean score drops by {with_interval(drop)}",
                default=finding.limit,
                required=True,
                subject=finding.subject,
                details={"incumbent": swap.incumbent},
            )
        return correction.explained(finding)
