"""The nightly schedule: every configured case, then the hub."""

import dagster as dg

from validation_assets.assets.launch import run_cases
from validation_assets.loading.case import Case
from validation_assets.loading.pack import Loaded
from validation_assets.records.execution import Execution
from validation_assets.stages.publish import publish
from validation_assets.stages.webhook import call_webhook, turned_bad
from validation_assets.store.run import Run
from validation_assets.store.store import Store


def nightly_definitions(packs: Loaded, execution: Execution, *, running: bool) -> dg.Definitions:
    store = Store.of(execution)

    def run_one(context: dg.OpExecutionContext, case: Case) -> None:
        earlier = store.runs(case.name)
        (result,) = run_cases([case], execution, instance=context.instance).cases
        context.log.info(f"{case.name}: {result.standing}. {result.dossier}")
        if turned_bad(result, Run.open(earlier[-1]).result if earlier else None):
            call_webhook(execution.webhook_env, result, execution.release)

    # Each case is its usual three runs. One process starts them all, which saves a chain of sensors.
    @dg.op
    def run_cases_and_rebuild_hub(context: dg.OpExecutionContext) -> None:
        """A case that cannot run fails this step, but only after the other cases and the hub."""
        problems = list(packs.problems)
        for case in (case for case in packs.cases if case.backends):
            try:
                run_one(context, case)
            except Exception as error:
                context.log.exception(f"{case.name} broke")
                problems.append(f"{case.name}: {error}")
        if store.runs():
            publish(store.root, store.root / "hub")
            context.add_output_metadata({"hub": dg.MetadataValue.path(store.root / "hub" / "index.html")})
        if problems:
            raise dg.Failure("\n".join(problems))

    @dg.job(executor_def=dg.in_process_executor)
    def nightly() -> None:
        """Runs every case of the configured packs, then rebuilds the hub."""
        run_cases_and_rebuild_hub()

    status = dg.DefaultScheduleStatus.RUNNING if running else dg.DefaultScheduleStatus.STOPPED
    schedule = dg.ScheduleDefinition(
        job=nightly, cron_schedule=execution.nightly, execution_timezone="UTC", default_status=status
    )
    return dg.Definitions(jobs=[nightly], schedules=[schedule])
