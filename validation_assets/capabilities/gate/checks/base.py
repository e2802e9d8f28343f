"""What the gate's checks share."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import ClassVar

from validation_assets.capabilities.gate.observations import Observations
from validation_assets.checks.base import Check, Output, Phase
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Family
from validation_assets.records.verdict import Verdict


class RepositoryCheck(Check):
    family: ClassVar[Family] = "split"
    phase: ClassVar[Phase] = "data"

    def evaluate(self, evidence: Evidence) -> Iterable[Output]:
        if "gate_hashes" not in evidence.tables:
            return [self.finding(Verdict.NOT_CHECKED, 'No repository was examined. Use "assay gate".')]
        if "observations" not in evidence.memo:
            evidence.memo["observations"] = Observations.of(evidence.tables)
        return self.judge(evidence.memo["observations"], evidence)

    @abstractmethod
    def judge(self, seen: Observations, evidence: Evidence) -> Iterable[Output]: ...


class StepCheck(RepositoryCheck):
    required: bool = True
    """Whether the lack of an answer needs review. A failure blocks either way."""

    def undecided(self, message: str) -> Output:
        return self.finding(Verdict.INCONCLUSIVE, message, required=self.required)
