from validation_assets.capabilities.truth.checks.trial_check import TrialCheck
from validation_assets.capabilities.truth.planted import Trial
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict


class HaltsOnDegenerateInput(TrialCheck):
    """Detects a prepare function that lets training go on although the true target has one value.

    It may raise an error, or hand the target on for `degenerate_target` to halt. Inventing a second class
    yields a model of nothing, with no warning.
    """

    check: str = "halts_on_degenerate_input"

    def _judged(self, trial: Trial) -> Finding:
        return self.judge(trial) if trial.error else super()._judged(trial)

    def judge(self, trial: Trial) -> Finding:
        if not trial.degenerate_input:
            return self.finding(Verdict.NOT_APPLICABLE, "The true target has several values.")
        if trial.error:
            return self.finding(Verdict.PASS, f"The function halted with {trial.error}")
        if trial.label_levels == 1:
            return self.finding(
                Verdict.PASS, "The target still has one value, which halts the case.", value=1
            )
        message = (
            f"The true target has one value, but the table's has {trial.label_levels}, so nothing halts."
        )
        return self.finding(Verdict.FAIL, message, value=trial.label_levels)
