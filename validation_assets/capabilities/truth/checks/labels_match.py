from validation_assets.capabilities.truth.checks.trial_check import TrialCheck, such_as
from validation_assets.capabilities.truth.planted import Trial
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict


class LabelsMatchTruth(TrialCheck):
    """Detects rows whose label is not the true one for their key.

    Labels that are inverted, scaled, on the wrong rows or taken from the wrong window teach a model something
    else, often with a good score. Another spelling of the classes is accepted; other units are not. Join
    labels by key, never by position, and check the window's ends.
    """

    check: str = "labels_match_truth"

    def judge(self, trial: Trial) -> Finding:
        if (wrong := trial.wrong_labels) is None:
            return self.finding(Verdict.NOT_APPLICABLE, "No labels are known but the function's own.")
        if not wrong.count:
            return self.finding(Verdict.PASS, "Every row has its true label.", value=0)
        message = f"{wrong.count:,} of {trial.rows:,} labels are wrong {such_as(wrong)}. {trial.label_fault}"
        return self.finding(Verdict.FAIL, message, value=wrong.count)
