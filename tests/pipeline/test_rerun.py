"""A case whose inputs have not changed is concluded without Dagster, and any other goes through it."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import small_table
from validation_assets import audit
from validation_assets.assets import validate_job
from validation_assets.pipeline import bootstrap, screening
from validation_assets.pipeline.assess import Assessment
from validation_assets.pipeline.kept import kept
from validation_assets.records.execution import Execution
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict
from validation_assets.store.store import Store

_SETTINGS = {"target": "label", "backends": ["dummy", "linear"], "cv": "2x1"}


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rerun")
    small_table(400).to_csv(folder / "table.csv", index=False)
    (case,) = audit(folder / "table.csv", out=folder / "store", **_SETTINGS).cases
    return case


@pytest.fixture
def again(first, monkeypatch):
    """Gives the result, and whether Dagster ran. The store is left with the first question on record."""
    store, validate, runs = first.run_dir.parents[2], validate_job.validate, []

    def run(**settings):
        runs.clear()
        (case,) = audit(store.parent / "table.csv", out=store, **_SETTINGS | settings).cases
        return case, bool(runs)

    monkeypatch.setattr(validate_job, "validate", lambda *given: runs.append(1) or validate(*given))
    run()
    return run


def test_an_unchanged_case_gives_the_same_run_without_dagster_or_a_second_screening(
    first, again, monkeypatch
):
    monkeypatch.delattr(screening, "assess")
    monkeypatch.delattr(bootstrap, "estimate_metrics")
    case, through_dagster = again()
    assert not through_dagster and case.run_id == first.run_id
    assert (case.findings, case.metrics) == (first.findings, first.metrics)
    assert all(cell.reused for cell in case.cells)


def test_a_new_limit_is_judged_and_recorded(first, again):
    case, through_dagster = again(require={"auc": {"at_least": 0.99}})
    assert through_dagster and (first.verdict, case.verdict) == (Verdict.PASS, Verdict.FAIL)
    repeated, through_dagster = again(require={"auc": {"at_least": 0.99}})
    assert not through_dagster and repeated.verdict is Verdict.FAIL


def test_a_changed_table_is_screened_again(first, again, tmp_path):
    path = first.run_dir.parents[3] / "table.csv"
    shutil.copy(path, tmp_path / "original.csv")
    table = small_table(400)
    table.assign(b=(table["label"] == "yes") + table["b"] / 1000).to_csv(path, index=False)
    try:
        case, through_dagster = again()
    finally:
        shutil.copy(tmp_path / "original.csv", path)
    assert through_dagster and case.verdict is not Verdict.PASS


def test_a_cell_that_is_gone_is_fitted_through_dagster(first, again):
    store = Store.of(Execution(out=first.run_dir.parents[2]))
    shutil.rmtree(store.find(first.cells[0].fingerprint).path)
    case, through_dagster = again()
    assert through_dagster and [cell.reused for cell in case.cells].count(False) == 1


@pytest.mark.parametrize("changed", ["history/runs.db", "on-record.json"])
def test_dagster_is_told_again_after_a_change_to_its_home(first, again, changed):
    path = first.run_dir.parents[2] / "dagster_home" / changed
    assert path.exists()
    path.write_text("[1") if path.suffix == ".json" else os.utime(path, (1, 1))
    assert [again()[1], again()[1]] == [True, False]


def test_dagster_is_told_again_after_a_command_that_overlapped_another(again, monkeypatch):
    validate = validate_job.validate

    def overlapped(*given):
        monkeypatch.setattr(validate_job, "validate", validate)
        assert again(require={"auc": {"at_least": 0.99}})[0].verdict is Verdict.FAIL
        return validate(*given)

    monkeypatch.setattr(validate_job, "validate", overlapped)
    again(name="other")
    assert [again()[1], again()[1]] == [True, False]


def test_ones_own_dagster_sees_every_command(again, tmp_path, monkeypatch):
    (tmp_path / "dagster.yaml").write_text("telemetry: {enabled: false}")
    monkeypatch.setenv("DAGSTER_HOME", str(tmp_path))
    assert [again()[1], again()[1]] == [True, True]


def test_what_another_package_computes_is_never_kept(again, monkeypatch):
    asked = []
    for module, name in ((screening, "assess"), (bootstrap, "estimate_metrics")):
        work = getattr(module, name)
        monkeypatch.setattr(module, "is_all_own", lambda _: False)
        monkeypatch.setattr(module, name, lambda *given, w=work, n=name: asked.append(n) or w(*given))
    again()
    assert asked == ["assess", "estimate_metrics"]


@pytest.mark.parametrize(("details", "times"), [({}, 1), ({"crash": "MemoryError"}, 2)])
def test_a_check_that_broke_is_tried_again(tmp_path, details, times):
    store, asked = Store.of(Execution(out=tmp_path)), []
    finding = Finding(
        check="any", family="data", verdict=Verdict.INCONCLUSIVE, message="Open.", details=details
    )
    for _ in range(2):
        found = kept(store, "0" * 64, lambda: asked.append(1) or Assessment(findings=[finding]))
        assert found.findings == [finding]
    assert len(asked) == times


def test_a_command_screens_in_a_worker_and_loads_dagster_only_the_first_time(first, tmp_path):
    script = f"""
import sys
from validation_assets import audit
from validation_assets.pipeline import screening
del screening.assess
(case,) = audit({str(first.run_dir.parents[3] / "table.csv")!r}, out={str(tmp_path)!r}, **{_SETTINGS}).cases
print("dagster" in sys.modules, [found.message for found in case.findings])
"""
    for loaded in (True, False):
        ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
        assert ended.stdout == f"{loaded} {[found.message for found in first.findings]}\n"
