"""Sensors, the schedule and backfills under one real daemon."""

import json
from types import SimpleNamespace

import joblib
import pytest
import yaml

from tests.operations.support import HURRIED, WATCHING, dagster_ui, eventually, graphql, model, webhook
from tests.support import small_table
from validation_assets.operations.alerts import Alerts
from validation_assets.store.run import Run
from validation_assets.store.store import Store

pytestmark = pytest.mark.e2e


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("daemon")
    (pack := folder / "pack").mkdir()
    (pack / "incoming").mkdir()
    small_table(3000).to_csv(pack / "held_out.csv", index=False)
    joblib.dump(model(1), pack / "production.joblib")
    joblib.dump(model(2, worse=True), pack / "incoming" / "worse.joblib")
    joblib.dump(model(3), pack / "incoming" / "good [2].joblib")
    (pack / "churn.yaml").write_text(yaml.safe_dump(WATCHING))
    (pack / "gone.yaml").write_text("data: {file: gone.csv, target: y}\nbackends: [dummy]\n")
    (folder / "profile.yaml").write_text(yaml.safe_dump(HURRIED))
    store, answers = Store(folder / "assay-evidence"), [302]
    with (
        webhook(lambda _: answers.pop() if answers else 200) as (hook, calls),
        dagster_ui(folder, "pack", "--profile", "profile.yaml", HOOK=hook) as ui,
    ):
        yield SimpleNamespace(
            folder=folder,
            ui=ui,
            calls=calls,
            store=store,
            runs=lambda case: list(map(Run.open, store.runs(case))),
        )


def test_each_model_in_the_folder_is_one_run_of_the_assets_that_names_it(site):
    eventually(lambda: [run["status"] for run in site.ui.runs("validate_version")] == ["SUCCESS", "FAILURE"])
    good, worse = (run["tags"] for run in site.ui.runs("validate_version"))
    assert worse["dagster/partition"].startswith("churn/worse.joblib@")
    assert (worse["assay/verdict"], good["assay/verdict"]) == ("FAIL", "PASS")
    assert good["dagster/sensor_name"] == "new_versions_of_churn"
    assert good["assay/lane"] == "versions"
    rejected, _ = site.runs("churn.versions")
    told = eventually(lambda: [call for call in site.calls if call["case"] == "churn.versions"])
    assert [(call["verdict"], call["run_id"]) for call in told] == [("FAIL", rejected.result.run_id)]


def test_the_schedule_fires_by_its_own_tick_and_a_case_that_cannot_run_is_told(site):
    (told,) = eventually(lambda: [call for call in site.calls if call["case"] == "gone"])
    assert "gone.csv" in told["cause"] and "StageRefusal" not in told["cause"]
    hub = site.store.root / "hub" / "index.html"
    eventually(lambda: hub.exists() and "gone has no verdict" in hub.read_text())
    ended = {(run["tags"]["dagster/partition"], run["status"]) for run in site.ui.runs("nightly")}
    assert {("churn", "SUCCESS"), ("gone", "FAILURE")} <= ended
    for run in site.ui.runs("nightly"):
        assert (run["tags"]["dagster/schedule_name"], run["tags"]["assay/lane"]) == (
            "nightly_schedule",
            "cases",
        )


def test_a_backfill_of_the_partitioned_assets_ends_in_a_run(site):
    site.ui.stop_schedule()
    before = {run["id"] for run in site.ui.runs()}
    names = "case/data case/backends case/settings data split screen all_cells fit/production predict"
    names += " bootstrap contrast assert report verdict"
    chosen = ", ".join(f"{{path: {json.dumps(name.split('/'))}}}" for name in names.split())
    parameters = f'{{assetSelection: [{chosen}], partitionNames: ["churn"]}}'
    launch = f"mutation {{ launchPartitionBackfill(backfillParams: {parameters}) {{ __typename }} }}"
    assert graphql(site.ui.url, launch)["launchPartitionBackfill"]["__typename"] == "LaunchBackfillSuccess"

    def verdicts():
        own = (run["tags"] for run in site.ui.runs() if run["id"] not in before)
        return [tags["assay/verdict"] for tags in own if {"dagster/backfill", "assay/verdict"} <= tags.keys()]

    assert eventually(verdicts) == ["PASS"]


def test_definitions_that_stop_loading_and_a_daemon_that_dies_are_told(site):
    def outages():
        return [call["cause"] for call in site.calls if call["case"] == "unattended_runs"]

    whole = (profile := site.folder / "profile.yaml").read_text()
    profile.write_text(whole + "jbos: 2\n")
    assert "jbos" in eventually(outages)[0]
    eventually(lambda: "No schedule or sensor runs" in (site.store.root / "hub" / "index.html").read_text())

    profile.write_text(whole)
    eventually(lambda: all(each.case != "unattended_runs" for each in Alerts(site.store).troubles()))
    (daemon,) = (
        each for each in site.ui.process.children()[0].children() if "dagster._daemon" in each.cmdline()
    )
    daemon.kill()
    assert site.ui.process.wait(200) == 4
    assert "ended unasked" in outages()[-1]
