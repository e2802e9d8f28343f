import numpy as np
import pandas as pd
import pytest

from tests.capabilities.rules.builders import UNIT, check, domain, table

SEARCHERS = ["adaptive", "PSO", "GA", "RS"]
LIMITED = UNIT | {"variation_limits": [0.1, 0.3], "insignificant_variation": 0.05}


def points_tried(rules, frame, **settings):
    seen = []
    check(lambda x: (seen.append(x), np.zeros(len(x)))[1], rules, frame, **settings)
    return pd.concat(seen[1:])


def pit(x):
    return x.a + x.b - 3 * ((abs(x.a - 0.7) < 0.01) & (abs(x.b - 0.7) < 0.01))


@pytest.mark.parametrize(
    ("op", "ends"),
    [
        ("inc", (0.6, 0.8)),
        ("dec", (0.2, 0.4)),
        ("nodec", (0.45, 0.8)),
        ("noinc", (0.2, 0.55)),
        ("var", (0.2, 0.8)),
        ("cst", (0.45, 0.55)),
    ],
)
def test_each_premise_searches_its_own_stretch(op, ends):
    rules = domain({"a": op}, a=LIMITED, b=LIMITED)
    tried = points_tried(rules, table(3).assign(a=0.5, b=0.02, n=4))
    assert (tried.a.min(), tried.a.max()) == pytest.approx(ends)
    assert (tried.b.min(), tried.b.max()) == pytest.approx((0, 0.07))
    assert set(tried.n) == {4}


@pytest.mark.parametrize("searcher", SEARCHERS)
def test_an_excluded_value_is_never_drawn(searcher):
    rules = domain({"kind": "noeq(red)", "n": "noin(0; 10)", "a": "noeq(1)"})
    tried = points_tried(rules, table(), searcher=searcher)
    assert (set(tried.kind), set(tried.n)) == ({"green", "blue"}, set(range(1, 10)))
    assert tried.a.max() < 1


@pytest.mark.parametrize("searcher", SEARCHERS)
def test_a_model_that_is_always_wrong_shows_as_always_wrong(searcher):
    details = check(
        lambda x: -x.a, domain({"a": "inc"}, a=LIMITED), table().query("a < 0.9"), searcher=searcher
    ).details
    assert (details["consistency_rate"], details["compliance_rate"]) == (0, 0)


@pytest.mark.parametrize(
    "searcher",
    ["adaptive", "PSO", "GA", *({"searcher": "GA", "crossover_op": op} for op in ("one_point", "two_point"))],
)
def test_searchers_move_towards_violations(searcher):
    def bowl(x):
        return 0.1 * np.hypot(x.a - 0.8, x.b - 0.6) - (np.hypot(x.a - 0.8, x.b - 0.6) < 0.01)

    def found(searcher):
        rules = domain({"a": "var", "b": "var"}, tolerance=0.5)
        return check(bowl, rules, table(100), searcher=searcher, share=False, max_iters=30).finding.value

    assert found(searcher) > 1.5 * found("RS")


@pytest.mark.parametrize("searcher", SEARCHERS)
@pytest.mark.parametrize("shape", [(1, 1), (3, 2), (20, 5)])
def test_the_budget_is_spent_exactly_and_infeasible_points_are_not_predicted(searcher, shape):
    rules = domain({"a": "var"}, constraints={"below": "a <= b", "again": "b >= a"})
    frame = table().query("a <= b")
    settings = {"searcher": searcher, "pop_size": shape[0], "max_iters": shape[1]}
    details = check(lambda x: 0 * x.a, rules, frame, **settings).details
    assert details["evaluations"] + details["infeasible_points"] == len(frame) * shape[0] * shape[1]
    assert 0 < details["infeasible_rate"] < 1
    tried = points_tried(rules, frame, **settings)
    assert len(tried) == details["evaluations"]
    assert (tried.a <= tried.b).all()


def test_what_one_row_finds_reaches_every_row_that_can_use_it():
    frame, rules = table(200), domain({"a": "inc", "b": "inc"})
    violable = ((frame.a < 0.71) & (frame.b < 0.71)).to_numpy()
    assert (np.array(check(pit, rules, frame).outcomes) == "violated").tolist() == violable.tolist()
    assert check(pit, rules, frame, share=False).finding.value < 0.5 * violable.mean()


def test_a_seed_gives_the_same_search():
    def examples(seed):
        return check(lambda x: np.sin(9 * x.a), domain({"a": "inc"}), seed=seed, seed_size=20).examples(
            "worst"
        )

    assert examples(1).equals(examples(1))
    assert not examples(1).equals(examples(2))


def test_seed_size_goes_before_seed_ratio():
    def drawn(**settings):
        return check(lambda x: x.a, domain({"a": "inc"}), **settings).details["starting_rows"]

    assert [drawn(), drawn(seed_ratio=0.5), drawn(seed_ratio=0.5, seed_size=7), drawn(seed_size=99)] == [
        40,
        20,
        7,
        40,
    ]


def test_an_input_that_cannot_move_is_no_violation():
    frame = table(4).assign(n=[10, 9, 0, np.nan])
    assert check(lambda x: x.n.fillna(0), domain({"n": "inc"}, "inc", tolerance=0.5), frame).outcomes == [
        *("cannot_move", "proved", "proved", "cannot_move")
    ]
    tiny = {"type": "INT", "range": [0, 10], "variation_limits": [0.01, 0.04]}
    assert set(check(lambda x: x.n, domain({"n": "inc"}, "inc", tolerance=0.5, n=tiny)).outcomes) == {
        "cannot_move"
    }
    same = check(lambda x: 1.0 * (x.kind == "red"), domain({"kind": "eq(red)"}, "inc", tolerance=0.5))
    assert same.outcomes == ["cannot_move" if kind == "red" else "proved" for kind in table().kind]


def test_a_rounded_derived_column_is_no_move():
    frame = table().assign(r=lambda x: (x.a / 2).round(1))
    checked = check(lambda x: x.r, domain({"a": "inc"}, r=UNIT | {"formula": "a / 2"}), frame)
    assert checked.finding.verdict == "PASS"
    assert "differs from its formula" in checked.details["reason"]


def test_a_premise_on_a_derived_variable_keeps_the_points_that_move_it_so():
    rules = domain(
        {"a": "var", "b": "var", "r": "inc"}, r={"type": "FLOAT", "range": [-1, 1], "formula": "a - b"}
    )
    assert check(lambda x: x.a - x.b, rules).finding.verdict == "PASS"
    assert check(lambda x: x.b - x.a, rules).finding.value == 1


def test_a_counterexample_is_shrunk_to_the_change_that_matters():
    rules = domain({"a": "inc", "n": "var", "kind": "var"}, b=LIMITED)
    found = check(lambda x: -1.0 * (x.a > 0.8), rules, table().query("a < 0.8")).examples()
    assert found["after.a"].between(0.8, 0.82, inclusive="right").all()
    for name in ("b", "n", "kind"):
        assert found[f"after.{name}"].equals(found[f"before.{name}"])


def test_a_rule_may_name_its_class():
    def model(x):
        return np.column_stack([x.a / 2, 0.5 - x.a / 2, 0.5 + 0 * x.a])

    frame, rules = table(42).assign(y=["p", "q", "r"] * 14), domain({"a": "inc"})
    for label, verdict in {"p": "PASS", "q": "FAIL"}.items():
        rules["rules"]["rule"]["label"] = label
        assert check(model, rules, frame, task="multiclass").finding.verdict == verdict
    assert check(model, domain({"a": "inc"}, "cst"), frame, task="multiclass").finding.value == 1
