"""Other sections' checks on the mean score, decided by people's grades once there are any.

No case file names these: each stands in for the check that it holds, under that check's name.
"""

from abc import abstractmethod
from collections.abc import Iterator

from validation_assets.capabilities.documents.checks import scores
from validation_assets.capabilities.documents.checks.correction import SHARE_OF_MARKS, Correction
from validation_assets.capabilities.documents.checks.human_sample import has_human_grades
from validation_assets.checks.base import Check, Output
from validation_assets.checks.paired import SwapCheck, with_interval
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Finding


class CorrectedCheck(Check):
    uncorrected: Check

    family = "rubric"

    @abstractmethod
    def decided(self, finding: Finding, judge: Estimate, evidence: Evidence) -> Finding: ...

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        for output in self.uncorrected.evaluate(evidence):
            if isinstance(output, Finding) and _is_overall_score(output) and has_human_grades(evidence):
                basis = {key: output.details[key] for key in ("estimand", "level", "units")}
                judge = Estimate(**output.model_dump(include={"value", "low", "high"}), **basis)
                output = self.decided(output, judge, evidence)
            yield output


def _is_overall_score(finding: Finding) -> bool:
    return finding.subject == ("mean_score",) and finding.value is not None


class CorrectedDrop(CorrectedCheck):
    uncorrected: SwapCheck

    def decided(self, finding: Finding, judge: Estimate, evidence: Evidence) -> Finding:
        swap = self.uncorrected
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


class CorrectedLimit(CorrectedCheck):
    def decided(self, finding: Finding, judge: Estimate, evidence: Evidence) -> Finding:
        backend = str(finding.backend)
        items = {backend: scores.baseline(scores.item_scores(evidence, backend))}
        correction = Correction.of(evidence, SHARE_OF_MARKS, judge, items)
        if (score := correction.estimate) is not judge and finding.limit is not None:
            side = "least" if finding.at_least else "most"
            message = f"{backend} scores {with_interval(score)}, and must score at {side} {finding.limit:g}."
            about = finding.model_dump(include={"at_least", "backend", "subject", "limit_source"})
            finding = self.uncorrected.against_limit(score, finding.limit, message, **about)
        return correction.explained(finding)


def corrected(check: Check) -> Check:
    if check.check == "quality_drop" and isinstance(check, SwapCheck):
        return CorrectedDrop(check=check.check, when=check.when, uncorrected=check)
    if check.check == "metric_limit":
        return CorrectedLimit(check=check.check, when=check.when, uncorrected=check)
    return check
