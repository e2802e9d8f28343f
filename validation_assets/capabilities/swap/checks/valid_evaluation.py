from collections.abc import Iterator

from validation_assets.checks.base import Output
from validation_assets.checks.paired import SwapCheck
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.verdict import Verdict


class ValidEvaluation(SwapCheck):
    """Holds the swap back while a finding about the split or about leakage is open.

    On a leaking evaluation the model that exploits the leak best wins. Fix or review those findings first.
    """

    check: str = "valid_evaluation"

    phase = "findings"

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        audit = [finding for finding in evidence.findings if finding.family in ("split", "leak")]
        if doubts := list(dict.fromkeys(finding.check for finding in audit if finding.is_open)):
            message = f"The comparison cannot be trusted while these are open: {listed(doubts)}."
            yield self.finding(Verdict.INCONCLUSIVE, message, subject=tuple(doubts))
        elif any(finding.verdict is Verdict.PASS for finding in audit):
            yield self.finding(Verdict.PASS, "No finding about the split or about leakage is open.")
        else:
            message = "The split and the features were not audited, so a leak in either would not show here."
            yield self.finding(Verdict.NOT_CHECKED, message, required=False)
