from collections.abc import Iterator

from validation_assets.capabilities.gate.checks.base import RepositoryCheck
from validation_assets.capabilities.gate.observations import Observations
from validation_assets.checks.base import Output
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Table
from validation_assets.records.verdict import Verdict


class EarlierRuns(RepositoryCheck):
    """Lists earlier training runs whose recorded splits leak.

    Their scores should be withdrawn or measured again. They are history, so they never decide the status.
    """

    check: str = "earlier_runs"

    def judge(self, seen: Observations, evidence: Evidence) -> Iterator[Output]:
        if not (runs := seen.earlier_runs):
            yield self.finding(
                Verdict.NOT_APPLICABLE, "No earlier training run is on record.", required=False
            )
            return
        affected, unknown = (
            [run.name for run in runs if run.state == kind] for kind in ("affected", "unknown")
        )
        message = f"Affected: {len(affected):,} of {len(runs):,} earlier training runs"
        message += f" ({listed(affected, 3)})." if affected else "."
        message += f" Unknown: {len(unknown):,}." if unknown else ""
        yield self.finding(
            Verdict.FAIL if affected else Verdict.NOT_CHECKED if unknown else Verdict.PASS,
            message,
            value=len(affected),
            required=False,
            details={"runs": {run.name: run.state for run in runs}},
        )
        yield Table(
            title="Earlier training runs",
            caption="They do not decide the status.",
            columns=("Run", "State", "Why"),
            rows=tuple((run.name, run.state, run.reason) for run in runs),
        )
