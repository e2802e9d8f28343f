from collections.abc import Iterator

from validation_assets.capabilities.gate.checks.base import StepCheck
from validation_assets.capabilities.gate.observations import Observations
from validation_assets.checks.base import Output
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.verdict import Verdict


class RegressionTests(StepCheck):
    """Runs the repository's required tests.

    A required path that is gone, holds no test or has only skipped ones is no pass, since it guards nothing.
    Mend what a failing test found, or restore the test.
    """

    check: str = "regression_tests"

    def judge(self, seen: Observations, evidence: Evidence) -> Iterator[Output]:
        session, trials = seen.session("real"), seen.trials_of("real").values()
        failed = [trial for trial in trials if trial.outcome in ("failed", "broke")]
        passed, skipped = (sum(trial.outcome == kind for trial in trials) for kind in ("passed", "skipped"))
        counts = {"passed": passed, "failed": len(failed), "skipped": skipped}
        tally = ", ".join(f"{count:,} {kind}" for kind, count in counts.items())
        if failed:
            message = f"{tally}. {failed[0].test}: {failed[0].message}"
            details = counts | {"failing": [trial.test for trial in failed]}
            yield self.finding(Verdict.FAIL, message, value=len(failed), details=details)
        elif not seen.required_paths:
            yield self.undecided('No test is required. List pytest paths under "regression_tests".')
        elif gone := [each.path for each in seen.required_paths if not each.exists]:
            yield self.undecided(f"Required tests are not in the repository: {listed(gone)}.")
        elif session is None or session.problem:
            yield self.undecided(f"The tests gave no answer: {session.problem if session else 'none ran.'}")
        elif idle := [each.path for each in seen.required_paths if not each.passed]:
            yield self.undecided(f"No test ran in {listed(idle)}: none was collected, or all were skipped.")
        else:
            yield self.finding(Verdict.PASS, f"{tally}.", value=0, details=counts)
