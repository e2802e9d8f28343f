"""The sensors that keep the UI true, the queue moving and the team told."""

import re
from collections.abc import Sequence

import dagster as dg

from validation_assets.assets.case_index import no_verdict_events
from validation_assets.assets.edits import edits_of
from validation_assets.assets.verdict import UNATTENDED_TAG, NotPassed
from validation_assets.assets.versions import VERSION_TAG
from validation_assets.case.case import Case
from validation_assets.operations.alerts import Alerts
from validation_assets.operations.versions.watcher import Watcher
from validation_assets.records.execution import Execution
from validation_assets.records.trouble import Trouble
from validation_assets.resources.liveness import KILLED, fail_dead_runs

_TICK_SECONDS = 15
_RUNNING = dg.DefaultSensorStatus.RUNNING
_OUTSIDE_STEPS = {dg.DagsterEventType.ENGINE_EVENT, dg.DagsterEventType.RUN_FAILURE}
_CLASS_NAME = re.compile(r"^\S+\.(StageRefusal|Failure|InputError): ")


def upkeep_definitions(cases: Sequence[Case], execution: Execution) -> dg.Definitions:
    alerts, by_name = Alerts.of(execution), {case.name: case for case in cases}
    packs = {case.pack for case in cases if case.pack}

    @dg.sensor(minimum_interval_seconds=_TICK_SECONDS, default_status=_RUNNING)
    def upkeep(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Fails runs whose process is gone, and marks what an edit has made stale."""
        fail_dead_runs(context.instance, alerts.store)
        for each in alerts.troubles():
            if each.pack in packs and not {each.case, each.case.removesuffix(".versions")} & by_name.keys():
                alerts.clear(each.pack, each.case, each.subject)  # its case is gone
        return dg.SensorResult(asset_events=list(edits_of(cases, context.instance)))

    @dg.sensor(minimum_interval_seconds=2 * _TICK_SECONDS, default_status=_RUNNING)
    def webhook() -> dg.SkipReason:
        """Sends again what the webhook has not accepted. Its ticks fail for as long as the webhook does."""
        alerts.deliver()
        return dg.SkipReason("Nothing waits.")

    @dg.run_failure_sensor(minimum_interval_seconds=_TICK_SECONDS, default_status=_RUNNING)
    def broken_runs(context: dg.RunFailureSensorContext) -> None:
        """Raises an alert for each unattended run that ended without a verdict."""
        run = context.dagster_run
        if UNATTENDED_TAG not in run.tags or not (cause := _cause_of(context)):
            return
        name = run.tags.get("assay/case") or run.tags.get("dagster/partition") or run.job_name
        case = by_name.get(name)
        if case and case.watch and VERSION_TAG in run.tags:
            alerts.trouble(Watcher(case, case.watch, alerts.store).trouble(run.tags[VERSION_TAG], cause))
        elif not _has_run_since(context.instance, run):
            alerts.trouble(Trouble(case=name, pack=case.pack if case else None, cause=cause))
            for event in no_verdict_events(name, cause) if case else ():
                context.instance.report_runless_asset_event(event)

    return dg.Definitions(sensors=[upkeep, broken_runs, *([webhook] if execution.webhook_env else [])])


def _cause_of(context: dg.RunFailureSensorContext) -> str | None:
    """None for a run that is red only because of its verdict, which has been told."""
    errors = [event.step_failure_data.error for event in context.get_step_failure_events()]
    if not errors:  # as when the definitions do not load in the run's own process
        records = context.instance.get_records_for_run(context.dagster_run.run_id, of_type=_OUTSIDE_STEPS)
        events = (record.event_log_entry.get_dagster_event() for record in records.records)
        errors = [error for event in events if (error := getattr(event.event_specific_data, "error", None))]
    if not errors:
        return f"The run did not finish. {KILLED}"
    for error in filter(None, errors):
        if error.cls_name != NotPassed.__name__:
            return _CLASS_NAME.sub("", (error.cause or error).message.strip())
    return None


def _has_run_since(instance: dg.DagsterInstance, run: dg.DagsterRun) -> bool:
    """A later run has already ended, and speaks for itself."""
    own = {key: value for key, value in run.tags.items() if key == "dagster/partition"}
    latest = instance.get_runs(dg.RunsFilter(job_name=run.job_name, tags=own or None), limit=1)[0]
    return latest.run_id != run.run_id and latest.is_finished
