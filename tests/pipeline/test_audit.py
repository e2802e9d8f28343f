import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from tests.support import assay, findings, small_table
from validation_assets import audit, run
from validation_assets.store.run import Run

ARGUMENTS = {"target": "label", "cv": "2x1", "backends": ["dummy", "linear"]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audit")
    small_table().to_csv(folder / "table.csv", index=False)
    return folder


@pytest.fixture(scope="module")
def first(folder):
    return audit(
        folder / "table.csv", out=folder / "store", save_case=folder / "table.yaml", **ARGUMENTS
    ).cases[0]


@pytest.fixture
def copied(first, tmp_path):
    return shutil.copytree(first.run_dir, tmp_path / "run", copy_function=shutil.copyfile)


def test_a_sound_table_passes_with_metrics_that_match_its_saved_predictions(first):
    assert (first.verdict, first.complete, first.rows, len(first.cells)) == ("PASS", True, 240, 4)
    saved = pd.read_parquet(first.run_dir / "evidence" / "predictions.parquet").query("backend == 'linear'")
    assert saved["id"].is_unique
    by_fold = [
        roc_auc_score(fold["y"] == "yes", fold["prediction"])
        for _, fold in saved.groupby("split", observed=True)
    ]
    (auc,) = [metric for metric in first.metrics if (metric.backend, metric.metric) == ("linear", "auc")]
    assert auc.value == pytest.approx(sum(by_fold) / 2)
    assert auc.low < auc.value < auc.high


def test_costs_are_measured_and_models_are_linked(first):
    cost = first.cells[-1].cost
    assert cost.fit_seconds > 0 and cost.batch_seconds_per_row > 0 and cost.baseline_memory_bytes > 0
    assert 0 < cost.single_row_p50_seconds <= cost.single_row_p95_seconds
    assert [path.stat().st_nlink > 1 for path in Run.open(first.run_dir).models.values()] == [True] * 4


def test_the_command_line_and_the_saved_case_give_the_same_findings_from_the_same_cells(
    first, folder, capsys
):
    ended = assay(capsys, "run", folder / "table.yaml", "--out", folder / "store", "--json")
    (case,) = ended.json["cases"]
    assert (ended.code, ended.json["format"], ended.json["verdict"]) == (0, 1, "PASS")
    assert all(cell["reused"] for cell in case["cells"])
    assert case["findings"] == first.model_dump(mode="json")["findings"]
    assert case["run_dir"] != str(first.run_dir)


def test_one_changed_value_reuses_nothing(first, folder):
    table = small_table()
    table.loc[17, "b"] += 0.001
    table.to_csv(folder / "changed.csv", index=False)
    (case,) = audit(folder / "changed.csv", out=folder / "store", **ARGUMENTS).cases
    assert not any(cell.reused for cell in case.cells)


def test_a_new_seed_moves_no_row_and_refits_nothing_old(first, folder):
    (case,) = audit(folder / "table.csv", out=folder / "store", seeds=[0, 1], **ARGUMENTS).cases
    assert {(cell.seed, cell.reused) for cell in case.cells} == {(0, True), (1, False)}
    pd.testing.assert_frame_equal(*(Run.open(each.run_dir).tables["splits"] for each in (first, case)))


def test_a_run_is_rebuilt_from_its_own_files_alone(first, copied, tmp_path, capsys):
    ended = assay(capsys, "report", copied, "--out", tmp_path / "other", "--json")
    assert ended.json["cases"][0]["findings"] == first.model_dump(mode="json")["findings"]
    assert ended.json["cases"][0]["run_id"] == first.run_id
    assert not (tmp_path / "other" / "cache").exists()


def test_verify_notices_a_change_to_any_file(copied, capsys):
    assert assay(capsys, "verify", copied).code == 0
    for path in [path for path in copied.rglob("*") if path.is_file()]:
        content = path.read_bytes()
        path.write_bytes(content + b" ")
        changed = assay(capsys, "verify", copied)
        path.unlink()
        assert (changed.code, assay(capsys, "verify", copied).code) == (1, 1), path
        assert path.name in changed.out
        path.write_bytes(content)
    (copied / "extra.txt").touch()
    assert "extra.txt was added" in assay(capsys, "verify", copied).out


def test_a_changed_source_is_only_noted(first, folder, capsys):
    source = folder / "table.csv"
    content = source.read_bytes()
    source.write_bytes(content + b"\n")
    ended = assay(capsys, "verify", first.run_dir)
    source.write_bytes(content)
    assert ended.code == 0
    assert "table.csv has changed" in ended.out


def test_a_newer_format_is_refused_by_name(copied, capsys):
    manifest = json.loads((copied / "manifest.json").read_text())
    (copied / "manifest.json").write_text(json.dumps(manifest | {"format": 2}))
    ended = assay(capsys, "verify", copied)
    assert ended.code == 2
    assert "format 2" in ended.err


def test_a_smoke_run_is_stored_apart_and_approves_nothing(first, folder):
    result = run(folder / "table.yaml", out=folder / "store", smoke=True)
    (case,) = result.cases
    assert (result.verdict, result.exit_code, len(case.cells)) == ("INCONCLUSIVE", 3, 2)
    assert case.run_dir.is_relative_to(folder / "store" / "smoke")


def test_a_degenerate_target_halts_before_any_fit_and_may_be_declared(tmp_path):
    table = small_table().assign(label="yes")
    expect = [{"check": "degenerate_target", "verdict": "fail"}]
    result = audit(table, out=tmp_path, settings={"expect": expect}, **ARGUMENTS)
    (case,) = result.cases
    assert {cell.outcome for cell in case.cells} == {"halted"}
    assert findings(case, "degenerate_target")[0].verdict == case.verdict == "FAIL"
    assert (case.as_expected, result.exit_code, case.dossier.exists()) == (True, 0, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--target", "lable"], 'Did you mean "label"?'),
        (["--target", "label", "--backends", "lightgmb"], 'Did you mean "lightgbm"?'),
        (["--target", "label", "--seeds", "a"], "seeds[0]"),
        (["--target", "label", "--jobs", "0"], "jobs"),
        (["--target", "label", "--device", "cuda"], "no NVIDIA GPU"),
        (["--target", "label", "--seeds", ",".join(map(str, range(1000)))], "above the limit"),
        ([], "--target"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(folder, tmp_path, capsys, monkeypatch, arguments, message):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    ended = assay(capsys, "audit", folder / "table.csv", "--out", tmp_path / "store", "--json", *arguments)
    assert (ended.code, ended.out) == (2, "")
    assert message in ended.err
    assert not (tmp_path / "store").exists()


@pytest.mark.e2e
def test_a_script_without_a_main_guard_runs_once(folder, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from validation_assets import audit\n"
        "print('started')\n"
        f"table = {str(folder / 'table.csv')!r}\n"
        "print(audit(table, target='label', cv='holdout', backends='linear').verdict)\n"
    )
    ended = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert ended.stdout.split() == ["started", "PASS"]
