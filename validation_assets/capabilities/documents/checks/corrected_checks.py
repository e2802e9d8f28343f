"""Other sections' checks on the mean score, decided by people's grades once there are any.

No case file names these: each stands in for the check that it holds, under that check's name.
"""

from abc import abstractmethod
from collections.abc import Iterator

from validation_assets.capabilities.documents.checks import scores
from validation_assets.capabilities.documents.checks.correction import SHARE_OF_MARKS, Correction
from validation_assets.capabilities.documents.checks.human_sample import has_human_grades
from validation_assets.capabilities.documents.checks.slice_correction import in_slices
from validation_assets.checks.base import Check, Output
from validation_assets.checks.paired import SwapCheck, with_interval
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict


class CorrectedCheck(Check):
    uncorrected: Check

    family = "rubric"

    @abstractmethod
    def decided(self, finding: Finding, judge: Estimate, evidence: Evidence) -> Finding: ...

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        for output in self.uncorrected.evaluate(evidence):
            if isinstance(output, Finding) and output.value is not None and has_human_grades(evidence):
                basis = {key: output.details[key] for key in ("estimand", "level", "units")}
                judge = Estimate(**output.model_dump(include={"value", "low", "high"}), **basis)
                output = self.decided(output, judge, evidence)
            yield output


class CorrectedDrop(CorrectedCheck):
    uncorrected: SwapCheck

    def decided(self, finding: Finding, judge: Estimate, evidence: Evidence) -> Finding:
        if finding.subject != ("mean_score",):
            return finding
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
        if len(finding.subject) > 1:
            return in_slices(self.uncorrected, finding, judge, evidence, [backend])
        items = {backend: scores.baseline(scores.item_scores(evidence, backend))}
        correction = Correction.of(evidence, SHARE_OF_MARKS, judge, items)
        if (score := correction.estimate) is not judge and finding.limit is not None:
            side = "least" if finding.at_least else "most"
            message = f"{backend} scores {with_interval(score)}, and must score at {side} {finding.limit:g}."
            about = finding.model_dump(include={"at_least", "backend", "subject", "limit_source"})
            finding = self.uncorrected.against_limit(score, finding.limit, message, **about)
        return correction.explained(finding)


class CorrectedSlices(CorrectedCheck):
    uncorrected: SwapCheck

    def decided(self, finding: Finding, judge: Estimate, evidence: Evidence) -> Finding:
        swap = self.uncorrected
        if finding.details["exploratory"]:
            return finding  # it clears nothing
        return in_slices(swap, finding, judge, evidence, [swap.incumbent, swap.candidate])


class CorrectedGain(CorrectedCheck):
    uncorrected: SwapCheck

    def decided(self, finding: Finding, judge: Estimate, evidence: Evidence) -> Finding:
        candidate, baseline = self.uncorrected.candidate, finding.subject[-1]
        items = scores.paired_items(evidence, candidate, baseline)
        correction = Correction.of(evidence, SHARE_OF_MARKS, judge, items)
        if (gain := correction.estimate) is not judge:
            message = f"Over {baseline}, {candidate} gains {with_interval(gain)} in mean score."
            about = finding.model_dump(include={"at_least", "subject", "limit_source"})
            finding = self.uncorrected.against_limit(gain, 0, message, **about)
            required = finding.limit_source == "user" or finding.verdict is Verdict.FAIL
            finding = finding.model_copy(update={"required": required})
        return correction.explained(finding)


def corrected(check: Check) -> Check:
    if check.check == "quality_drop" and isinstance(check, SwapCheck):
        return CorrectedDrop(check=check.check, when=check.when, uncorrected=check)
    if check.check == "worst_slice" and isinstance(check, SwapCheck):
        return CorrectedSlices(check=check.check, when=check.when, uncorrected=check)
    if check.check == "baseline_gain" and isinstance(check, SwapCheck):
        return CorrectedGain(check=check.check, when=check.when, uncorrected=check)
    if check.check == "metric_limit" and check.model_dump()["metric"] == "mean_score":
        return CorrectedLimit(check=check.check, when=check.when, uncorrected=check)
    return check
