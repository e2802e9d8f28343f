from validation_assets.capabilities.truth.checks.trial_check import TrialCheck
from validation_assets.capabilities.truth.planted import Trial
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict


class PipelineRuns(TrialCheck):
    """Detects a prepare function that raises an error on valid tables.

    There is then no table, so the case halts. The finding holds the traceback. Raising on a target with one
    value is a correct way to halt, and passes.
    """

    check: str = "pipeline_runs"

    needs_rows = False

    def judge(self, trial: Trial) -> Finding:
        if not trial.error:
            return self.finding(Verdict.PASS, f"{trial.function} ran without an error.")
        if trial.degenerate_input:
            return self.finding(Verdict.PASS, f"{trial.function} refused a degenerate target: {trial.error}")
        return self.no_table(f"{trial.function} raised {trial.error.rstrip('.')}.", traceback=trial.traceback)
