import lightgbm
import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor

from tests.capabilities.rules.builders import UNIT, Steps, check, domain, table

RATIO = {"type": "FLOAT", "range": [0, 10], "formula": "b / (a + 0.1)"}
NO_SEARCH = {"pop_size": 1, "max_iters": 1}


def trained(library, monotone):
    frame = table(400).assign(r=lambda x: x.b / (x.a + 0.1))
    x, signs = frame[["a", "b", "n", "r"]], [monotone * sign for sign in (1, 0, 1, -1)]
    y = frame.a + frame.n / 10 - frame.r / 5 + np.random.default_rng(1).normal(0, 0.5, len(frame))
    if library == "histgb":
        return HistGradientBoostingRegressor(max_iter=15, monotonic_cst=signs).fit(x, y), frame[:30]
    settings = {"monotone_constraints": signs, "verbose": -1, "num_threads": 1}
    return lightgbm.train(settings, lightgbm.Dataset(x, y), 15), frame[:30]


@pytest.mark.parametrize("library", ["lightgbm", "histgb"])
def test_a_monotone_model_is_proved_and_its_unconstrained_twin_is_caught(library):
    rules = domain({"a": "inc", "n": "nodec"}, constraints={"c": "a + n < 10.5"}, r=RATIO)
    model, frame = trained(library, True)
    finding = check(model, rules, frame).finding
    assert (finding.verdict, finding.details["status"], finding.details["violations"]) == (
        "PASS",
        "proved",
        0,
    )

    model, frame = trained(library, False)
    found = check(model, rules, frame).tables["rule_counterexamples"]
    start = pd.DataFrame({name: found[f"before.{name}"] for name in "abnr"})
    moved = start.assign(**{name: found[f"after.{name}"] for name in "anr"})
    assert len(found)
    assert (model.predict(moved) == found["answer_after"]).all()
    assert (model.predict(moved) < model.predict(start)).all()


def test_a_cell_one_float_wide_is_found():
    edge = np.nextafter(0.6, 1)
    model = Steps(lambda x: -1.0 * (x.a == edge), a=[0.6, edge])
    assert check(model, domain({"a": "inc"}), table(2).assign(a=[0.1, 0.7]), **NO_SEARCH).outcomes == [
        "violated",
        "proved",
    ]


def test_a_threshold_belongs_to_the_cell_below_it():
    rules = domain({"a": "var"}, a=UNIT | {"variation_limits": [0, 0.25]})
    frame = table(2).assign(a=[0.25, 0.75])
    falls, rises = (Steps(lambda x, sign=sign: sign * (x.a > 0.5), a=[0.5]) for sign in (-1.0, 1.0))
    assert check(falls, rules, frame, **NO_SEARCH).outcomes == ["proved", "proved"]
    assert check(rises, rules, frame, **NO_SEARCH).outcomes == ["proved", "violated"]


def test_a_cell_without_a_whole_number_is_not_part_of_the_region():
    model = Steps(lambda x: -1.0 * ((x.n > 4.2) & (x.n <= 4.8)), n=[4.2, 4.8])
    assert check(model, domain({"n": "var"}), **NO_SEARCH).details["status"] == "proved"


def test_insignificant_moves_are_part_of_the_region():
    model, frame = Steps(lambda x: -1.0 * (x.b > 0.5), b=[0.5]), table(2).assign(b=[0.495, 0.4])
    rules = domain({"a": "inc"}, b=UNIT | {"insignificant_variation": 0.01})
    assert check(model, rules, frame, **NO_SEARCH).outcomes == ["violated", "proved"]


def test_a_violating_cell_counts_only_where_it_is_feasible():
    model, frame = Steps(lambda x: -1.0 * (x.a > 0.5), a=[0.5]), table(2).assign(a=0.1, b=[0.4, 0.5000001])
    outcomes = check(model, domain({"a": "inc"}, constraints={"c": "a <= b"}), frame, **NO_SEARCH).outcomes
    assert outcomes == ["proved", "unproved"]


def test_beyond_the_allowance_a_rule_passes_unproved():
    finding = check(Steps(lambda x: 1.0 * (x.a > 0.5), a=[0.5]), domain({"a": "inc"}), proof_cells=0).finding
    assert (finding.verdict, finding.details["status"]) == ("PASS", "unproved")
    assert "none found in 4,000 evaluations" in finding.message


@pytest.mark.parametrize("formula", ["a * n / 10", "abs(a - b)", "a if n > 4 else 1 - a", "(a - 0.5) ** 2"])
def test_no_proof_is_refuted_by_brute_force(formula):
    random, outcomes = np.random.default_rng(len(formula)), set()
    for _ in range(4):
        cuts = {"a": np.sort(random.random(3)), "n": np.array([2, 6.5]), "r": np.sort(random.random(3) / 2)}
        heights = -1.0 * (random.random((4, 3, 4)) < 0.1)
        model = Steps(
            lambda x, c=cuts, h=heights: h[tuple(np.searchsorted(c[k], x[k]) for k in "anr")], **cuts
        )
        derive = np.vectorize(eval(f"lambda a, b, n: {formula}"), otypes=[float])
        frame = (
            table(12, seed=random.integers(99))
            .query("a + n / 10 < b + 1")
            .assign(r=lambda x, f=derive: f(x.a, x.b, x.n))
        )
        rules = domain(
            {"a": "inc", "n": "noinc"}, constraints={"c": "a + n / 10 < b + 1"}, r=UNIT | {"formula": formula}
        )
        found = check(model, rules, frame, **NO_SEARCH).outcomes
        outcomes.update(found)
        for start, before, outcome in zip(frame.itertuples(), model.predict(frame), found, strict=True):
            a, n = (
                grid.ravel() for grid in np.meshgrid(np.linspace(start.a + 1e-6, 1, 300), range(start.n + 1))
            )
            grid = pd.DataFrame({"a": a, "n": n, "r": derive(a, start.b, n)})[a + n / 10 < start.b + 1]
            assert outcome != "proved" or (model.predict(grid) >= before).all()
    assert {"proved", "violated"} <= outcomes
