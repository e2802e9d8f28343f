from validation_assets.capabilities.truth.checks.trial_check import TrialCheck, such_as
from validation_assets.capabilities.truth.planted import Trial
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict


class NoFanOut(TrialCheck):
    """Detects keys that have several rows in the training table.

    A join to a table with several rows a key multiplies rows. Those entities then weigh more, and land on
    both sides of a split. Aggregate before joining.
    """

    check: str = "no_fan_out"

    def judge(self, trial: Trial) -> Finding:
        if not (count := trial.repeated.count):
            return self.finding(Verdict.PASS, "No key has more than one row.", value=0)
        message = f"{count:,} keys have several rows {such_as(trial.repeated)}. Aggregate before joining."
        return self.finding(Verdict.FAIL, message, value=count)
