"""The location, the nightly job and stages that are materialized apart, without a daemon."""

import shutil

import dagster as dg
import pytest

from tests.operations.support import tick, webhook
from tests.support import small_table
from validation_assets import run
from validation_assets.assets import hub
from validation_assets.assets.location import location
from validation_assets.assets.server import serve
from validation_assets.cli.main import main
from validation_assets.records.errors import InputError
from validation_assets.records.execution import Execution
from validation_assets.resources.instance import open_instance
from validation_assets.store.run import Run
from validation_assets.store.store import Store

IRIS = "data: {example: iris}\nsplit: {cv: holdout}\nbackends: [linear]\n"
WATCH = "watch: {folder: incoming, incumbent: linear}\n"
QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


@pytest.fixture
def pack(tmp_path):
    (tmp_path / "pack").mkdir()
    return tmp_path / "pack"


def loaded(pack, **settings):
    definitions = location([str(pack)], Execution(out=pack.parent / "store", **settings))
    dg.Definitions.validate_loadable(definitions)
    return definitions


def test_no_name_setting_or_stored_case_takes_the_location_down(pack, tmp_path):
    assert not loaded(pack).resolve_job_def("prepare").partitions_def.get_partition_keys()
    for name in ("good", "a...b", "x-y", "x__y"):
        (pack / f"{name}.yaml").write_text(IRIS + WATCH)
    (tmp_path / "store" / "cases").mkdir(parents=True)
    for name, text in {"list": "[]", "copy": '{"name": "good", "data": {"example": "iris"}}'}.items():
        (tmp_path / "store" / "cases" / f"{name}.json").write_text(text)
    definitions = loaded(pack, nightly="at night")
    errors = definitions.resolve_asset_graph().get(dg.AssetKey("malformed_cases")).description
    assert all(f'"{text}"' in errors for text in ("a...b", "x-y", "x__y", "at night"))
    assert [each.name for each in definitions.sensors if "versions" in each.name] == ["new_versions_of_good"]


def test_the_ui_refuses_a_profile_that_could_not_work(tmp_path):
    with pytest.raises(InputError, match=r"(?s)not a cron line.*ASSAY_NOT_SET"):
        serve([], Execution(out=tmp_path, nightly="61 * * * *", webhook_env="ASSAY_NOT_SET"), None, 1)


def write_pair(pack):
    table = small_table()
    for name, answer in {"old": table.a + table.b / 9, "new": table.b}.items():
        table.assign(id=table.index, y=table.a, prediction=answer).to_csv(pack / f"{name}.csv", index=False)
    (pack / "pair.yaml").write_text(
        "data: {predictions: {incumbent: old.csv, candidate: new.csv}}\n"
        "swap: {incumbent: incumbent, candidate: candidate}\n"
    )


def test_an_edit_makes_the_verdict_on_a_cases_own_predictions_stale(pack, tmp_path):
    write_pair(pack)
    definitions = loaded(pack)
    assert definitions.resolve_asset_graph().get(dg.AssetKey("predictions_verdict")).parent_keys == {
        source := dg.AssetKey(["case", "predictions"])
    }
    with open_instance(Execution(out=tmp_path / "store")) as instance:
        job = definitions.resolve_job_def("validate_predictions")
        job.execute_in_process(QUIET, instance, "pair", raise_on_error=False)
        assert not tick(definitions, "upkeep", instance).asset_events
        shutil.copyfile(pack / "old.csv", pack / "new.csv")
        (edit,) = tick(definitions, "upkeep", instance).asset_events
    assert (edit.asset_key, edit.partition) == (source, "pair")


def test_a_night_by_hand_carries_its_worst_verdict_and_a_broken_hub_is_built_again(pack, monkeypatch):
    write_pair(pack)
    definitions = loaded(pack)
    with open_instance(Execution(out=pack.parent / "store")) as instance:
        night = definitions.resolve_job_def("nightly").execute_in_process(QUIET, instance)
        assert instance.get_run_by_id(night.run_id).tags["assay/verdict"] == "FAIL"

        def rebuilds():
            return len(tick(definitions, "hub_is_behind", instance, cursor).run_requests)

        cursor, job = (
            tick(definitions, "hub_is_behind", instance).cursor,
            definitions.resolve_job_def("publish_hub"),
        )
        instance.report_run_failed(instance.create_run_for_job(job))
        assert rebuilds() == 0
        monkeypatch.setattr(hub, "_RETRY_SECONDS", -1)
        assert rebuilds() == 1
        assert job.execute_in_process(QUIET, instance).success
        assert rebuilds() == 0


def test_the_nightly_job_skips_no_case_and_loses_no_alert(pack, tmp_path, monkeypatch):
    write_pair(pack)
    (pack / "gone.yaml").write_text("data: {file: gone.csv, target: y}\n")
    nightly = loaded(pack, webhook_env="HOOK").resolve_job_def("nightly")
    with webhook() as (url, calls):
        for night in range(3):
            monkeypatch.setenv("HOOK", url if night else "")  # the first night's calls fail
            assert not nightly.execute_in_process(QUIET, raise_on_error=False).success
    assert sorted((call["case"], call["verdict"]) for call in calls) == [
        ("gone", "INCONCLUSIVE"),
        ("pair", "FAIL"),
    ]
    assert any("gone.csv" in call["text"] for call in calls)
    assert "pair" in (tmp_path / "store" / "hub" / "index.html").read_text()


@pytest.mark.e2e
def test_nothing_is_concluded_from_code_or_data_that_has_changed(pack, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    small_table().drop(columns="colour").to_csv(pack / "rows.csv", index=False)
    (tmp_path / "own_model_apart.py").write_text(
        "from sklearn.linear_model import LogisticRegression\n"
        "class Own(LogisticRegression):\n"
        "    def fit(self, *data):\n"
        "        import own_helper_apart\n"
        "        return super().fit(*data)\n"
    )
    (helper := tmp_path / "own_helper_apart" / "__init__.py").parent.mkdir()
    helper.write_text("")
    (pack / "own.yaml").write_text(
        "data: {file: rows.csv, target: label}\nsplit: {cv: 2x1}\ndefault_checks: false\n"
        "backends: [{backend: sklearn, name: own, estimator: 'own_model_apart:Own'}]\n"
    )
    store = Store(tmp_path / "store")

    def outcomes():
        return [cell.outcome for cell in Run.open(store.runs()[-1]).result.cells]

    def conclude():
        loaded(pack).resolve_job_def("conclude").execute_in_process(QUIET, partition_key="own")

    assert run(pack, out=store.root).complete
    helper.write_text("changed = True\n")
    with pytest.raises(SystemExit, match="4"):
        main(["backfill", str(pack), "--split", "r0f0", "--out", str(store.root)])
    assert outcomes() == ["ok", "missing"]
    with pytest.raises(InputError, match="have not run"):
        conclude()
    assert len(store.runs()) == 2

    small_table(seed=1).to_csv(pack / "rows.csv", index=False)
    with pytest.raises(InputError, match="data is missing or stale"):
        conclude()
