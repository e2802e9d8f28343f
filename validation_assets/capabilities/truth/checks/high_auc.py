from collections.abc import Iterator

from pydantic import Field

from validation_assets.checks.base import Check, Output
from validation_assets.checks.condition import Condition
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.verdict import Verdict


class HighAucImpliesLeakageWarning(Check):
    """Detects a score that is too good for the data, about which no leak or split check has warned.

    It tests the audit itself: where a leak was planted, silence is the failure. Where the score is ordinary,
    it does not apply. If it fails, look for a column derived from the target, and for leak checks that were
    turned off.
    """

    check: str = "high_auc_implies_leakage_warning"
    when: Condition = Field(default_factory=lambda: Condition(metric="auc", above=0.95))
    """What counts as too good. By default an AUC above 0.95."""

    family = "truth"
    kind = "conditional"
    phase = "findings"

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        warnings = dict.fromkeys(
            finding.check
            for finding in evidence.findings
            if finding.family in ("leak", "split") and "crash" not in finding.details
            if finding.verdict in (Verdict.FAIL, Verdict.INCONCLUSIVE) or "reviewed" in finding.details
        )
        if warnings:
            yield self.finding(Verdict.PASS, f"{self.when}, and {listed(warnings)} warned of leakage.")
        else:
            yield self.finding(Verdict.FAIL, f"{self.when}, but nothing warned of leakage.")
