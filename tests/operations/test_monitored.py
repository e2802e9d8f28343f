from datetime import UTC, datetime

import dagster as dg
import yaml

from tests.capabilities.monitor.streams import date, log, people
from tests.operations.support import QUIET
from validation_assets.assets.location import location
from validation_assets.case.profile import load_execution
from validation_assets.operations import alerts
from validation_assets.operations.publish import publish


def test_nights_tell_of_an_alarm_once_and_of_its_end_once(tmp_path, monkeypatch):
    pack, told = tmp_path / "pack", []
    (pack / "log").mkdir(parents=True)
    people(2000).to_parquet(pack / "reference.parquet")
    data = {"reference": "reference.parquet", "production": "log", "target": "churned", "prediction": "score"}
    data |= {"time": "at", "period": "day", "start": date(0)}
    (pack / "churn.yaml").write_text(yaml.safe_dump({"data": data}))
    monkeypatch.setattr(alerts, "call_webhook", lambda _, payload: told.append(payload))
    execution = load_execution(out=tmp_path / "store").model_copy(update={"webhook_env": "HOOK"})
    definitions, instance = location([str(pack)], execution), dg.DagsterInstance.ephemeral()
    job, schedule = (
        definitions.resolve_job_def("monitor_churn"),
        definitions.resolve_schedule_def("nightly_monitor_churn"),
    )
    events = []
    for day, (_, rows) in enumerate(log(4, 300).groupby("at")):
        rows.assign(income=rows["income"] * (1000 if day in (1, 2) else 1)).to_parquet(
            pack / f"log/{day}.parquet"
        )
        now, repository = datetime(2024, 1, day + 2, 2, tzinfo=UTC), definitions.get_repository_def()
        context = dg.build_schedule_context(instance, scheduled_execution_time=now, repository_def=repository)
        (request,) = schedule.evaluate_tick(context).run_requests
        assert request.partition_key == date(day)
        job.execute_in_process(QUIET, instance, date(day), raise_on_error=False, tags=request.tags)
        events.append([(each["event"], each["alarms"]) for each in told])
        told.clear()
    alarm = {"feed_intact (income)": date(1)}
    assert events == [[], [("alarm_began", alarm)], [], [("alarm_ended", alarm)]]

    key = dg.AssetKey(["monitor", "churn", "periods"])
    backfill = {"dagster/asset_partition_range_start": date(0), "dagster/asset_partition_range_end": date(4)}
    assert job.execute_in_process(QUIET, instance, asset_selection=[key], tags=backfill).success
    assert instance.get_materialized_partitions(key) == {date(day) for day in range(5)}
    publish(execution.out, tmp_path / "hub")
    assert any(
        "By period" in (text := page.read_text()) and f"alarm began: {date(1)}" in text
        for page in (tmp_path / "hub").glob("*.html")
    )

    def node(*key):
        return location([str(pack)], execution).resolve_asset_graph().get(dg.AssetKey(key))

    assert "the job `monitor_churn`" in node("cases", "churn").description
    verdict = dg.AssetKey(["monitor", "churn", "verdict"])
    edition = definitions.resolve_asset_graph().get(verdict).code_version
    assert node(*verdict.path).code_version == edition
    (pack / "churn.yaml").write_text(yaml.safe_dump({"data": data, "monitor": {"primary": "log_loss"}}))
    assert node(*verdict.path).code_version != edition
