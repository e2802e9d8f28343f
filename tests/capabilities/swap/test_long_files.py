"""A swap whose rows are on disk must say what one in memory does. Small limits stand in for long files."""

import errno
import io
import json
import mmap
import tempfile
import tracemalloc
from contextlib import contextmanager
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from validation_assets import InputError, compare
from validation_assets.capabilities.swap.checks import disagreement
from validation_assets.capabilities.swap.predictions import long_files
from validation_assets.records import limits, long_arrays
from validation_assets.stats.threads import METRICS_IN_BLOCKS
from validation_assets.store.run import REPORT

ROWS = 1500
_FIXED_BYTES = 15_000_000
"""For the rows that are drawn, searched or exported, whose number has a limit."""


@contextmanager
def beyond_memory(rows=150, block=128):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "ROWS", rows)
        patch.setattr(long_arrays, "BLOCK", block)
        yield


def sides(rows=ROWS):
    """The candidate is worse for one plan, and its rows are shuffled."""
    rng = np.random.default_rng(0)
    logit = 1.5 * rng.normal(size=rows) - 1
    shared = pd.DataFrame({"id": np.arange(rows) * 3 - 30, "y": (rng.random(rows) < expit(logit)) * 1})
    shared["plan"] = rng.choice(["pro", "free", " basic", None], rows, p=[0.6, 0.25, 0.1, 0.05])
    noise = 0.3, np.where(shared["plan"] == "free", 3, 0.3)
    old, new = (shared.assign(prediction=expit(logit + own * rng.normal(size=rows))) for own in noise)
    return old, new.sample(frac=1, random_state=0)


def saved(folder, *frames):
    for name, frame in zip(("old", "new"), frames, strict=True):
        frame.to_parquet(folder / f"{name}.parquet", index=False, row_group_size=len(frame) // 3)
    return folder / "old.parquet", folder / "new.parquet"


def assert_close(found, expected, where=""):
    if isinstance(expected, dict):
        assert list(found) == list(expected), where
        for key in expected:
            assert_close(found[key], expected[key], f"{where}.{key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), where
        for at, pair in enumerate(zip(found, expected, strict=True)):
            assert_close(*pair, f"{where}[{at}]")
    else:
        assert found == (pytest.approx(expected, 1e-9, 1e-12) if type(expected) is float else expected), where


def assert_same_runs(folder, frames, rows_in_memory=150, **settings):
    def run(store):
        (case,) = compare(*files, out=folder / store, **settings).cases
        report = json.loads((case.run_dir / REPORT).read_text())
        said = {key: report["result"][key] for key in ("verdict", "rows", "cells", "metrics", "findings")}
        assert case.complete
        return case.run_dir, said | {key: report[key] for key in ("facts", "exhibits", "exports")}

    def table(path):
        frame = pd.read_parquet(path)
        return frame.astype(object).where(frame.notna(), None)

    files = saved(folder, *frames)
    held, expected = run("held")
    with beyond_memory(rows_in_memory):
        streamed, found = run("streamed")
    assert_close(found, expected)
    for path in held.glob("evidence/*.parquet"):
        pd.testing.assert_frame_equal(table(streamed / "evidence" / path.name), table(path))
    for path in held.glob("exports/*"):
        assert (streamed / "exports" / path.name).read_text() == path.read_text()
    assert len({(folder / store / "attempts/ledger.json").read_text() for store in ("held", "streamed")}) == 1
    return found


@pytest.mark.parametrize("metric", METRICS_IN_BLOCKS)
def test_each_metric_decides_as_in_memory(tmp_path, metric):
    found = assert_same_runs(tmp_path, sides(), thresholds={"primary": metric, "slices": ["plan"]})
    assert any(each["check"] == "worst_slice" and each["low"] is not None for each in found["findings"])


@pytest.mark.parametrize(
    "answers",
    [
        lambda old, new: (old.round(1), new.round(1)),
        lambda old, new: (old, old),
        lambda old, new: (old, old**2),
        lambda old, new: (old, old * 0 + 0.3),
        lambda old, new: (old * 20 - 5, new.astype("float32") * 20 - 5),
    ],
    ids=["ties", "identical", "same ranks", "constant", "scores"],
)
def test_awkward_answers_are_judged_as_in_memory(tmp_path, monkeypatch, answers):
    monkeypatch.setattr(disagreement, "_MOST_EXPORTED", 40)
    old, new = sides()
    old["prediction"], new["prediction"] = answers(old["prediction"], new["prediction"])
    assert_same_runs(tmp_path, (old, new), thresholds={"primary": "auc"})


def test_columns_of_every_type_are_read_and_sliced_as_in_memory(tmp_path):
    rng, (old, new) = np.random.default_rng(1), sides()
    when = pd.Series(pd.Timestamp("2024") + pd.to_timedelta(rng.integers(0, 10**7, ROWS), "s"))
    columns = {
        "spend": np.where(rng.random(ROWS) < 0.1, np.nan, rng.lognormal(size=ROWS)),
        "age": pd.Series(rng.integers(18, 90, ROWS), dtype="Int64").mask(rng.random(ROWS) < 0.1),
        "level": rng.integers(0, 4, ROWS),
        "zip": rng.integers(100, 130, ROWS),
        "written": rng.choice(["1", "2.5", "n/a"], ROWS),
        "member": rng.random(ROWS) < 0.5,
        "asked": rng.choice([True, False, None], ROWS),
        "tier": pd.Categorical(rng.choice(["b", "a", None], ROWS)),
        "price": [Decimal(int(cents)) / 100 for cents in rng.integers(0, 99, ROWS)],
        "when": when,
        "local": when.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
        "day": when.dt.date,
    }
    old, new = (side.join(pd.DataFrame(columns)) for side in (old, new))
    old, new = old.assign(model="old", weight=old["level"]), new.assign(model="new", fold=new["level"] % 2)
    slices = ["spend", "age", "local", "asked"]
    found = assert_same_runs(tmp_path, (old, new), categorical=["zip"], thresholds={"slices": slices})
    assert found["facts"]["left_out"] == {"model": "it differs between the two tables"}


def test_own_names_thresholds_and_floors_are_heeded_as_in_memory(tmp_path):
    def own(side):
        named = side.assign(id="user " + side["id"].astype(str), y=side["y"].map({0: "stays", 1: "leaves"}))
        return named.rename(columns={"id": "key", "y": "label", "prediction": "risk"})

    settings = {
        "decision": {"threshold": {"incumbent": 0.3, "candidate": 0.2}},
        "require": {"recall": {"at_least": 0.5, "slices": ["plan"]}},
        "thresholds": {"calibration": "smooth_calibration"},
    }
    found = assert_same_runs(tmp_path, map(own, sides()), id="key", prediction="risk", **settings)
    assert found["facts"]["classes"] == ["stays", "leaves"]


@pytest.mark.parametrize("kinds", [("int64", "int32"), ("int64", str), ("uint64", "int64")])
def test_ids_of_two_types_join_as_they_are_written(tmp_path, kinds):
    start = 30 if "int32" in kinds else 2**62
    frames = (
        side.assign(id=(side["id"] + start).astype(kind)) for side, kind in zip(sides(), kinds, strict=True)
    )
    assert_same_runs(tmp_path, frames)


def of_three_classes(side):
    shares = {"p_0": 0.8 * (1 - side["prediction"]), "p_1": 0.8 * side["prediction"], "p_2": 0.2}
    return side.drop(columns="prediction").assign(y=side["y"].mask(side["id"] % 5 == 0, 2), **shares)


@pytest.mark.parametrize(
    ("changed", "settings"),
    [
        (lambda side: side.assign(group=side["id"] // 12), {"thresholds": {"primary": "f1"}}),
        (lambda side: side.assign(split=side["id"] % 4), {"thresholds": {"primary": "lift@0.2"}}),
        (lambda side: side.assign(w=side["id"] % 7), {"weight": "w", "thresholds": {"primary": "ks"}}),
        (lambda side: side.assign(y=side["y"] + side["id"] % 13 / 20), {}),
        (of_three_classes, {}),
    ],
    ids=["groups", "folds", "weights", "regression", "three classes"],
)
def test_in_memory_the_size_of_a_block_changes_nothing(tmp_path, changed, settings):
    assert_same_runs(tmp_path, map(changed, sides()), limits.ROWS, **settings)


def with_value(frame, name, value, at=700):
    return frame.assign(**{name: frame[name].mask(frame.index == at, value)})


@pytest.mark.parametrize(
    ("changed", "said"),
    [
        (lambda new: new.assign(id=new["id"].map("{:05}".format)), "1,500 ids are only in the incumbent's"),
        (lambda new: new.drop(index=10), "1 ids are only in the incumbent's table: 0."),
        (lambda new: with_value(new, "id", 0), "the candidate's table: These ids are repeated: 0."),
        (lambda new: with_value(new.astype({"id": str}), "id", " "), '"id" is missing'),
        (lambda new: with_value(new.astype({"id": "Int64"}), "id", None), '"id" is missing'),
        (
            lambda new: with_value(new, "y", 1 - new["y"]),
            '"y" differs between the two tables for 1 ids: 2070.',
        ),
        (lambda new: with_value(new, "y", None), '"y" is missing'),
        (lambda new: with_value(new, "prediction", np.inf), "not a finite number"),
        (lambda new: new.assign(prediction=new["prediction"] * 3), "needs probabilities from 0 to 1"),
    ],
)
def test_a_faulty_file_is_refused_as_in_memory(tmp_path, changed, said):
    old, new = sides()
    files = saved(tmp_path, old, changed(new))
    with pytest.raises(InputError) as in_memory:
        compare(*files)
    with beyond_memory(), pytest.raises(InputError) as on_disk:
        compare(*files)
    assert said in str(in_memory.value) and said in str(on_disk.value)


def test_ids_that_both_files_repeat_alike_are_refused(tmp_path):
    files = saved(tmp_path, *(side.assign(id=side["id"] // 6) for side in sides()))
    with (
        beyond_memory(),
        pytest.raises(InputError, match="These ids are repeated: -5, -4, -3, -2, -1 and 745"),
    ):
        compare(*files)


@pytest.mark.parametrize(
    ("columns", "settings", "said"),
    [
        ({"group": 1}, {}, "groups or folds"),
        ({"Split": "a"}, {}, "groups or folds"),
        ({}, {"group": "plan"}, "groups or folds"),
        ({"y": np.arange(ROWS)}, {}, "more than two values"),
        ({"p_0": 0.5, "p_1": 0.5}, {}, "Name it with --prediction"),
        ({"w": 1}, {"weight": "w"}, "for weights"),
        ({}, {"thresholds": {"primary": "lift@0.1"}}, 'with "lift@0.1"'),
        ({}, {"decision": {"costs": {"false_positive": 1, "false_negative": 2}}}, 'with "expected_cost"'),
        ({}, {"fairness": {"groups": ["plan"]}}, 'with "fairness"'),
    ],
)
def test_what_needs_memory_is_refused_before_the_join(tmp_path, monkeypatch, columns, settings, said):
    files = saved(tmp_path, *(side.assign(**columns) for side in sides()))
    monkeypatch.delattr(long_files, "matching_rows")
    with beyond_memory(), pytest.raises(InputError, match=said):
        compare(*files, **settings)


@pytest.mark.parametrize(
    ("changed", "said"),
    [
        (lambda side: with_value(side, "y", 2, at=ROWS - 1), "more than two values"),
        (lambda side: side.assign(prediction=side["prediction"].round()), "predictions that are labels"),
        (lambda side: side.assign(prediction=1 - side["prediction"]), "Say whose probability it is"),
        (lambda side: side.assign(note=side["id"].map("n{}".format)), "more than 100 different values"),
    ],
)
def test_what_only_the_rows_show_is_refused_too(tmp_path, monkeypatch, changed, said):
    monkeypatch.setattr(limits, "LONG_LEVELS", 100)
    files = saved(tmp_path, *map(changed, sides()))
    with beyond_memory(), pytest.raises(InputError, match=said):
        compare(*files)


def test_a_long_run_is_not_loaded_again(tmp_path):
    files = saved(tmp_path, *sides())
    with beyond_memory():
        (case,) = compare(*files, out=tmp_path / "store").cases
        with pytest.raises(InputError, match="has 1,500 rows, and a run is judged again only up to 150"):
            compare("incumbent", "candidate", run=case.run_dir)


def test_memory_holds_a_few_numbers_a_row(tmp_path):
    """It counts what NumPy allocates, which no other process can change."""

    def peak(rows):
        files = saved(tmp_path, *sides(rows))
        tracemalloc.start()
        try:
            with beyond_memory(rows=20_000, block=8192):
                compare(*files, thresholds={"primary": "auc"})
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(30_000)  # Imports would count too.
    assert peak(400_000) < 400_000 * 30 + _FIXED_BYTES


def test_a_long_array_lives_in_a_file_that_goes_with_it(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with beyond_memory():
        doubled = long_arrays.rowwise(lambda own: own * 2, np.arange(1000.0))
    np.testing.assert_array_equal(doubled, np.arange(1000.0) * 2)
    assert isinstance(doubled.base.obj, mmap.mmap) and not list(tmp_path.iterdir())


def test_a_full_disk_is_named(tmp_path, monkeypatch):
    class Full(io.BytesIO):
        raw = io.BytesIO()

        def write(self, _):
            raise OSError(errno.ENOSPC, "No space left on device")

    files = saved(tmp_path, *sides())
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda prefix: Full())
    with beyond_memory(), pytest.raises(InputError, match=r"No space left on device\. Name a folder"):
        compare(*files)
