from validation_assets.capabilities.truth.checks.trial_check import TrialCheck
from validation_assets.capabilities.truth.planted import Trial
from validation_assets.records.errors import listed
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict


class NoSideEffects(TrialCheck):
    """Detects a prepare function that changes the tables it is given, or prints.

    Changed input makes the next caller's result depend on this one: work on a copy. Printing harms no table,
    so it blocks nothing unless the case names this check. Use `logging`.
    """

    check: str = "no_side_effects"

    needs_rows = False

    def judge(self, trial: Trial) -> Finding:
        details = {"printed": trial.printed} if trial.printed else {}
        if trial.mutated:
            message = f"{trial.function} changed its input ({listed(trial.mutated)}). Work on a copy."
            return self.finding(Verdict.FAIL, message, subject=trial.mutated, details=details)
        if trial.printed:
            message = f"{trial.function} printed to standard output. Use logging."
            return self.finding(Verdict.FAIL, message, required=False, details=details)
        return self.finding(Verdict.PASS, "The function left its input unchanged and printed nothing.")
