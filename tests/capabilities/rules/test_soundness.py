"""Ways in which a rule could pass, or fail, without the evidence for it."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from tests.capabilities.rules.builders import UNIT, Steps, check, domain, table
from validation_assets.capabilities.rules.domain.formula import parse_formula

RATIO = UNIT | {"formula": "b / a"}
NO_SEARCH = {"pop_size": 1, "max_iters": 1}


def test_a_derived_variable_that_starts_undefined_may_become_a_number():
    frame = table(2).assign(a=[0, 0.5], b=[0, 0.1], r=[np.nan, 0.2])
    model = Steps(lambda x: -1.0 * x.r.notna(), r=[])
    checked = check(model, domain({"a": "nodec"}, r=RATIO), frame)
    assert checked.outcomes == ["violated", "proved"]
    assert "r from blank to 0" in checked.finding.message


def test_a_blank_that_may_be_filled_is_not_proved_as_if_it_stayed():
    frame = table(2).assign(a=0.1, b=[np.nan, 0.2], r=[np.nan, 0.2])
    model = Steps(lambda x: -1.0 * (x.r > 0.9), r=[0.9])
    filled = domain({"a": "inc"}, r=UNIT | {"formula": "1 if a > 0.9999999 else b"})
    assert check(model, filled, frame, **NO_SEARCH).outcomes[0] != "proved"
    stays = domain({"a": "inc"}, r=UNIT | {"formula": "(b * a) ** 2"})
    assert check(model, stays, frame, **NO_SEARCH).outcomes == ["proved", "proved"]


@pytest.mark.parametrize(("premise", "formula"), [({"a": "nodec"}, "a == b"), ({"n": "var"}, "n == 5")])
def test_a_row_from_which_only_itself_is_feasible_verifies_nothing(premise, formula):
    frame = table().assign(b=lambda x: x.a, n=[5] * 39 + [4])
    finding = check(lambda x: -x.a - x.n, domain(premise, constraints={"c": formula}), frame).finding
    assert (finding.verdict, finding.details["verifications"]) == ("INCONCLUSIVE", 0)
    assert "no feasible move" in finding.message


def test_a_pass_says_how_many_rows_it_left_out():
    finding = check(lambda x: x.a, domain({"a": "inc"}, b=UNIT | {"range": [0, 0.1]})).finding
    assert finding.verdict == "PASS"
    assert f"could not be verified: {(table().b > 0.1).sum()}." in finding.message


def test_a_generous_range_for_the_target_hides_no_violation():
    rules = domain({"a": "inc"}, y={"type": "FLOAT", "range": [-1e15, 1e15]})
    assert check(lambda x: -100 * x.a, rules).finding.value == 1


def test_the_rounding_of_a_32_bit_model_is_no_violation():
    def rounded(x, slope=0):
        a, b = (x[name].to_numpy(np.float32) for name in "ab")
        return (a + b) - a - np.float32(slope) * a

    assert check(rounded, domain({"a": "inc"})).finding.verdict == "PASS"
    assert check(lambda x: rounded(x, 1e-4), domain({"a": "inc"})).finding.verdict == "FAIL"
    assert check(lambda x: 5_000_001.0 - (x.a > 0.999), domain({"a": "inc"})).finding.verdict == "FAIL"


def test_a_comment_ends_with_its_line():
    assert parse_formula("a > 0  # it's needed\nand `#b` != '#'").names == {"a", "#b"}


def test_a_constraint_in_quotes_is_refused_as_it_would_always_hold():
    with pytest.raises(ValueError, match="reads no variable"):
        check(lambda x: x.a, domain({"a": "inc"}, constraints={"c": "'a < 0.5'"}))


@pytest.mark.parametrize("seed", range(4))
def test_outcomes_equal_brute_force_on_a_tree_with_blanks_and_categories(seed):
    random = np.random.default_rng(seed)
    frame = table(300, seed).astype({"kind": "category", "n": float})
    y = frame.n / 3 + (frame.kind == "red") * (frame.n < 3) + random.normal(0, 1, 300)
    frame = frame.assign(b=frame.b.mask(random.random(300) < 0.2), n=frame.n.mask(random.random(300) < 0.1))
    x = frame.assign(r=frame.n * frame.b)[["b", "n", "kind", "r"]]
    settings = {"verbose": -1, "num_threads": 1, "min_data_per_group": 5, "cat_smooth": 1}
    model = lightgbm.train(settings, lightgbm.Dataset(x, y), 3)
    rules = domain(
        {"n": "inc", "kind": "noeq(blue)"},
        constraints={"c": "not (kind == 'red' and n > 8)"},
        tolerance=0.05,
        r={"type": "FLOAT", "range": [0, 10], "formula": "n * b"},
    )
    x = x[~((x.kind == "red") & (x.n > 8))][:40]
    outcomes = check(model, rules, x.assign(a=frame.a, y=0.5).reset_index(drop=True), **NO_SEARCH).outcomes
    for start, before, outcome in zip(x.itertuples(), model.predict(x), outcomes, strict=True):
        moves = [(n, kind) for n in range(11) for kind in ("red", "green") if n > start.n]
        grid = [(start.b, n, kind, n * start.b) for n, kind in moves if kind != "red" or n <= 8]
        grid = pd.DataFrame(grid, columns=x.columns).astype(x.dtypes)
        if not len(grid):
            assert outcome == "cannot_move"
        else:
            assert outcome == ("violated" if model.predict(grid).min() < before - 0.05 else "proved")


def test_rules_written_for_other_classes_are_refused():
    rules = domain({"a": "inc"}, y={"type": "CAT", "values": ["no", "yes"]})
    with pytest.raises(ValueError, match="but the classes are"):
        check(lambda x: x.a, rules, table().assign(y=["bad", "good"] * 20), task="classification")


def test_a_pass_says_that_the_model_ignores_what_the_rule_moves():
    model = LinearRegression().fit(table()[["b"]], table().a)
    assert "The model does not read a." in check(model, domain({"a": "inc"})).finding.message


def test_a_percentage_is_not_taken_for_a_share():
    with pytest.raises(ValueError, match="is a share from 0 to 1"):
        check(lambda x: x.a, domain({"a": "inc"}), allow=5)
