"""New model versions: a sensor for each case that watches, and the stages once more, by version."""

import time

import dagster as dg

from validation_assets.assets.cells import all_cells_asset
from validation_assets.assets.conclude import conclude_assets
from validation_assets.assets.metadata import dagster_name
from validation_assets.assets.prepare import prepare_assets
from validation_assets.assets.track import VERSIONS, Track
from validation_assets.assets.verdict import UNATTENDED_TAG, judged
from validation_assets.operations.alerts import Alerts
from validation_assets.operations.versions.watcher import Watcher
from validation_assets.records.errors import listed
from validation_assets.resources.liveness import LANE_TAG
from validation_assets.resources.parquet_io import parquet_io
from validation_assets.resources.refusal import plainly
from validation_assets.resources.version_catalog import VersionCatalog, version_key
from validation_assets.store.entry import Entry

VERSION_TAG = "assay/version"
_JOB = "validate_version"
_PARTITIONS = dg.DynamicPartitionsDefinition(name="model_versions")
_TICK_SECONDS = 10
_PROMPT_ATTEMPTS = 20
_LONGEST_PAUSE_SECONDS = 3600


def version_definitions(catalog: VersionCatalog) -> dg.Definitions:
    track, alerts = Track(catalog, _PARTITIONS, of_versions=True), Alerts.of(catalog.execution)

    @dg.asset(key=track.key("model"), partitions_def=_PARTITIONS, group_name=VERSIONS)
    def model(context: dg.AssetExecutionContext) -> dg.MaterializeResult:  # type: ignore[type-arg]
        """A new version of a watched model, and the case that compares it with the incumbent."""
        with plainly():
            version = catalog.admit(context.partition_key)
        return dg.MaterializeResult(metadata={"version": version.name, "content": version.content})

    @track.asset("verdict", VERSIONS, track.inputs("report"))
    def verdict(context: dg.AssetExecutionContext, report: Entry) -> dg.MaterializeResult:  # type: ignore[type-arg]
        """Materialized only for a version that passed."""
        version = catalog.version(context.partition_key)
        if run := catalog.watcher(context.partition_key).finish(version, alerts):
            return judged(run)
        raise dg.Failure(f"Cells of {version.label} were lost, so it will be tried again.")

    job = dg.define_asset_job(
        _JOB,
        dg.AssetSelection.groups(VERSIONS),
        description="One new version of a model against the incumbent. Sensors start it.",
        tags={LANE_TAG: VERSIONS},
    )
    return dg.Definitions(
        assets=[model, *prepare_assets(track), all_cells_asset(track), *conclude_assets(track), verdict],
        jobs=[job],
        sensors=[_sensor(watcher, alerts) for watcher in catalog.watchers.values()],
        resources={track.io_manager_key: parquet_io(catalog)},
    )


def _sensor(watcher: Watcher, alerts: Alerts) -> dg.SensorDefinition:
    case = watcher.case.name

    @dg.sensor(
        name=f"new_versions_of_{dagster_name(case)}",
        job_name=_JOB,
        description=f"Validates each new version of the model that {case} watches.",
        minimum_interval_seconds=_TICK_SECONDS,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def sensor(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        requests = []
        for version in watcher.pending(alerts):
            key = version_key(case, version)
            if _is_due(context.instance, key):
                tags = {"assay/case": case, VERSION_TAG: version.label, UNATTENDED_TAG: "true"}
                requests.append(dg.RunRequest(partition_key=key, tags=tags))
        if requests:
            keys = [str(request.partition_key) for request in requests]
            return dg.SensorResult(
                requests, dynamic_partitions_requests=[_PARTITIONS.build_add_request(keys)]
            )
        notes = [f"{name}: {cause}" for name, cause in watcher.shelf.faults().items()]
        notes += [f"Ignored, as no models: {listed(names)}."] if (names := watcher.shelf.ignored()) else []
        return dg.SensorResult(skip_reason=" ".join(["No new version.", *notes]))

    return sensor


def _is_due(instance: dg.DagsterInstance, key: str) -> bool:
    """The version is pending, so any finished run of it broke or was killed. Try again, ever less often."""
    attempts = instance.get_run_records(
        dg.RunsFilter(job_name=_JOB, tags={"dagster/partition": key}), limit=_PROMPT_ATTEMPTS
    )
    if not all(attempt.dagster_run.is_finished for attempt in attempts):
        return False
    pause = _TICK_SECONDS * len(attempts) if len(attempts) < _PROMPT_ATTEMPTS else _LONGEST_PAUSE_SECONDS
    return not attempts or time.time() - attempts[0].update_timestamp.timestamp() > pause
