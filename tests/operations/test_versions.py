"""The watcher, without a daemon."""

import json
import pickle
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import joblib
import pytest
import yaml

from tests.operations.support import model, tick, validate_pending, webhook
from tests.support import findings, small_table
from validation_assets.assets.location import location
from validation_assets.case.pack import load_cases
from validation_assets.operations.alerts import Alerts
from validation_assets.operations.versions import folder
from validation_assets.operations.versions.version import Version
from validation_assets.operations.versions.version_case import version_case
from validation_assets.operations.versions.watcher import Watcher
from validation_assets.records.errors import InputError
from validation_assets.records.execution import Execution
from validation_assets.resources.instance import open_instance
from validation_assets.store.store import Store

DOMAIN = {
    "variables": {
        "a": {"type": "FLOAT", "range": [-5, 5]},
        "b": {"type": "FLOAT", "range": [-5, 5]},
        "label": {"type": "CAT", "values": ["no", "yes"]},
    },
    "rules": {"more_a": {"premises": {"a": "inc"}, "conclusion": {"label": "nodec"}}},
}


def watched(pack, **more):
    (pack / "incoming").mkdir(parents=True)
    small_table(600).to_csv(pack / "held_out.csv", index=False)
    joblib.dump(model(1), pack / "production.joblib")
    case = {
        "data": {"file": "held_out.csv", "target": "label", "drop": ["colour"]},
        "split": {"by": "none"},
        "default_checks": False,
        "backends": [{"backend": "saved", "name": "production", "model": "production.joblib"}],
        "watch": {"folder": "incoming", "incumbent": "production", "settle_seconds": 0},
    }
    (pack / "churn.yaml").write_text(yaml.safe_dump(case | more))
    return load_cases([pack]).or_raise()[0]


def test_what_is_aimed_at_a_backend_is_put_to_the_new_version(tmp_path):
    when = {"metric": "auc", "above": 0.6, "backend": "production"}
    checks = [{"check": "rule_holds", "domain": DOMAIN, "backends": ["production"], "when": when}]
    case = watched(tmp_path, rules={"domain": DOMAIN, "backends": ["production"]}, checks=checks)
    new = {"backend": "saved", "name": "new_version", "model": tmp_path / "production.joblib"}
    own = version_case(case, case.watch, "churn.versions", {"new_version": new})
    assert own.rules.backends == own.checks[0].backends == ("new_version",)
    assert own.checks[0].when.backend == "new_version"


@pytest.mark.e2e
def test_a_version_that_breaks_a_rule_fails_and_is_replayed_against_the_next(tmp_path):
    case = watched(tmp_path / "pack", rules={"domain": DOMAIN, "backends": ["production"], "seed_size": 20})
    execution = Execution(out=tmp_path / "store")
    backwards = model(2)
    backwards.coef_[0, 0] *= -1
    outcomes = []
    for name, each in {"backwards.joblib": backwards, "good.joblib": model(3)}.items():
        joblib.dump(each, case.watch.folder / name)
        (result,) = validate_pending(case, execution)
        outcomes += [(rule.backend, rule.verdict) for rule in findings(result, "rule_holds")]
    assert outcomes == [("new_version", "FAIL"), ("new_version", "PASS")]
    details = findings(result, "rule_holds")[0].details
    assert details["replayed"] == details["stored"] > 0


@pytest.mark.e2e
def test_a_version_is_done_only_on_a_whole_run_of_its_own_pack(tmp_path, monkeypatch):
    case = watched(tmp_path / "pack")
    remote = {"url": f"file://{tmp_path}/remote"}
    execution = Execution(out=tmp_path / "store", remote=remote, webhook_env="HOOK")
    watcher, alerts = Watcher(case, case.watch, Store.of(execution)), Alerts.of(execution)
    joblib.dump(model(2, worse=True), case.watch.folder / "new.joblib")
    with webhook() as (url, told):
        monkeypatch.setenv("HOOK", url)
        validate_pending(case, execution.model_copy(update={"timeout": 1e-6}))
        (result,) = validate_pending(case, execution)
    assert [(each["verdict"], each["complete"]) for each in told] == [("FAIL", True)]

    (version,) = watcher.shelf.versions()
    assert watcher.freeze_once(version, pytest.fail).result == result
    namesake = replace(watcher, case=case.model_copy(update={"pack": "other"}))
    assert (namesake.pending(alerts), namesake._earlier_runs(version)) == ([version], [])

    report = json.loads((path := result.run_dir / "dossier.json").read_text())
    path.chmod(0o644)
    path.write_text(json.dumps(report | {"result": report["result"] | {"verdict": "PASS"}}))
    assert [each.result.verdict for each in watcher._earlier_runs(version)] == ["INCONCLUSIVE"]

    shutil.rmtree(execution.out)
    assert watcher.pending(alerts) == []


@dataclass
class Promoting:
    champion: Version
    held = (Version("1", "a"), Version("2", "b"))

    def versions(self):
        return [version for version in self.held if version != self.champion]

    def faults(self):
        return {}

    def incumbent(self):
        return self.champion


def test_a_version_in_use_is_not_new_and_is_not_compared_with_itself(tmp_path):
    case, (first, second) = watched(tmp_path), Promoting.held
    watcher, shelf = Watcher(case, case.watch, Store(tmp_path / "store")), Promoting(first)
    vars(watcher)["shelf"], alerts = shelf, Alerts(watcher.store)
    assert watcher.pending(alerts) == [second]
    shelf.champion = second
    with pytest.raises(InputError, match="with itself"):
        watcher.case_for(second)
    assert watcher.pending(alerts) == []
    assert [(each.subject, "before it was validated" in each.cause) for each in alerts.troubles()] == [
        ("2@b", True)
    ]


def test_a_missing_folder_is_an_error_and_an_unreadable_file_holds_up_no_other(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="is not there"):
        folder.Folder(tmp_path / "incomming", 0).versions()
    for name in ("locked.pkl", "open.pkl"):
        joblib.dump([1], tmp_path / name)

    def check(path):
        if Path(path).stem == "locked":
            raise PermissionError

    monkeypatch.setattr(folder, "check_file", check)
    assert [version.name for version in folder.Folder(tmp_path, 0).versions()] == ["open.pkl"]
    assert list(folder.Folder(tmp_path, 0).faults()) == ["locked.pkl"]


def test_a_model_is_not_taken_for_a_note_because_of_its_suffix(tmp_path):
    models = {"sorted.json": b'{"version": [3], "learner": {}}', "pickled.txt": pickle.dumps(model(1))}
    notes = {"plan.txt": b"tree models go here", "wide.txt": "Ask Ann.".encode("utf-16")}
    for name, content in (models | notes).items():
        (tmp_path / name).write_bytes(content)
    shelf = folder.Folder(tmp_path, 0)
    assert ({each.name for each in shelf.versions()}, shelf.ignored()) == (set(models), list(notes))


def test_whatever_arrives_in_the_folder_is_a_version_a_note_or_one_alert(tmp_path, monkeypatch):
    case, execution = watched(tmp_path / "pack"), Execution(out=tmp_path / "store", webhook_env="HOOK")
    whole = (tmp_path / "pack" / "production.joblib").read_bytes()
    files = {
        "README.txt": b"trees go here",
        "scores.json": b"{}",
        "cut.joblib": whole[:300],
        "net.h5": b"HDF",
        "NOTES": b"Ask Ann.",
        "v7": whole,
    }
    for name, content in files.items():
        (case.watch.folder / name).write_bytes(content)
    definitions, alerts = location([str(tmp_path / "pack")], execution), Alerts.of(execution)
    with webhook() as (url, calls), open_instance(execution) as instance:
        monkeypatch.setenv("HOOK", url)
        for _ in range(2):
            ticked = tick(definitions, "new_versions_of_churn", instance)
        assert not ticked.run_requests and "NOTES, README.txt, scores.json" in ticked.skip_message
        assert [(each["release"], each["cause"][:21]) for each in calls] == [
            ("cut.joblib", "The file is cut short"),
            ("net.h5", "Assay reads no .h5 fi"),
            ("v7", "Assay reads no file w"),
        ]
        (case.watch.folder / "cut.joblib").write_bytes(whole)
        (request,) = tick(definitions, "new_versions_of_churn", instance).run_requests
        assert request.partition_key.startswith("churn/cut.joblib@")
        assert {each.subject for each in alerts.troubles()} == {"net.h5", "v7"}

        shutil.rmtree(case.watch.folder)
        with pytest.raises(InputError, match="is not there"):
            tick(definitions, "new_versions_of_churn", instance)
        assert "is not there" in calls[-1]["text"]


@pytest.mark.e2e
def test_a_watched_case_counts_its_distinct_versions(tmp_path):
    case, execution, levels = watched(tmp_path / "pack"), Execution(out=tmp_path / "store"), []
    for name, seed in {"first": 2, "second": 3, "first_again": 2}.items():
        joblib.dump(model(seed), case.watch.folder / f"{name}.joblib")
        (result,) = validate_pending(case, execution)
        levels.append(
            (findings(result, "attempts")[0].value, findings(result, "quality_drop")[0].details["level"])
        )
    assert levels == [(1, 0.95), (2, 0.9875), (2, 0.95)]
