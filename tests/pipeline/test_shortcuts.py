"""Each shortcut that is taken for speed gives what the plain way gives."""

import ast
import queue
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata

from tests.support import small_table
from validation_assets import audit
from validation_assets.cli import deliver
from validation_assets.config import own_code
from validation_assets.config.bundled import PACKAGE
from validation_assets.pipeline import contrast
from validation_assets.records.evidence import Fold
from validation_assets.stats.pairing import Pairing
from validation_assets.stats.skill import _midranks
from validation_assets.store import tables
from validation_assets.workers.progress import Progress, announce


def test_the_search_for_imports_misses_none_that_a_parser_finds():
    for file in PACKAGE.rglob("*.py"):
        source, parsed = file.read_text("utf-8"), set()
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.ImportFrom):
                parsed |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
            elif isinstance(node, ast.Import):
                parsed |= {alias.name for alias in node.names}
        assert parsed <= set(own_code._imported_names(source)), file


@pytest.mark.parametrize("levels", [1, 2, 5, 10_000])
def test_midranks_are_scipys(levels):
    values = np.random.default_rng(0).integers(0, levels, 200).astype(float)
    np.testing.assert_array_equal(_midranks(values), rankdata(values))


@pytest.mark.parametrize("columns", [["when", "kind", "size"], []])
def test_rows_read_a_column_at_a_time_are_those_of_the_whole_table(tmp_path, monkeypatch, columns):
    monkeypatch.setattr(tables, "_VALUES_AT_ONCE", 1)
    table = pd.DataFrame(
        {
            "size": [1.5, np.nan, 3],
            "kind": pd.Categorical(["b", None, "a"]),
            "when": pd.date_range("2020", periods=3),
        }
    )
    tables.write_table(table, path := tmp_path / "table.parquet")
    selections = [np.array([2, 0]), np.array([1]), np.array([], int)]
    for found, rows in zip(tables.read_rows(path, columns, selections), selections, strict=True):
        expected = table[columns].take(rows).reset_index(drop=True)
        pd.testing.assert_frame_equal(found, expected, check_column_type=False)
    pd.testing.assert_frame_equal(tables.read_whole(path), table)


def test_key_columns_are_the_same_from_a_worker_and_when_it_fails(tmp_path, monkeypatch):
    def found(out):
        (case,) = audit(small_table(400), target="label", backends=["linear"], cv="3x1", out=out).cases
        return pd.read_parquet(case.run_dir / "evidence/key_columns.parquet")

    from_worker, job = found(tmp_path / "worker"), contrast.key_columns_job
    monkeypatch.setattr(contrast, "key_columns_job", lambda *given: replace(job(*given), work=divmod))
    pd.testing.assert_frame_equal(found(tmp_path / "here"), from_worker)
    assert from_worker["column"].notna().any()


def test_a_swap_loads_no_library_that_only_fits_need(tmp_path):
    chance = np.linspace(0.05, 0.95, 200)
    table = pd.DataFrame(
        {"id": range(200), "y": np.random.default_rng(0).binomial(1, chance), "prediction": chance}
    )
    table.to_csv(file := tmp_path / "predictions.csv", index=False)
    command = ["-m", "validation_assets", "swap", "--incumbent", file, "--candidate", file, "--out", tmp_path]
    ended = subprocess.run(
        [sys.executable, "-X", "importtime", *command], capture_output=True, text=True, check=False
    )
    loaded = {line.rpartition("|")[2].strip() for line in ended.stderr.splitlines()}
    assert ended.returncode == 0 and "pandas" in loaded
    assert not loaded & {"dagster", "lightgbm", "numba", "scipy.stats", "sklearn"}


def test_a_long_stage_is_named_again_where_there_is_no_terminal(monkeypatch):
    lines = queue.SimpleQueue()
    monkeypatch.setattr(deliver, "_SECONDS_TO_REPEAT", 0.01)
    monkeypatch.setattr(deliver, "_MOST_SILENT_SECONDS", 600)
    monkeypatch.setattr(deliver.typer, "echo", lambda line, err: lines.put(line))
    with deliver.progress_bar():
        announce(Progress("swap", "data"))
        assert lines.get(timeout=60).startswith("swap: data, after ")


@pytest.mark.parametrize("splits", [1, 3])
def test_a_rate_is_the_same_whether_or_not_its_rows_are_in_order(splits):
    def rate(rows):
        answers = {"old": np.zeros(900 // splits), "new": np.zeros(900 // splits)}
        folds = [Fold(str(at), 0, own, 600, answers) for at, own in enumerate(np.split(rows, splits))]
        return Pairing(np.zeros(900), folds, "old", "new", learners=True).rate(np.arange(900) < 90, "share")

    assert rate(np.arange(900)).model_dump() == pytest.approx(rate(np.arange(900)[::-1]).model_dump())
