from validation_assets.capabilities.truth.checks.trial_check import TrialCheck
from validation_assets.capabilities.truth.planted import Trial
from validation_assets.records.errors import listed
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict


class FeaturesIgnoreTheFuture(TrialCheck):
    """Detects features that use the label, events at or after the cutoff, or an entity's later rows.

    The function is called again with the labels shuffled and later events removed. A feature that changes has
    used them, however weakly, and will not have them in production. Filter events with `time < cutoff`, and
    fit target encodings inside the backend, where they see only training rows.
    """

    check: str = "features_ignore_the_future"

    def judge(self, trial: Trial) -> Finding:
        if trial.degenerate_input:
            return self.finding(
                Verdict.NOT_APPLICABLE, "The target has one value, so there is none to foresee."
            )
        if trial.foresight is None:
            nothing = "The source tables hold no label and no event after the last cutoff to change."
            tried = bool(trial.foresight_note)
            return self.finding(Verdict.NOT_CHECKED, trial.foresight_note or nothing, required=tried)
        if not trial.foresight:
            return self.finding(Verdict.PASS, f"No feature changed with {trial.foresight_note}.", value=0)
        message = f"{listed(trial.foresight)} changed with {trial.foresight_note}, and so used the future."
        return self.finding(Verdict.FAIL, message, subject=trial.foresight, value=len(trial.foresight))
