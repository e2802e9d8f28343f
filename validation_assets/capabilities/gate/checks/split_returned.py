from collections.abc import Iterator

from validation_assets.capabilities.gate.checks.base import RepositoryCheck
from validation_assets.capabilities.gate.observations import Observations
from validation_assets.checks.base import Output
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Table
from validation_assets.records.verdict import Verdict


class SplitReturned(RepositoryCheck):
    """Detects a split function that raises, hangs or returns no rows or unknown ids for one of the seeds.

    Nothing is known of a split that was not returned, so the run is incomplete. Check that the function
    takes a frame and a `seed` keyword, and that its interpreter has its libraries.
    """

    check: str = "split_returned"

    def judge(self, seen: Observations, evidence: Evidence) -> Iterator[Output]:
        failed = [call for call in seen.calls if call.problem]
        empty = [call.seed for call in seen.calls if not (call.problem or call.train or call.test)]
        if not seen.calls:
            yield self.finding(Verdict.NOT_CHECKED, "The split function was not called.")
            return
        if empty:
            yield self.finding(Verdict.FAIL, f"The split function returned no rows for seed {listed(empty)}.")
        elif strays := next(filter(None, (call.unknown_ids for call in seen.calls)), ""):
            message = (
                f"The split function returned {strays}, which are not row ids. Return labels, not positions."
            )
            yield self.finding(Verdict.FAIL, message)
        elif failed:
            seeds = listed(call.seed for call in failed)
            message = f"The split function gave no split for seed {seeds}: {failed[0].problem}"
            yield self.finding(Verdict.INCONCLUSIVE, message, details={"crash": failed[0].problem})
        else:
            seeds = listed(call.seed for call in seen.calls)
            yield self.finding(Verdict.PASS, f"The split function answered for seed {seeds}.")
        yield Table(
            title="What the split function returned",
            columns=("Seed", "Training rows", "Test rows", "Problem"),
            rows=tuple(
                (str(call.seed), None, None, call.problem)
                if call.problem
                else (
                    str(call.seed),
                    call.train,
                    call.test,
                    call.unknown_ids and f"Unknown: {call.unknown_ids}",
                )
                for call in seen.calls
            ),
        )
