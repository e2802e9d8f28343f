"""A sensor for each case that watches for new versions of its model."""

import time
from collections.abc import Iterator

import dagster as dg

from validation_assets.assets.launch import launch
from validation_assets.assets.metadata import dagster_name, run_metadata
from validation_assets.case.case import Case
from validation_assets.operations.versions.version import Version
from validation_assets.operations.versions.watcher import Watcher
from validation_assets.operations.webhook import call_webhook, turned_bad
from validation_assets.records.result import CaseResult
from validation_assets.resources.catalog import Catalog
from validation_assets.store.run import Run

_VERSION_TAG = "assay/version"
_TICK_SECONDS = 10
_START_SECONDS = 120


class VersionConfig(dg.Config):
    case: str
    name: str
    content: str


def sensor_definitions(catalog: Catalog) -> dg.Definitions:
    watchers = {case.name: Watcher(case, case.watch, catalog.store) for case in catalog.cases if case.watch}

    @dg.op
    def validate(context: dg.OpExecutionContext, config: VersionConfig) -> None:
        version = Version(config.name, config.content)
        execution = catalog.execution.model_copy(update={"release": version.label})

        def run(case: Case) -> CaseResult:
            return launch([case], execution, instance=context.instance).cases[0]

        def notify(result: CaseResult) -> None:
            if turned_bad(result, None):
                call_webhook(execution.webhook_env, result, version.label)

        if (result := watchers[config.case].validate(version, run, notify)).run_dir:
            context.add_output_metadata(run_metadata(Run.open(result.run_dir)))

    @dg.job(executor_def=dg.in_process_executor)
    def validate_version() -> None:
        """One new version of a model against the incumbent."""
        validate()

    return dg.Definitions(
        jobs=[validate_version], sensors=[_sensor(each, validate_version) for each in watchers.values()]
    )


def _sensor(watcher: Watcher, job: dg.JobDefinition) -> dg.SensorDefinition:
    case = watcher.case.name

    @dg.sensor(
        name=f"new_versions_of_{dagster_name(case)}",
        job=job,
        minimum_interval_seconds=_TICK_SECONDS,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def sensor(context: dg.SensorEvaluationContext) -> Iterator[dg.RunRequest]:
        for version in watcher.pending():
            tags = {_VERSION_TAG: f"{watcher.case.pack}/{case}/{version.key}"}
            attempts = context.instance.get_run_records(dg.RunsFilter(tags=tags))
            if not watcher.is_busy_with(version) and (
                not attempts or _is_due_again(attempts[0], len(attempts))
            ):
                config = VersionConfig(case=case, name=version.name, content=version.content)
                yield dg.RunRequest(
                    f"{tags[_VERSION_TAG]}/{len(attempts)}", dg.RunConfig({"validate": config}), tags
                )

    return sensor


def _is_due_again(latest: dg.RunRecord, attempts: int) -> bool:
    """A version is still pending, so its latest run broke or was killed. Try again, ever less often."""
    if latest.dagster_run.status is dg.DagsterRunStatus.QUEUED:
        return False
    pause = _TICK_SECONDS * 4**attempts if latest.dagster_run.is_finished else _START_SECONDS
    return time.time() - latest.update_timestamp.timestamp() > min(pause, 3600)
