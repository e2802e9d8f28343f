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
from validation_assets.stats.metrics import METRICS
from validation_assets.stats.threads import METRICS_IN_BLOCKS
from validation_assets.store.run import REPORT

ROWS = 1500
_PARAMETERS = {"lift": "@0.2", "capped_rmse": "@5", "tweedie_deviance": "@1.5", "pinball": "@0.9"}
_MATRIX = {"0": {"1": 1, "2": 1}, "1": {"0": 2, "2": 1}, "2": {"0": 5, "1": 4}}
_FIXED_BYTES = 15_000_000
"""For the rows that are drawn, searched or exported, whose number has a limit."""


@contextmanager
def beyond_memory(rows=150, block=128):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "ROWS", rows)
        patch.setattr(long_arrays, "BLOCK", block)
        patch.setattr(long_arrays, "_BYTES_RESIDENT", 32 * block)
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


def evenly(side, salt=0):
    """A number from 0 to 1 for each id."""
    return (side["id"] + salt) * 2654435761 % 1000003 / 1000003


def of_three_classes(side):
    third = 0.1 + 0.2 * side["prediction"] ** 2
    shares = {
        "p_2": third,
        "p_0": (1 - third) * (1 - side["prediction"]),
        "p_1": (1 - third) * side["prediction"],
    }
    return side.drop(columns="prediction").assign(y=side["y"].mask(side["id"] % 5 == 0, 2), **shares)


def of_amounts(side):
    """With a long tail."""
    y = np.exp(side["y"] + (evenly(side) + 1e-3) ** -0.2)
    return side.assign(y=y, prediction=np.exp(side["prediction"] + 1.2))


def in_groups(side):
    return side.assign(group=(evenly(side, 1) ** 2 * 200).astype(int))


def sorted_by_score(side):
    """Its first rows, of both classes, score exactly 0."""
    score = side["prediction"].mask(side["prediction"] < 0.2, 0)
    return side.drop(columns="prediction").assign(score=score).sort_values("score")


def with_weights(side):
    return side.assign(w=side["id"] % 7)


@pytest.mark.parametrize("kind", ["plain", "weighted groups"])
@pytest.mark.parametrize("name", METRICS_IN_BLOCKS)
def test_each_metric_decides_as_in_memory(tmp_path, name, kind):
    metric = METRICS[name + _PARAMETERS.get(name, "")]
    frames = sides() if metric.on_classes else map(of_amounts, sides())
    settings = {"thresholds": {"primary": metric.name, "slices": ["plan"]}}
    if name == "expected_cost":
        settings["decision"] = {
            "costs": {"false_positive": 1, "false_negative": 3 if kind == "plain" else "w"}
        }
    if kind != "plain":
        frames, settings["weight"] = (with_weights(in_groups(side)) for side in frames), "w"
    found = assert_same_runs(tmp_path, frames, **settings)
    assert any(each["check"] == "worst_slice" and each["low"] is not None for each in found["findings"])


@pytest.mark.parametrize(
    ("changed", "settings"),
    [
        (in_groups, {"thresholds": {"primary": "f1"}}),
        (lambda side: side.assign(unit=" u" + (side["id"] % 70).astype(str)), {"group": "unit"}),
        (
            lambda side: side if side.index[0] == 0 else in_groups(side),
            {"thresholds": {"primary": "accuracy"}},
        ),
        (with_weights, {"weight": "w", "thresholds": {"primary": "auc"}}),
        (lambda side: with_weights(of_amounts(side)), {"weight": "w"}),
        (of_three_classes, {}),
        (of_three_classes, {"thresholds": {"primary": "f1"}, "decision": {"costs": {"matrix": _MATRIX}}}),
        (
            lambda side: with_weights(of_three_classes(side)),
            {"weight": "w", "thresholds": {"primary": "auc"}},
        ),
        (lambda side: of_three_classes(side).assign(y=side["y"]), {}),
        (lambda side: side.assign(p0=1 - side["prediction"]).rename(columns={"prediction": "p1"}), {}),
        (lambda side: side.rename(columns={"prediction": "proba"}).assign(y=side["y"] == 1), {}),
        (lambda side: side.assign(y=side["y"] + side["id"] % 2 * 2), {"task": "regression"}),
        (lambda side: side.assign(unit=side["id"] % 700, group=side["id"] % 40), {"group": "unit"}),
        (lambda side: side.assign(key=side["id"], id=side["id"] % 40), {"id": "key"}),
        (sorted_by_score, {}),
    ],
    ids=[
        *("groups", "named groups", "groups in one file", "weights", "weighted amounts", "three classes"),
        *("a cost matrix", "weighted classes", "a class without rows", "H2O's names", "a score", "grades"),
        *("another column named group", "another column named id", "sorted by score"),
    ],
)
def test_each_design_is_judged_as_in_memory(tmp_path, changed, settings):
    assert_same_runs(tmp_path, map(changed, sides()), **settings)


@pytest.mark.parametrize(
    ("skew", "target", "said"),
    [
        (np.asarray, lambda true, luck: np.where(luck < 0.03, -9999, true), "lie far from all others"),
        (
            np.asarray,
            lambda true, luck: np.where(luck < 0.2, -1, true.round(1)),
            "most of both models' error",
        ),
        (np.exp, lambda true, luck: true * (luck + 0.5), "extreme rows"),
    ],
    ids=["wild", "coded", "long tail"],
)
def test_doubtful_targets_are_found_as_in_memory(tmp_path, skew, target, said):
    rng = np.random.default_rng(0)
    true = rng.normal(5, 1, ROWS)
    shared = pd.DataFrame({"id": range(ROWS), "y": target(skew(true), rng.random(ROWS))})
    frames = (shared.assign(prediction=skew(rng.normal(true, noise))) for noise in (0.1, 0.15))
    assert said in json.dumps(assert_same_runs(tmp_path, frames)["findings"])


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


def test_decimals_are_numbers_however_many_values_they_have(tmp_path, monkeypatch):
    def as_money(side):
        exact = {name: side[name].map(lambda value: Decimal(f"{value:.7f}")) for name in ("y", "prediction")}
        return side.assign(**exact, w=exact["y"])

    monkeypatch.setattr(limits, "LONG_LEVELS", 100)
    assert_same_runs(tmp_path, (as_money(of_amounts(side)) for side in sides()), weight="w")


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


@pytest.mark.parametrize(
    ("changed", "said"),
    [
        (lambda side: with_value(in_groups(side), "group", side.index[0]), 'The group "group" differs'),
        (
            lambda side: with_value(in_groups(side), "group", None).astype({"group": "Int64"}),
            '"group" is missing',
        ),
        (lambda side: with_value(of_three_classes(side), "p_2", 0.9), "sum to 1 in rows 701"),
        (lambda side: with_value(of_three_classes(side), "y", 3), 'there is no "p_<label>" column'),
        (lambda side: with_value(with_weights(side), "w", -1), "negative in 1 of 1,500 rows (701)"),
        (
            lambda side: with_value(side.assign(y=side["y"].map({0: "no", 1: "yes"})), "y", "Yes").assign(
                p_no=0.5, p_yes=0.5, p_Yes=0.0
            ),
            '"Yes" (1, first in row 701)',
        ),
    ],
)
def test_a_faulty_design_is_refused_as_in_memory(tmp_path, changed, said):
    old, new = map(changed, sides())
    files, settings = saved(tmp_path, old, new), {"weight": "w"} if "w" in old else {}
    with pytest.raises(InputError) as in_memory:
        compare(*files, **settings)
    with beyond_memory(), pytest.raises(InputError) as on_disk:
        compare(*files, **settings)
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
        ({"split": "a"}, {}, "with folds"),
        ({"Group": "a"}, {}, 'Rename "Group"'),
        ({"y": np.arange(ROWS), "lower": 0, "upper": 1}, {}, "prediction intervals"),
        ({"p_0": 0.5, "p_1": 0.5, "prediction": 1}, {}, "predicted labels beside probabilities"),
        ({"prediction": "1"}, {}, "predictions that are labels"),
        ({}, {"thresholds": {"primary": "recall_at_precision@0.5"}}, 'with "recall_at_precision@0.5"'),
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
        (lambda side: with_value(side, "y", 2, at=ROWS - 1), "looks like probabilities"),
        (in_groups, "200 groups in old.parquet is above the limit of 100"),
        (lambda side: side.assign(prediction=side["prediction"].round()), "predictions that are labels"),
        (lambda side: side.assign(prediction=1 - side["prediction"]), "Say whose probability it is"),
        (lambda side: side.assign(note=side["id"].map("n{}".format)), "more than 100 different values"),
    ],
)
def test_what_only_the_rows_show_is_refused_too(tmp_path, monkeypatch, changed, said):
    monkeypatch.setattr(limits, "LONG_LEVELS", 100)
    monkeypatch.setattr(limits, "LONG_GROUPS", 100)
    files = saved(tmp_path, *map(changed, sides()))
    with beyond_memory(), pytest.raises(InputError, match=said):
        compare(*files)


def test_a_long_run_is_not_loaded_again(tmp_path):
    files = saved(tmp_path, *sides())
    with beyond_memory():
        (case,) = compare(*files, out=tmp_path / "store").cases
        with pytest.raises(InputError, match="has 1,500 rows, and a run is judged again only up to 150"):
            compare("incumbent", "candidate", run=case.run_dir)


@pytest.mark.parametrize(
    ("changed", "settings"),
    [
        (lambda side: side, {"thresholds": {"primary": "auc"}}),
        (lambda side: in_groups(of_amounts(side)), {}),
        (lambda side: with_weights(of_three_classes(side)), {"weight": "w"}),
    ],
    ids=["two classes", "amounts in groups", "weighted classes"],
)
def test_memory_holds_a_few_numbers_a_row(tmp_path, changed, settings):
    """It counts what NumPy allocates, which no other process can change."""

    def peak(rows):
        files = saved(tmp_path, *map(changed, sides(rows)))
        tracemalloc.start()
        try:
            with beyond_memory(rows=20_000, block=8192):
                compare(*files, **settings)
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
    assert isinstance(doubled.base.base.obj, mmap.mmap) and not list(tmp_path.iterdir())


@pytest.mark.parametrize("rows", [[], [7, 5], [1499, 0, 700, 0, 171, 170], range(1499, 0, -3)])
@pytest.mark.parametrize("shape", [(ROWS,), (ROWS, 3)])
def test_rows_far_apart_are_read_in_the_order_asked(rows, shape):
    values, rows = np.random.default_rng(0).random(shape), np.array(rows, np.int32)
    with beyond_memory():
        found = long_arrays.picked(long_arrays.stored(values), rows)
    np.testing.assert_array_equal(found, values[rows], strict=True)


def test_a_full_disk_is_named(tmp_path, monkeypatch):
    class Full(io.BytesIO):
        raw = io.BytesIO()

        def write(self, _):
            raise OSError(errno.ENOSPC, "No space left on device")

    files = saved(tmp_path, *sides())
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda prefix: Full())
    with beyond_memory(), pytest.raises(InputError, match=r"No space left on device\. Name a folder"):
        compare(*files)
