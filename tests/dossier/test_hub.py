import json
import re
import shutil

import pytest

from tests.dossier.pages import Page
from tests.dossier.reports import case, cell, finding, report
from validation_assets.case.pack import load_cases
from validation_assets.cli.main import main
from validation_assets.operations.publish import LEDGER, publish
from validation_assets.operations.remembered import remember
from validation_assets.records.errors import InputError
from validation_assets.records.estimate import MetricEstimate
from validation_assets.store.freeze import freeze
from validation_assets.store.store import Store

FAN_OUT = finding("no_fan_out", "FAIL", "The join doubled 12 rows.")


class Project:
    def __init__(self, folder):
        self.store, self.site, self.day = folder / "store", folder / "site", 0

    def run(self, *findings, name="churn", release=None, pack="core", out_of_scope=(), **fields):
        self.day += 1
        about = {"release": release, "day": self.day, "pack": pack, "out_of_scope": out_of_scope}
        content = report(case(*findings, name=name, **fields), **about)
        store = Store(self.store / "smoke" if fields.get("smoke") else self.store)
        return freeze(store, content, {"name": name}, {}, [], {})

    def disclose(self, *entries):
        told = [
            {"what_happened": "Rows doubled.", "root_cause": "A repeated key."} | each for each in entries
        ]
        (self.store / "disclosures.yaml").write_text(json.dumps({"disclosures": told}, indent=1))

    def publish(self, **options):
        hub = publish(self.store, self.site, **options)
        assert self.broken_links() == []
        return hub

    def page(self, pattern="index.html"):
        return Page(next(self.site.glob(pattern)).read_text(encoding="utf-8"))

    def broken_links(self):
        pages = {path.name: self.page(path.name) for path in self.site.glob("*.html")}
        broken, reached = [], {"index.html"}
        for name, page in pages.items():
            for link in set(page.values("href")) - {"data:,"}:
                target, _, anchor = link.partition("#")
                reached.add(target)
                found = pages.get(target or name)
                if found is None or (anchor and anchor not in found.values("id")):
                    broken.append((name, link))
        return broken + sorted(set(pages) - reached)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def rewrite(path, old, new):
    path.chmod(0o644)
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def test_status_rates_trend_and_scope(project):
    project.run(FAN_OUT, release="1.9")
    project.run(release="1.10")
    unchecked = finding("population", "NOT_CHECKED", "No reference was given.", required=False)
    latest = project.run(finding(), unchecked, release="1.10", out_of_scope=["Fraud."])
    project.run(FAN_OUT, name="planted", release="1.10", as_expected=True)
    project.publish(last=2)

    index = project.page()
    assert "2 of 2 cases passing" in index.text
    assert f"churn PASS {latest.result.run_id} 1.10 100% 2 of 2 66% 2 of 3" in index.text
    assert "planted AS DECLARED" in index.text
    assert "1.10 100% 2 of 2 1.9 0% 0 of 1" in index.between("Trend by release", "Out of scope")
    assert "Fraud." in index.text
    assert "No reference was given." in index.text
    dossiers = {link for link in project.page("case-churn-*").values("href") if link.startswith("run-")}
    assert len(dossiers) == 3
    copies = [(project.site / name).read_text(encoding="utf-8") for name in dossiers]
    assert all('<a href="index.html">' in copy for copy in copies)
    without_links = [re.sub(r'<a href="(index|case-).*?</a>', "", copy) for copy in copies]
    assert latest.result.dossier.read_text(encoding="utf-8") in without_links


def test_a_failure_stays_flagged_until_it_is_disclosed_even_once_fixed(project):
    first = project.run(FAN_OUT, release="1.0").result.run_id
    project.run(FAN_OUT.model_copy(update={"message": "The join doubled 13 rows."}), release="1.0")
    project.run(release="1.1")
    assert len(project.publish().flags) == 1
    assert "UNDISCLOSED" in project.page().between("Recent failures", "Trend by release")

    project.disclose({"run": first[:8], "resolved_in": "1.1"})
    assert project.publish().flags == []
    for page in (project.page(), project.page("case-churn-*")):
        assert "RESOLVED" in page.text
        assert "Root cause A repeated key. Resolved in 1.1" in page.text


def test_a_claimed_fix_needs_a_later_pass_of_that_release(project):
    failed = project.run(FAN_OUT, release="1.0").result.run_id
    project.disclose({"run": failed, "resolved_in": "1.1"})
    assert "no later pass" in project.publish().flags[0]
    project.run(release="1.1")
    assert project.publish().flags == []

    assert project.run(FAN_OUT, release="1.2").result.run_id == failed
    assert len(project.publish().flags) == 1
    project.disclose({"run": failed, "release": "1.2"}, {"run": failed, "resolved_in": "1.1"})
    assert project.publish().flags == []


def test_a_disclosure_does_not_cover_another_checks_failure(project):
    project.disclose({"run": project.run(FAN_OUT).result.run_id})
    other = project.run(finding("lost_rows", "FAIL"))
    assert project.publish().flags == [f"churn: run {other.result.run_id} failed, and has no disclosure."]


@pytest.mark.parametrize("published_before", [False, True])
@pytest.mark.parametrize("damage", ["verdict", "dossier", "manifest", "emptied"])
def test_an_altered_run_never_passes(project, damage, published_before):
    project.run()
    run = project.run(FAN_OUT) if damage == "verdict" else project.run()
    if published_before:
        project.publish()
    if damage == "verdict":
        rewrite(run.path / "dossier.json", '"FAIL"', '"PASS"')
    elif damage == "dossier":
        rewrite(run.path / "dossier.html", "7,043", "9,999")
    else:
        for path in run.path.glob("manifest.json" if damage == "manifest" else "*"):
            path.unlink()
    hub = project.publish()
    assert [each.status.word for each in hub.runs] == ["PASS", "ALTERED"]
    assert "was altered" in hub.flags[0]
    assert "0 of 1 case passing" in project.page().text
    assert len(list(project.site.glob("run-*"))) == 1


@pytest.mark.parametrize("also_lost", ["nothing", "the site", "the store's ledger"])
def test_a_published_failure_outlives_its_run(project, also_lost):
    project.run(release="1.0")
    failed = project.run(FAN_OUT, name="orders", release="1.0")
    project.publish()
    shutil.rmtree(failed.path.parent)
    if also_lost == "the site":
        shutil.rmtree(project.site)
    elif also_lost != "nothing":
        (project.store / LEDGER).unlink()
    project.run(release="1.1")
    for _ in range(2):
        assert "failed and was removed" in project.publish().flags[0]
        index = project.page()
        assert "1 of 2 cases passing" in index.text
        assert "The join doubled 12 rows." in index.text
        assert "1.1 100% 1 of 1 orders" in index.text


def test_a_removed_pass_stops_counting_and_other_files_stay(project):
    old = project.run(name="old")
    project.run()
    project.publish()
    (project.site / "CNAME").write_text("example")
    shutil.rmtree(old.path)
    assert len(project.publish().runs) == 1
    assert (project.site / "CNAME").exists()


def test_smoke_runs_are_apart(project):
    project.run(FAN_OUT)
    smoke = project.run(smoke=True)
    assert len(project.publish().runs) == 1
    assert "0 of 1 case passing" in project.page().text
    assert smoke.result.run_id in project.page("runs.html").between("Smoke runs", "Built from")


def test_cases_of_one_name_in_two_packs_stay_apart_and_text_stays_text(project):
    awkward = '<script>"&'
    project.run(pack="a")
    failed = project.run(finding("x", "FAIL", awkward), pack=awkward, release=awkward)
    project.disclose({"run": failed.result.run_id, "root_cause": awkward})
    assert len(project.publish().cases) == 2
    assert f"Root cause {awkward}" in project.page().text
    assert not any("script" in project.page(path.name).tags for path in project.site.glob("*.html"))


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ([{"run": "abcdef99"}], r"disclosures.yaml:6  disclosures\[0\].run: .* is not the id of a run"),
        ([{"run": "ab"}], "too short"),
        ([{"run": "passed"}], "did not fail"),
        ([{"run": "failed"}, {"run": "failed"}], "disclosed twice"),
        ([{"run": "failed", "root_cause": " "}], "root_cause"),
        ([{"run": "failed", "resolved_in": 2.1}], "Put it in quotes"),
        ([{"run": "failed", "resolved": "2"}], 'Did you mean "resolved_in"'),
    ],
)
def test_a_bad_disclosure_is_refused_before_anything_is_written(project, entries, message):
    ids = {"passed": project.run().result.run_id, "failed": project.run(FAN_OUT).result.run_id}
    project.disclose(*(each | {"run": ids.get(each["run"], each["run"])} for each in entries))
    with pytest.raises(InputError, match=message):
        project.publish()
    assert not project.site.exists()


def test_bad_places_are_refused(project):
    with pytest.raises(InputError, match="no evidence store"):
        project.publish()
    project.run(smoke=True)
    with pytest.raises(InputError, match="no run to publish"):
        project.publish()
    run = project.run()
    with pytest.raises(InputError, match="folder of its own"):
        publish(project.store, run.path / "hub")
    project.site.mkdir()
    (project.site / "index.html").write_text("mine")
    with pytest.raises(InputError, match="not a hub's"):
        project.publish()
    (project.site / LEDGER).write_text("{")
    with pytest.raises(InputError, match="is damaged"):
        project.publish()
    assert (project.site / "index.html").read_text() == "mine"


@pytest.mark.parametrize(
    ("flags", "code"), [([], 0), (["--strict"], 1), (["--disclosures", "absent.yaml"], 2)]
)
def test_the_command(project, capsys, flags, code):
    project.run(FAN_OUT)
    with pytest.raises(SystemExit) as stopped:
        main(["publish", "--out", str(project.store), *flags])
    assert stopped.value.code == code
    assert ("FLAGGED  churn" in capsys.readouterr().out) == (code < 2)
    assert (project.store / "hub" / "index.html").exists() == (code < 2)


def test_a_published_failure_is_not_replaced_by_another_runs_files(project):
    passed, failed = project.run(), project.run(FAN_OUT)
    flag = f"churn: run {failed.result.run_id} was altered, and has no disclosure."
    project.publish()
    shutil.rmtree(failed.path)
    shutil.copytree(passed.path, failed.path)
    for _ in range(2):
        assert project.publish().flags == [flag]


@pytest.mark.parametrize(
    ("findings", "fields", "remarks"),
    [
        ([finding("no_fan_out")], {}, []),
        ([finding()], {}, ["Not shown to be fixed"]),
        ([FAN_OUT], {"as_expected": True}, ["Not shown to be fixed"]),
        ([finding("no_fan_out")], {"cells": [cell("dummy")]}, ["Something else passed"]),
    ],
)
def test_a_pass_of_something_else_is_not_taken_for_the_fix(project, findings, fields, remarks):
    project.disclose({"run": project.run(FAN_OUT, release="1").result.run_id, "resolved_in": "2"})
    project.run(*findings, release="2", **fields)
    project.publish()
    text = project.page().text
    assert [each for each in ("Not shown to be fixed", "Something else passed") if each in text] == remarks


def test_a_versions_row_is_about_that_version_and_is_no_release(project):
    project.run(FAN_OUT, release="1.0")
    for label, found, score in (("worse.pkl@aa", [FAN_OUT], 0.502), ("good.pkl@bb", [], 0.71)):
        project.day += 1
        metrics = [
            MetricEstimate(backend=name, metric="auc", value=value)
            for name, value in {"production": 0.692, "new_version": score}.items()
        ]
        result = case(*found, name="churn.versions", metrics=metrics, primary_metric="auc")
        settings = {"swap": {"incumbent": "production", "candidate": "new_version"}}
        freeze(Store(project.store), report(result, release=label, day=project.day), settings, {}, [], {})
    project.publish()
    assert "not run again" not in project.page().text
    versions = project.page("case-churn.versions-*").text
    assert "AUC 0.502" in versions and "0.692" not in versions
    assert "UNDISCLOSED rejected" in versions and "passed since" not in versions


def test_a_retired_case_leaves_the_count_until_it_runs_again_and_its_reason_stays(project):
    project.run(name="kept")
    project.run(FAN_OUT)
    file = project.store / "disclosures.yaml"
    file.write_text("retired:\n  - {case: chrun, reason: The product ended.}\n")
    with pytest.raises(InputError, match=r'disclosures.yaml:2.*Did you mean "churn"'):
        project.publish()
    rewrite(file, "chrun", "churn")
    assert len(project.publish().flags) == 1  # its failure is still owed a disclosure
    assert all(text in project.page().text for text in ("1 of 1 case passing", "FAIL The product ended."))
    project.run(FAN_OUT)
    assert "churn was retired, but has run since." in project.publish().flags
    assert "Not passing: churn" in project.page().text
    file.unlink()
    project.publish()
    assert "The product ended." in project.page("case-churn-*").text


def test_a_case_that_no_longer_loads_is_no_pass(project, tmp_path):
    (file := tmp_path / "core" / "churn.yaml").parent.mkdir()
    file.write_text("data: {example: iris}\n")
    remember(load_cases([file]).cases[0], Store(project.store))
    project.run()
    assert not project.publish().flags
    file.write_text("data: {example: irsi}\n")
    (flag,) = project.publish().flags
    assert "no longer loads" in flag and "churn.yaml:1" in flag
    assert all(text in project.page().text for text in ("0 of 1 case passing", "churn CANNOT RUN"))


def test_what_a_file_manager_leaves_does_not_alter_a_run(project):
    run = project.run()
    for name in (".DS_Store", "._dossier.html"):
        (run.path / name).write_bytes(b"\0")
    assert run.changes() == []
    (run.path / ".hidden").touch()
    assert run.changes() == [".hidden was added."]
