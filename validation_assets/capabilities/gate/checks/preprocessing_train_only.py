from collections.abc import Iterator

from validation_assets.capabilities.gate.checks.base import RepositoryCheck
from validation_assets.capabilities.gate.observations import Observations
from validation_assets.checks.base import Output
from validation_assets.records.evidence import Evidence
from validation_assets.records.verdict import Verdict


class PreprocessingTrainOnly(RepositoryCheck):
    """Detects preprocessing that learns from test rows.

    The function is called again with only the test rows changed, which must leave the transformed training
    rows as they were. Fit scalers, imputers, encoders and selectors on the training rows alone.
    """

    check: str = "preprocessing_train_only"
    function: str | None = None
    """The function that was measured."""

    family = "leak"

    def judge(self, seen: Observations, evidence: Evidence) -> Iterator[Output]:
        if self.function is None:
            yield self.finding(Verdict.NOT_CHECKED, "No preprocessing function is named.", required=False)
            return
        if not seen.perturbations:
            yield self.finding(Verdict.NOT_CHECKED, f"There was no split to try {self.function} on.")
            return
        repeat, *changes = seen.perturbations
        moved = [each for each in changes if each.outcome == "changed"]
        refused = [each for each in changes if each.outcome == "raised"]
        if repeat.outcome == "raised":
            verdict, message = Verdict.INCONCLUSIVE, f"It could not be measured: {repeat.detail}"
        elif repeat.outcome == "changed":
            verdict, message = (
                Verdict.INCONCLUSIVE,
                "It gives other training rows for the same input. Seed it.",
            )
        elif moved:
            verdict = Verdict.FAIL
            message = (
                f"The training rows change ({moved[0].detail}) when {moved[0].change}. Fit on them alone."
            )
        elif 2 * len(refused) >= len(changes):
            verdict = Verdict.INCONCLUSIVE
            message = f"It refused {len(refused)} of {len(changes)} changes to the test rows."
        else:
            verdict = Verdict.PASS
            message = (
                f"{len(changes) - len(refused)} changes to the test rows left the training rows the same."
            )
        details = {"refused": [f"{each.change}: {each.detail}" for each in refused]}
        value = None if verdict is Verdict.INCONCLUSIVE else len(moved)
        yield self.finding(verdict, message, subject=(self.function,), value=value, details=details)
