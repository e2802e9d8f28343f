"""What the checks of a prepare function share."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import ClassVar

from validation_assets.capabilities.truth.planted import Rows, Trial, trials_of
from validation_assets.checks.base import Check, Output
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict

_WORST_FIRST = (Verdict.FAIL, Verdict.INCONCLUSIVE, Verdict.NOT_CHECKED, Verdict.PASS, Verdict.NOT_APPLICABLE)


class TrialCheck(Check):
    family = "truth"
    phase = "data"
    needs_rows: ClassVar[bool] = True

    @abstractmethod
    def judge(self, trial: Trial) -> Finding: ...

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        """A sweep calls the function many times, and the worst call stands for all."""
        findings = [self._judged(trial) for trial in trials_of(evidence.facts)]
        unprepared = self.finding(Verdict.NOT_APPLICABLE, "No prepare function made this table.")
        yield min(findings, key=lambda f: (_WORST_FIRST.index(f.verdict), not f.halts), default=unprepared)

    def _judged(self, trial: Trial) -> Finding:
        if not self.needs_rows or trial.rows is not None:
            return self.judge(trial)
        if trial.error and trial.degenerate_input:
            return self.finding(Verdict.NOT_APPLICABLE, "The function refused a degenerate target.")
        return self.finding(Verdict.NOT_CHECKED, "The function gave no table to check.")

    def no_table(self, message: str, **details: object) -> Finding:
        """Halts the case, and keeps the other checks off the stand-in that the source made."""
        finding = self.finding(Verdict.FAIL, f"{message} Nothing was fitted.", halts=True)
        return finding.model_copy(update={"details": {"no_table": True, **details}})


def such_as(rows: Rows) -> str:
    return f"({listed(rows.keys)}{', …' if rows.count > len(rows.keys) else ''})"
