"""The nightly schedule: one run for each case of the configured packs."""

from collections.abc import Iterator, Sequence

import dagster as dg

from validation_assets.assets.cells import NIGHTLY
from validation_assets.assets.graph import CASE_LANE, WHOLE_CASE
from validation_assets.assets.launch import launch
from validation_assets.assets.metadata import VERDICT_TAG
from validation_assets.assets.verdict import UNATTENDED_TAG, predictions_assets
from validation_assets.case.case import Case
from validation_assets.operations.alerts import Alerts
from validation_assets.operations.monitoring import between, yesterday
from validation_assets.operations.publish import publish
from validation_assets.records.execution import Execution
from validation_assets.records.trouble import Trouble
from validation_assets.records.verdict import Verdict, combine

UNFINISHED = [
    dg.DagsterRunStatus.QUEUED,
    dg.DagsterRunStatus.NOT_STARTED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
]


def nightly_definitions(cases: Sequence[Case], execution: Execution, *, running: bool) -> dg.Definitions:
    about = "What the schedule runs for each case: the job validate, with alerts."
    tags = CASE_LANE | {UNATTENDED_TAG: "true"}
    jobs = [dg.define_asset_job(NIGHTLY, WHOLE_CASE, description=about, tags=tags)]
    fitted = [case.name for case in cases if case.backends]
    schedules, assets = nightly_schedule("nightly_schedule", NIGHTLY, fitted, execution, running=running), []
    if unfitted := [case for case in cases if not (case.backends or case.watch or case.monitor)]:
        assets += predictions_assets(unfitted, execution)
        about = "A case that brings its own predictions, from its files to its verdict."
        jobs.append(dg.define_asset_job("validate_predictions", assets, description=about, tags=CASE_LANE))
        names = [case.name for case in unfitted]
        schedules += nightly_schedule("nightly_predictions", jobs[-1].name, names, execution, running=running)
    return dg.Definitions(assets=assets, jobs=jobs, schedules=schedules)


def nightly_schedule(
    name: str, job: str, cases: Sequence[str], execution: Execution, *, running: bool
) -> list[dg.ScheduleDefinition]:
    """A run of `job` for each case, whose name is its partition. None if the profile's cron line is wrong."""
    if schedule_problems(execution):
        return []

    @dg.schedule(
        execution.nightly,
        name=name,
        job_name=job,
        description=f"Runs the job {job} for every case of the packs.",
        execution_timezone="UTC",
        default_status=dg.DefaultScheduleStatus.RUNNING if running else dg.DefaultScheduleStatus.STOPPED,
    )
    def schedule(context: dg.ScheduleEvaluationContext) -> Iterator[dg.RunRequest]:
        waiting = context.instance.get_runs(
            dg.RunsFilter(job_name=job, statuses=[dg.DagsterRunStatus.QUEUED])
        )
        for case in cases:
            if all(run.tags.get("dagster/partition") != case for run in waiting):
                yield dg.RunRequest(
                    case, partition_key=case, tags={"assay/case": case, UNATTENDED_TAG: "true"}
                )

    return [schedule]


def nightly_by_hand(
    cases: Sequence[Case], problems: Sequence[str], execution: Execution, context: dg.AssetExecutionContext
) -> None:
    """`dagster job execute -j nightly` names no case and may have no daemon: every case, then the hub.

    As released, it fails only for a case that cannot run. Its tag has the worst verdict.
    """
    alerts, problems, standings = Alerts.of(execution), list(problems), []
    for case in (case for case in cases if case.backends or not case.watch):
        try:
            (result,) = launch([between(case, None, yesterday())], execution, instance=context.instance).cases
            standings.append(result.standing)
            alerts.clear(case.pack, case.name)
            alerts.nightly_result(case.pack, result, execution.release)
        except Exception as error:  # the other cases must still run
            alerts.trouble(Trouble(case=case.name, pack=case.pack, cause=str(error)))
            problems.append(f"{case.name}: {error}")
    standings += [Verdict.INCONCLUSIVE] if problems else []
    context.instance.add_run_tags(context.run.run_id, {VERDICT_TAG: combine(standings).value})
    if alerts.store.runs():
        publish(alerts.store.root, alerts.store.root / "hub")
    alerts.deliver()
    if problems:
        raise dg.Failure("\n".join(problems))


def schedule_problems(execution: Execution) -> list[str]:
    try:
        dg.ScheduleDefinition(job_name=NIGHTLY, cron_schedule=execution.nightly)
    except dg.DagsterInvalidDefinitionError:
        return [f'The profile\'s nightly, "{execution.nightly}", is not a cron line such as "30 1 * * *".']
    return []
