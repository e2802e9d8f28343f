"""Case files that do not load. They cannot run, so a run of their own fails in their place."""

import time
from collections.abc import Sequence

import dagster as dg

from validation_assets.operations.alerts import Alerts
from validation_assets.records.hashing import fingerprint
from validation_assets.records.trouble import Trouble

MALFORMED = "malformed_cases"
_HOUR = 3600
"""The shortest span that Dagster's overview shows."""


def malformed_definitions(problems: Sequence[str], alerts: Alerts) -> dg.Definitions:
    listing = "\n".join(f"    {line}" for problem in problems for line in problem.splitlines())

    @dg.asset(group_name="errors", description=f"These have errors, and were left out.\n\n{listing}")
    def malformed_cases() -> None:
        raise dg.Failure(listing)

    job = dg.define_asset_job("cases_do_not_load", [malformed_cases], description="Fails, and says why.")

    @dg.sensor(job=job if problems else None, default_status=dg.DefaultSensorStatus.RUNNING)
    def case_files() -> dg.SensorResult:
        """While a case does not load: one alert, a flag on the hub, and a failed run on the overview."""
        flag_malformed(problems, alerts)
        if not problems:
            return dg.SensorResult(skip_reason="Every case loads.")
        return dg.SensorResult([dg.RunRequest(fingerprint(problems, time.time() // _HOUR))])

    if not problems:
        return dg.Definitions(sensors=[case_files])
    return dg.Definitions(assets=[malformed_cases], jobs=[job], sensors=[case_files])


def flag_malformed(problems: Sequence[str], alerts: Alerts) -> None:
    """One trouble for each file, so that an edit that only moves the fault is not told again."""
    by_file = {each.split("  ")[0].rpartition(":")[0] or each[:80]: each for each in reversed(problems)}
    for each in alerts.troubles():
        if each.case == MALFORMED and each.subject not in by_file:
            alerts.clear(None, MALFORMED, each.subject)
    for file, problem in by_file.items():
        alerts.trouble(Trouble(case=MALFORMED, subject=file, cause=problem))
