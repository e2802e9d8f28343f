"""The hub as an asset, rebuilt whenever there is something new to show."""

import time

import dagster as dg

from validation_assets.assets.cells import NIGHTLY
from validation_assets.assets.nightly import UNFINISHED
from validation_assets.assets.verdict import UNATTENDED_TAG
from validation_assets.operations.alerts import Alerts
from validation_assets.operations.page_server import page_url
from validation_assets.operations.publish import DISCLOSURES, publish
from validation_assets.records.execution import Execution
from validation_assets.records.hashing import fingerprint
from validation_assets.resources.liveness import LANE_TAG
from validation_assets.resources.refusal import plainly

_JOB = "publish_hub"
_MOST_RUNS_BEHIND = 10
_RETRY_SECONDS = 300


def hub_definitions(execution: Execution, *, running: bool) -> dg.Definitions:
    alerts = Alerts.of(execution)
    store, site = alerts.store, alerts.store.root / "hub"

    @dg.asset(group_name="hub")
    def hub() -> dg.MaterializeResult:  # type: ignore[type-arg]
        """The static site of every case, its history and its failures."""
        store.runs()  # fetches those of other machines
        alerts.clear(None, _JOB)
        with plainly():
            flags = publish(store.root, site).flags
        link = dg.MetadataValue.url(page_url(store.root, "hub/index.html"))
        path = dg.MetadataValue.path(site / "index.html")
        return dg.MaterializeResult(metadata={"open the hub": link, "hub": path, "flags": len(flags)})

    @dg.sensor(
        job_name=_JOB,
        minimum_interval_seconds=15,
        default_status=dg.DefaultSensorStatus.RUNNING if running else dg.DefaultSensorStatus.STOPPED,
    )
    def hub_is_behind(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Rebuilds the hub after new runs, troubles or disclosures, once the night's cases are through."""
        runs = sorted(path.name for path in store.root.glob("runs/*/*"))
        troubles = [each.model_dump() for each in alerts.troubles() if each.case != _JOB]
        disclosed = [path.stat().st_mtime for path in store.root.glob(DISCLOSURES)]
        state = f"{len(runs)} {fingerprint(runs, troubles, disclosed)}"
        behind = len(runs) - int((context.cursor or "0").split()[0])
        awaited = [_JOB, NIGHTLY] if behind < _MOST_RUNS_BEHIND else [_JOB]
        busy = any(
            context.instance.get_runs_count(dg.RunsFilter(job_name=job, statuses=UNFINISHED))
            for job in awaited
        )
        if not runs or busy or (state == context.cursor and not _retry_is_due(context.instance)):
            return dg.SensorResult(skip_reason="Runs are under way." if busy else "Nothing is new.")
        return dg.SensorResult([dg.RunRequest(tags={UNATTENDED_TAG: "true"})], cursor=state)

    job = dg.define_asset_job(_JOB, [hub], description="Rebuilds the hub.", tags={LANE_TAG: "hub"})
    return dg.Definitions(assets=[hub], jobs=[job], sensors=[hub_is_behind])


def _retry_is_due(instance: dg.DagsterInstance) -> bool:
    """After a rebuild that broke or was killed, the hub still shows the verdicts before it."""
    return any(
        not last.dagster_run.is_success and time.time() - last.update_timestamp.timestamp() > _RETRY_SECONDS
        for last in instance.get_run_records(dg.RunsFilter(job_name=_JOB), limit=1)
    )
