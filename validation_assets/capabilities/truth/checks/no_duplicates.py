from validation_assets.capabilities.truth.checks.trial_check import TrialCheck, such_as
from validation_assets.capabilities.truth.planted import Trial
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict


class NoDuplicates(TrialCheck):
    """Detects rows of the training table that are exact copies of another, key included.

    A copy of a training row among the test rows flatters every score. Look for a batch that was appended
    twice, or for oversampling before the split.
    """

    check: str = "no_duplicates"

    def judge(self, trial: Trial) -> Finding:
        if not (count := trial.copies.count):
            return self.finding(Verdict.PASS, "No row is a copy of another.", value=0)
        return self.finding(Verdict.FAIL, f"{count:,} rows are copies {such_as(trial.copies)}.", value=count)
