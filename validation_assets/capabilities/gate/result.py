"""The gate's words for a verdict."""

from typing import Any

from validation_assets.records.result import Result
from validation_assets.records.verdict import Verdict

STATUSES = {Verdict.FAIL: "blocked", Verdict.INCONCLUSIVE: "review_required", Verdict.PASS: "no_findings"}


class GateResult(Result):
    @property
    def status(self) -> str:
        return STATUSES[self.verdict]

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"status": self.status}
