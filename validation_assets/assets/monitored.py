"""Monitored cases: a partition for each period's summary, and a verdict on all of them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta

import dagster as dg

from validation_assets.assets.case_index import index_events
from validation_assets.assets.graph import CASE_LANE
from validation_assets.assets.launch import launch
from validation_assets.assets.metadata import dagster_name, tag_verdict
from validation_assets.assets.nightly import schedule_problems
from validation_assets.assets.verdict import UNATTENDED_TAG, judged, tell
from validation_assets.case.case import Case
from validation_assets.operations.monitoring import between, yesterday
from validation_assets.operations.remembered import remember_origin
from validation_assets.pipeline.answered import answered_evidence
from validation_assets.pipeline.prepare import load_dataset
from validation_assets.records.errors import InputError
from validation_assets.records.execution import Execution
from validation_assets.records.hashing import fingerprint
from validation_assets.resources.refusal import plainly
from validation_assets.store.run import Run
from validation_assets.store.store import Store

AS_OF_TAG = "assay/as_of"
_BEGINS = {"day": "0 0 * * *", "week": "0 0 * * 1", "month": "0 0 1 * *"}
_EPOCH = date(1970, 1, 1)


def monitored_definitions(cases: Sequence[Case], execution: Execution, *, running: bool) -> dg.Definitions:
    own = (_definitions(case, execution, running) for case in cases if case.monitor)
    return dg.Definitions.merge(dg.Definitions(), dg.Definitions(), *own)


def _partitions(case: Case, store: Store) -> dg.TimeWindowPartitionsDefinition:
    """From the case's `start`, else the first period of its last run, else the beginning of last year."""
    log = case.monitor.log if case.monitor else None
    assert log
    first = date((log.as_of or yesterday()).year - 1, 1, 1)
    with suppress(IndexError, KeyError, OSError, InputError):
        first = _EPOCH + timedelta(
            int(Run.open(store.runs(case.name)[-1]).tables["periods"]["period"].iloc[0])
        )
    first = log.start or first
    first -= timedelta({"day": 0, "week": first.weekday(), "month": first.day - 1}[log.period])
    # The period that is under way has a partition too, since every night adds to it.
    return dg.TimeWindowPartitionsDefinition(
        start=first.isoformat(), cron_schedule=_BEGINS[log.period], fmt="%Y-%m-%d", end_offset=1
    )


def _definitions(case: Case, execution: Execution, running: bool) -> dg.Definitions:
    store, name = Store.of(execution), dagster_name(case.name)
    partitions, key = _partitions(case, store), dg.AssetKey(["monitor", name, "periods"])

    @dg.asset(
        key=key,
        partitions_def=partitions,
        backfill_policy=dg.BackfillPolicy.single_run(),
        group_name="monitor",
    )
    def periods(context: dg.AssetExecutionContext) -> None:
        """The summary of each period of the log. One that is unchanged is not read again."""
        window = context.partition_time_window
        within = between(case, window.start.date(), window.end.date() - timedelta(1))
        with plainly():
            evidence = answered_evidence(within, load_dataset(within), store)
        for period in evidence.tables["periods"].itertuples():
            if (day := (_EPOCH + timedelta(period.period)).isoformat()) in context.partition_keys:
                context.add_asset_metadata(
                    {"rows": period.rows, "labelled": period.labelled}, partition_key=day
                )

    # The case is this asset's code, so an edit shows its verdict as stale.
    edition = fingerprint(case.model_dump(mode="json"))[:16]

    @dg.asset(key=["monitor", name, "verdict"], deps=[periods], code_version=edition, group_name="monitor")
    def verdict(context: dg.AssetExecutionContext):  # type: ignore[no-untyped-def]
        """The whole log up to yesterday, with late rows and labels. Materialized only while it passes."""
        given = context.run.tags.get(AS_OF_TAG)
        with plainly():
            (result,) = launch(
                [between(case, None, date.fromisoformat(given) if given else yesterday())], execution
            ).cases
        run = Run.open(result.run_dir or store.root)
        remember_origin(case, store)
        tag_verdict(context, result)
        for day in filter(partitions.has_partition_key, run.report.facts.known["log_read"]["summarised"]):
            context.log_event(dg.AssetMaterialization(key, "It was new, or had changed.", partition=day))
        yield from index_events(run)
        tell(context, case, run, execution)
        yield judged(run)

    about = f"Summarises periods of the log of {case.name}, and judges the log as a whole."
    job = dg.define_asset_job(f"monitor_{name}", [periods, verdict], description=about, tags=CASE_LANE)
    if schedule_problems(execution):
        return dg.Definitions(assets=[periods, verdict], jobs=[job])

    @dg.schedule(
        execution.nightly,
        name=f"nightly_monitor_{name}",
        job=job,
        execution_timezone="UTC",
        default_status=dg.DefaultScheduleStatus.RUNNING if running else dg.DefaultScheduleStatus.STOPPED,
    )
    def nightly(context: dg.ScheduleEvaluationContext) -> Iterator[dg.RunRequest]:
        """Judges the log up to the last whole day."""
        now = context.scheduled_execution_time
        period = partitions.get_partition_key_for_timestamp((now - timedelta(1)).timestamp())
        tags = {"assay/case": case.name, UNATTENDED_TAG: "true", AS_OF_TAG: yesterday(now).isoformat()}
        if partitions.has_partition_key(period):
            yield dg.RunRequest(partition_key=period, tags=tags)

    return dg.Definitions(assets=[periods, verdict], jobs=[job], schedules=[nightly])
