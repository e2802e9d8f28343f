from validation_assets.capabilities.truth.checks.trial_check import TrialCheck
from validation_assets.capabilities.truth.planted import Trial
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict


class ValidSchema(TrialCheck):
    """Detects a prepare function that returns something other than a training table.

    That is a DataFrame with distinct column names, the row's key, a label of the task's kind in every row,
    and at least one feature. Without one, the case halts. Return what the finding says is missing.
    """

    check: str = "valid_schema"

    def _judged(self, trial: Trial) -> Finding:
        return self.judge(trial) if trial.schema_problems else super()._judged(trial)

    def judge(self, trial: Trial) -> Finding:
        if trial.schema_problems:
            return self.no_table(f"{trial.function} gave no valid table. {' '.join(trial.schema_problems)}")
        return self.finding(Verdict.PASS, "The table has its keys, and a label in every row.")
