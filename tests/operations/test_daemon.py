"""Sensors, the schedule, reloading and backfills under a real daemon."""

import json
import shutil
import time

import joblib
import pytest
import yaml

from tests.operations.support import dagster_ui, eventually, graphql, model, webhook
from tests.support import small_table
from validation_assets.store.run import Run
from validation_assets.store.store import Store

pytestmark = pytest.mark.e2e

HELD_OUT = {"data": {"file": "held_out.csv", "target": "label", "drop": ["colour"]}, "split": {"by": "none"}}


@pytest.fixture
def pack(tmp_path):
    (tmp_path / "pack").mkdir()
    small_table(3000).to_csv(tmp_path / "pack" / "held_out.csv", index=False)
    return tmp_path / "pack"


def results(folder, case):
    return [Run.open(path) for path in Store(folder / "assay-evidence").runs(case)]


def finished_with(folder, count):
    return lambda: len(list(folder.glob("assay-evidence/watched/*/*.txt"))) == count


def test_each_model_dropped_in_a_folder_is_validated_once(pack, tmp_path):
    (pack / "incoming").mkdir()
    joblib.dump(model(1), pack / "production.joblib")
    case = HELD_OUT | {
        "backends": [{"backend": "saved", "name": "production", "model": "production.joblib"}],
        "watch": {"folder": "incoming", "incumbent": "production", "settle_seconds": 1},
    }
    (pack / "churn.yaml").write_text(yaml.safe_dump(case))
    (tmp_path / "profile.yaml").write_text("webhook_env: HOOK\n")
    with webhook() as (hook, calls):
        with dagster_ui(tmp_path, "pack", "--profile", "profile.yaml", HOOK=hook):
            joblib.dump(model(2, worse=True), pack / "incoming" / "worse.joblib")
            eventually(finished_with(tmp_path, 1))
        shutil.rmtree(tmp_path / "assay-evidence" / "dagster_home")
        shutil.rmtree(tmp_path / "assay-evidence" / "cache")
        with dagster_ui(tmp_path, "pack", "--profile", "profile.yaml", HOOK=hook):
            joblib.dump(model(3), pack / "incoming" / "good.joblib")
            eventually(finished_with(tmp_path, 2))
            time.sleep(12)  # one more tick, in which nothing may be asked for

    worse, good = results(tmp_path, "churn.versions")
    assert (worse.result.verdict, good.result.verdict) == ("FAIL", "PASS")
    assert worse.report.provenance.release.startswith("worse.joblib@")
    assert worse.result.dossier.exists() and not worse.changes()
    assert [(call["verdict"], call["run_id"]) for call in calls] == [("FAIL", worse.result.run_id)]


def test_registry_versions_are_tagged_and_nothing_is_promoted(pack, tmp_path, monkeypatch):
    mlflow = pytest.importorskip("mlflow")
    monkeypatch.chdir(tmp_path)
    uri = f"sqlite:///{tmp_path}/mlflow.db"
    mlflow.set_tracking_uri(uri)
    for each in (model(1), model(2, worse=True), model(3)):
        with mlflow.start_run():
            mlflow.sklearn.log_model(each, name="model", registered_model_name="churn", pip_requirements=[])
    client = mlflow.MlflowClient(uri)
    client.set_registered_model_alias("churn", "champion", "1")
    watch = {"registry": "churn", "tracking_uri": uri, "incumbent": "@champion"}
    (pack / "churn.yaml").write_text(yaml.safe_dump(HELD_OUT | {"backends": [], "watch": watch}))
    with dagster_ui(tmp_path, "pack"):
        eventually(finished_with(tmp_path, 2))

    tags = [client.get_model_version("churn", str(number)).tags for number in (1, 2, 3)]
    assert [each.get("assay.verdict") for each in tags] == [None, "FAIL", "PASS"]
    assert {each["assay.run_id"] for each in tags[1:]} == {
        run.result.run_id for run in results(tmp_path, "*")
    }
    assert str(client.get_model_version_by_alias("churn", "champion").version) == "1"


def test_the_schedule_reuses_cells_and_rebuilds_the_hub(pack, tmp_path):
    (pack / "iris.yaml").write_text("data: {example: iris}\nsplit: {cv: holdout}\nbackends: [linear]\n")
    (tmp_path / "profile.yaml").write_text('nightly: "* * * * *"\n')
    hub = tmp_path / "assay-evidence" / "hub" / "index.html"
    with dagster_ui(tmp_path, "pack", "--profile", "profile.yaml"):
        eventually(lambda: len(results(tmp_path, "iris")) >= 2 and hub.exists(), 400)
    first, second, *_ = (run.result for run in results(tmp_path, "iris"))
    assert (first.cells[0].reused, second.cells[0].reused) == (False, True)
    assert first.findings == second.findings
    assert "iris" in hub.read_text()


def test_a_case_added_to_a_running_ui_appears_and_can_be_backfilled(pack, tmp_path):
    (pack / "bad.yaml").write_text("data: {example: irsi}\n")
    (pack / "iris.yaml").write_text("data: {example: iris}\nbackends: [linear]\n")
    with dagster_ui(tmp_path, "pack") as url:

        def assets():
            nodes = graphql(url, "{ assetNodes { assetKey { path } description partitionKeys } }")[
                "assetNodes"
            ]
            return {"/".join(node["assetKey"]["path"]): node for node in nodes}

        assert "bad.yaml:1" in assets()["malformed_cases"]["description"]
        (pack / "bad.yaml").write_text("data: {example: diabetes}\nsplit: {cv: 2x1}\nbackends: [linear]\n")
        eventually(lambda: "bad" in assets().get("report", {}).get("partitionKeys", ()))
        assert "malformed_cases" not in assets()

        chosen = ", ".join(f"{{path: {json.dumps(name.split('/'))}}}" for name in assets())
        parameters = f'{{assetSelection: [{chosen}], partitionNames: ["bad"]}}'
        launch = f"mutation {{ launchPartitionBackfill(backfillParams: {parameters}) {{ __typename }} }}"
        launched = graphql(url, launch)
        assert launched["launchPartitionBackfill"]["__typename"] == "LaunchBackfillSuccess"
        (run,) = eventually(lambda: results(tmp_path, "bad"), 500)
    assert (run.result.verdict, len(run.result.cells)) == ("PASS", 2)
