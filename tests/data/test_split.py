"""Properties that hold for any table, and the settings that are refused."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.data.tables import dataset_of
from validation_assets.data.sample import smoke_sample
from validation_assets.data.split import Split
from validation_assets.data.table import TableFile
from validation_assets.records.dataset import partitions_of, splits_table
from validation_assets.records.errors import InputError

SCHEMES = st.sampled_from(["2x1", "3x2", "5x1", "holdout"])
SEEDS = st.integers(0, 10**6)


def table(seed, rows=None, **roles):
    """Unequal classes, and units of very unequal size that double as tied times."""
    rng = np.random.default_rng(seed)
    rows = rows or rng.integers(12, 300)
    units = rng.integers(6, rows // 2 + 1)
    frame = pd.DataFrame(
        {
            "x": rng.normal(size=rows),
            "unit": rng.choice(units, rows, p=rng.dirichlet(np.ones(units))),
            "churn": rng.choice(list("abc"), rows, p=rng.dirichlet([1, 1, 1])),
        }
    )
    return dataset_of(frame, **roles)


def source(**roles):
    return TableFile(file="unread.csv", target="churn", **roles)


def sides(dataset, roles, **settings):
    split = Split(**settings).resolved(source(**roles))
    partitions = partitions_of(split.assign(dataset))
    assert tuple(partitions) == split.names(source(**roles))
    assert split.resolved(source(**roles)) == split
    return list(partitions.values())


@given(SEEDS, SCHEMES, st.sampled_from([{}, {"group": "unit"}]))
def test_folds_divide_all_rows_and_test_each_once_a_repeat(seed, cv, roles):
    dataset = table(seed, **roles)
    assume(not roles or dataset.rows["group"].nunique() >= 5)
    folds = sides(dataset, roles, cv=cv, seed=seed)
    for train, test in folds:
        assert len(train) and len(test)
        assert sorted([*train, *test]) == list(range(len(dataset.rows)))
        if roles:
            assert not set(dataset.rows["group"][train]) & set(dataset.rows["group"][test])
    if cv != "holdout":
        assert set(np.bincount(np.concatenate([test for _, test in folds]))) == {int(cv[-1])}


@given(SEEDS, SCHEMES)
def test_each_class_is_spread_to_within_a_row(seed, cv):
    y = (dataset := table(seed)).rows["y"]
    share = 0.2 if cv == "holdout" else 1 / int(cv[0])
    for _, test in sides(dataset, {}, cv=cv):
        assert (y[test].value_counts() - share * y.value_counts()).abs().max() <= 1


@given(SEEDS, st.sampled_from(["2x1", "4x1", "holdout"]), st.integers(0, 3))
def test_a_time_split_trains_strictly_on_the_past_beyond_the_gap(seed, cv, gap):
    time = (dataset := table(seed, time="unit")).rows["time"]
    assume(time.nunique() >= 5)
    try:
        folds = sides(dataset, {"time": "unit"}, cv=cv, purge_gap=gap)
    except InputError:
        assert gap
        return
    for train, test in folds:
        last, first = time[train].max(), time[test].min()
        assert last < first
        assert time.between(last, first, inclusive="neither").sum() >= gap
        assert (time <= last).sum() == len(train)
    assert time[folds[-1][1]].max() == time.max()


def test_grouped_folds_spread_a_rare_class_and_come_out_even():
    unit = np.repeat(np.arange(60), 5)
    dataset = dataset_of(pd.DataFrame({"x": 0.5, "unit": unit, "churn": unit < 3}), group="unit")
    for _, test in sides(dataset, {"group": "unit"}):
        assert (len(test), (unit[test] < 3).sum()) == (100, 5)
    assert len(sides(dataset, {"group": "unit"}, test_size=0.25)[0][1]) == 75


def test_only_the_splits_own_seed_moves_rows():
    first, again, other = (Split(by="random", seed=seed).assign(table(1)) for seed in (0, 0, 1))
    assert first.equals(again) and not first.equals(other)
    folds = partitions_of(first)
    assert set(folds["r0f0"][1]) != set(folds["r1f0"][1])


def test_what_checks_report_does_not_stop_the_split():
    frame = pd.DataFrame({"x": np.arange(9) / 2, "unit": ["a", "b", None] * 3, "churn": "no"})
    assert len(sides(dataset_of(frame, group="unit"), {"group": "unit"})) == 6


def test_too_little_data_is_refused():
    frame = pd.DataFrame({"x": np.arange(6) / 2, "unit": [1, 2] * 3, "churn": [0, 1] * 3})
    for roles, settings, message in (
        ({"group": "unit"}, {}, 'at least 3 groups in "unit", but the data has 2'),
        ({"time": "unit"}, {}, "at least 4 different values"),
        ({"time": "unit"}, {"cv": "holdout", "purge_gap": 3}, "purge_gap 3 leaves one side"),
        ({}, {"cv": "10x1"}, "at least 10 rows"),
    ):
        with pytest.raises(InputError, match=message):
            sides(dataset_of(frame, **roles), roles, **settings)


@pytest.mark.parametrize(
    ("roles", "by", "names"),
    [
        ({}, "random", 6),
        ({"group": "g"}, "group", 6),
        ({"group": "g", "time": "t"}, "time", 3),
        ({"time": "t", "test_file": "test.csv"}, "given", 1),
    ],
)
def test_the_default_follows_what_is_declared(roles, by, names):
    assert Split().resolved(source(**roles)).by == by
    assert len(Split().names(source(**roles))) == names


@pytest.mark.parametrize(
    ("roles", "settings"),
    [
        ({}, {"by": "group"}),
        ({}, {"by": "given"}),
        ({}, {"cv": "1x3"}),
        ({}, {"purge_gap": 2}),
        ({}, {"cv": "3x1", "test_size": 0.3}),
        ({}, {"by": "none", "cv": "3x1"}),
        ({"time": "t"}, {"cv": "3x2"}),
        ({"time": "t"}, {"seed": 1}),
        ({"test_file": "test.csv"}, {"by": "random"}),
    ],
)
def test_settings_that_contradict_or_do_nothing_are_refused(roles, settings):
    with pytest.raises(ValueError):
        Split(**settings).resolved(source(**roles))


@given(SEEDS, st.sampled_from([{}, {"group": "unit"}]))
def test_a_smoke_sample_is_bounded_and_keeps_classes_and_given_sides(seed, roles):
    dataset = table(seed, rows=500, **roles)
    own = splits_table({"holdout": (np.arange(497), np.arange(497, 500))})
    sample = smoke_sample(replace(dataset, tables={"splits": own}), 100)
    assert 50 <= len(sample.rows) == len(sample.examples) <= 100
    assert set(sample.rows["y"]) == set(dataset.rows["y"])
    _, test = partitions_of(sample.tables["splits"])["holdout"]
    assert sample.rows["id"][test].tolist() == ["498", "499", "500"]


def test_a_smoke_sample_keeps_small_groups_whole():
    unit = np.arange(3000) // 3
    dataset = dataset_of(pd.DataFrame({"x": 0.5, "unit": unit, "churn": unit % 2}), group="unit")
    assert set(smoke_sample(dataset, 200).rows["group"].value_counts()) == {3}
