from collections import namedtuple

import numpy as np
import pandas as pd
import pytest

from validation_assets.capabilities.gate.steps.inside.assay_gate_call import sides_of, where_defined
from validation_assets.capabilities.gate.steps.inside.assay_gate_leak import rearranged
from validation_assets.capabilities.gate.steps.inside.assay_gate_preprocessing import measure

IDS = [f"r{row}" for row in range(40)]
FRAME = pd.DataFrame(
    {"row_id": IDS, "patient": np.arange(40) // 4, "x": np.arange(40.0) % 7, "site": list("ab" * 20)},
    index=IDS,
)
TRAIN, TEST = FRAME.iloc[:28], FRAME.iloc[28:]
SETTINGS = {"arm": "leaky", "id": "row_id", "group": "patient", "pattern": None, "time": None}
SHAPES = {
    "index": lambda side: side.index,
    "list": lambda side: list(side.index),
    "set": lambda side: set(side.index),
    "array": lambda side: side.index.to_numpy(),
    "series": lambda side: side["row_id"],
    "frame": lambda side: side,
    "renumbered frame": lambda side: side.reset_index(drop=True),
    "frame without the group": lambda side: side[["x"]],
}


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_the_stand_in_leaks_and_keeps_the_shape(shape):
    real = namedtuple("Sides", "train test")(shape(TRAIN), shape(TEST))
    result = rearranged(real, FRAME, SETTINGS)
    train, test = sides_of(result, "row_id").values()
    assert (type(result), type(result.test), len(test)) == (type(real), type(real.test), 12)
    assert sorted(train + test) == sorted(IDS)
    assert set(FRAME.patient[train]) & set(FRAME.patient[test])


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_the_control_is_another_sound_split_of_the_same_sizes(shape):
    result = rearranged((shape(TRAIN), shape(TEST)), FRAME.drop(columns="x"), SETTINGS | {"arm": "control"})
    train, test = sides_of(result, "row_id").values()
    assert len(test) == 12 and set(test) != set(TEST.index) and sorted(train + test) == sorted(IDS)
    assert not set(FRAME.patient[train]) & set(FRAME.patient[test])


@pytest.mark.parametrize(
    ("arm", "rows_a_day", "expected"),
    [("group_only", 1, (True, False)), ("time_only", 1, (False, True)), ("group_only", 4, (True, True))],
)
def test_a_single_leak_keeps_the_other_rule_where_it_can(arm, rows_a_day, expected):
    days = pd.Timestamp("2024-01-20") + pd.to_timedelta(np.arange(40) // rows_a_day, unit="D")
    settings = SETTINGS | {"arm": arm, "time": "day", "date_format": "%d/%m/%Y"}
    sides = rearranged((TRAIN.index, TEST.index), FRAME.assign(day=days.strftime("%d/%m/%Y")), settings)
    train, test = (FRAME.assign(day=days).loc[side] for side in sides)
    assert (bool(set(train.patient) & set(test.patient)), train.day.max() > test.day.min()) == expected


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_a_leak_of_groups_alone_keeps_the_cutoff_where_rows_were_left_out(shape):
    frame = FRAME.assign(day=np.arange(40) % 4)
    real = shape(frame.query("patient < 7 and day < 2")), shape(frame.query("patient >= 7 and day >= 2"))
    settings = SETTINGS | {"arm": "group_only", "time": "day", "date_format": None}
    train, test = (frame.loc[ids] for ids in sides_of(rearranged(real, frame, settings), "row_id").values())
    assert set(train.patient) & set(test.patient) and (train.day.max(), test.day.min()) == (1, 2)


def test_a_wrapper_that_other_functions_share_is_not_taken_for_the_split():
    def wrapper(*arguments):
        return arguments

    assert where_defined(wrapper) is None and where_defined(sides_of)[1] == "sides_of"


def test_groups_of_one_row_cannot_leak():
    with pytest.raises(ValueError, match="no group has two rows"):
        rearranged((TRAIN.index, TEST.index), FRAME.assign(patient=range(40)), SETTINGS)


@pytest.mark.parametrize("result", [None, (IDS,), (IDS, IDS, IDS), (FRAME.x > 1, FRAME.x <= 1), ("a", "b")])
def test_what_is_no_pair_of_sides_is_refused(result):
    with pytest.raises(TypeError, match="should"):
        sides_of(result, "row_id")


def outcomes(fit):
    tried = measure(lambda train, test: (fit(train, pd.concat([train, test])), test), TRAIN, TEST, ["row_id"])
    return [outcome for _, outcome, _ in tried]


@pytest.mark.parametrize(
    "fit",
    [
        lambda train, seen: train.x - seen.x.mean(),
        lambda train, seen: train.x / seen.x.max(),
        lambda train, seen: (train.x - seen.x.min()).to_numpy() * 1e-15,
        lambda train, seen: pd.get_dummies(seen.site).loc[train.index],
        lambda train, seen: train.site.map(seen.groupby("site").x.mean()),
    ],
)
def test_preprocessing_is_caught_exactly_when_it_is_fitted_on_test_rows(fit):
    first, *changes = outcomes(fit)
    assert first == "same" and "changed" in changes
    assert set(outcomes(lambda train, _: fit(train, train))) == {"same"}
