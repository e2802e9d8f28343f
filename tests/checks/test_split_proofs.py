import numpy as np
import pandas as pd
import pytest

from validation_assets.checks.base import CHECKS
from validation_assets.data.split import Split
from validation_assets.records.dataset import Dataset, Facts, splits_table
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Contrast

PROOFS = ("valid_partition", "group_overlap", "trained_on_future")
PAIRS = list("aabbcc")


def evidence(*splits, by="given", **columns):
    count = len(next(iter(columns.values()), PAIRS))
    rows = pd.DataFrame({"id": [f"r{row}" for row in range(count)], "y": 0.0, **columns})
    facts = Facts(target="y", task="regression", **{role: f"the_{role}" for role in columns})
    sides = {f"s{n}": tuple(np.array(side, int) for side in pair) for n, pair in enumerate(splits)}
    return Evidence(facts, {"rows": rows, "examples": rows, "splits": splits_table(sides)}, split_by=by)


def found(check, given, **settings):
    (finding,) = CHECKS.parse({"check": check, **settings}).evaluate(given)
    return finding


def test_a_sound_split_passes_all_three():
    given = evidence(([0, 1, 2, 3], [4, 5]), group=PAIRS, time=range(6))
    assert [(found(name, given).verdict, found(name, given).value) for name in PROOFS] == [("PASS", 0)] * 3


@pytest.mark.parametrize(
    ("splits", "kind"),
    [
        ([([0, 1, 2, 3, 4, 5], [])], "empty_side"),
        ([([0, 1, 2, 3], [4, 5]), ([], [])], "empty_side"),
        ([([0, 1, 2, 3], [4, 5, -1])], "unknown_ids"),
        ([([0, 1, 2, 3], [4, 5, 6])], "unknown_ids"),
        ([([0, 1, 2, 3, 3], [4, 5])], "repeated_ids"),
        ([([0, 1, 2, 3, 4], [4, 5])], "repeated_ids"),
        ([([0, 2, 3], [4, 5])], "lost_ids"),
        ([([0, 1, 2, 3], [4])], "lost_ids"),
    ],
)
def test_an_invalid_partition_fails_and_leaves_the_rest_unknown(splits, kind):
    given = evidence(*splits, group=PAIRS, time=range(6))
    assert found("valid_partition", given).verdict == "FAIL"
    assert found("valid_partition", given).details["kinds"] == [kind]
    for name in PROOFS[1:]:
        assert (found(name, given).verdict, found(name, given).value) == ("INCONCLUSIVE", None)


def test_without_any_split_nothing_is_known():
    given = evidence(group=PAIRS, time=range(6))
    assert {(found(name, given).verdict, found(name, given).value) for name in PROOFS} == {
        ("INCONCLUSIVE", None)
    }


def test_a_blank_group_is_invalid():
    given = evidence(([0, 1, 2, 3], [4, 5]), group=[*"aabbc", None])
    assert "the_group is blank in 1 row (r5)" in found("valid_partition", given).message
    assert found("group_overlap", given).value is None


def test_overlap_counts_the_groups_of_the_worst_split_and_asks_for_its_cost():
    finding = found("group_overlap", evidence(([0, 1, 2], [3, 4, 5]), ([0, 2, 4, 5], [1, 3]), group=PAIRS))
    assert (finding.verdict, finding.value, finding.details["examples"]) == ("FAIL", 2, ["a", "b"])
    assert finding.contrast == Contrast(group="the_group")


@pytest.mark.parametrize("by", ["time", "given"])
def test_entities_recur_in_a_panel_unless_unseen_ones_are_asked_for(by):
    panel = evidence(([0, 1, 2], [3, 4, 5]), by=by, group=list("abcabc"), time=[1, 1, 1, 2, 2, 2])
    assert (found("group_overlap", panel).verdict, found("group_overlap", panel).value) == ("PASS", 3)
    unseen = found("group_overlap", panel, unseen=True)
    assert (unseen.verdict, unseen.contrast) == ("FAIL", None)


@pytest.mark.parametrize("time", [[1] * 6, [1, 2, 3, 1, 2, 3]])
def test_a_time_column_excuses_no_overlap_unless_the_split_follows_it(time):
    given = evidence(([0, 1, 2], [3, 4, 5]), group=list("abcabc"), time=time)
    assert found("group_overlap", given).verdict == "FAIL"


def test_training_on_the_future_fails():
    given = evidence(([0, 3, 4, 5], [1, 2]), time=pd.date_range("2024-01-01", periods=6))
    finding = found("trained_on_future", given)
    assert (finding.verdict, finding.value, finding.details["examples"]) == ("FAIL", 3, ["r3", "r4", "r5"])


def test_rows_left_out_by_design_are_not_lost():
    ours = evidence(by="time", time=np.arange(200) // 3)
    dataset = Dataset(ours.facts, ours.examples, ours.rows)
    ours.tables["splits"] = Split(by="time", cv="3x1", purge_gap=7).assign(dataset)
    theirs = evidence(([0, 1], [4, 5]), time=range(6))
    for given in (ours, theirs):
        assert found("valid_partition", given).verdict == found("trained_on_future", given).verdict == "PASS"


def test_new_groups_at_later_times_may_leave_out_the_rows_that_fit_neither_side():
    keys = {"group": list("aaabbb"), "time": [1, 2, 3, 1, 2, 3]}
    sound = evidence(([0, 1], [5]), **keys)
    assert [found(name, sound).verdict for name in PROOFS] == ["PASS"] * 3
    for sides in (([1], [5]), ([0, 1, 3, 4], [5])):
        assert found("valid_partition", evidence(sides, **keys)).details["kinds"] == ["lost_ids"]


def test_a_time_that_never_changes_shows_no_order():
    assert found("trained_on_future", evidence(([0, 1, 2], [3, 4, 5]), time=[2020] * 6)).is_open


def test_without_a_split_or_a_declaration_nothing_is_claimed():
    unsplit = evidence(([], range(6)), by="none", group=PAIRS, time=range(6))
    assert {found(name, unsplit).verdict for name in PROOFS} == {"NOT_APPLICABLE"}
    plain = evidence(([0, 1, 2], [3, 4, 5]))
    assert {(found(name, plain).verdict, found(name, plain).required) for name in PROOFS[1:]} == {
        ("NOT_CHECKED", False)
    }
