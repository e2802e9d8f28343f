import pandas as pd
import pytest

from tests.capabilities.rules.builders import UNIT, dataset_of, domain, table
from validation_assets.capabilities.rules.domain.draft import draft_domain
from validation_assets.capabilities.rules.domain.file import misfits, read_domain
from validation_assets.capabilities.rules.domain.moves import Move, parse_move
from validation_assets.case.translate import build_case
from validation_assets.records.errors import InputError

FILE = """\
variables:
  income:
    description: Yearly
    type: float
    range: [0, 1e6]
    variation_limits: [0.05, 0.5]
  country:
    type: Cat
    values: [NO, SE]
    formula:
  risk: {type: FLOAT, range: [0, 1], insignificant_variation: 0.05}
constraints:
rules:
  1:
    premises:
      income: INC_OR_CST
      country: noeq(NO)
    conclusion: {risk: Dec_Or_Cst}
"""


def case_with(rules, **settings):
    data = {"file": "unread.csv", "target": "y"}
    return build_case({"name": "case", "data": data, "rules": {"domain": rules} | settings})


def test_a_file_loads_as_people_write_it(tmp_path):
    (tmp_path / "d.yaml").write_text(FILE)
    found = read_domain(tmp_path / "d.yaml")
    assert found.variables["income"].range == (0, 1_000_000)
    assert found.rules["1"].moves == {"income": Move("nodec"), "country": Move("noeq", ("NO",))}
    assert (found.target, found.rules["1"].demand) == ("risk", "noinc")


def test_a_fault_is_reported_with_its_line(tmp_path):
    (tmp_path / "d.yaml").write_text(FILE.replace("      income:", "      incme:"))
    with pytest.raises(InputError, match=r'd.yaml:16 .*Did you mean "income"'):
        read_domain(tmp_path / "d.yaml")


def test_a_case_keeps_the_domain_and_not_its_path(tmp_path):
    (path := tmp_path / "d.yaml").write_text(FILE)
    case = case_with(path, searcher={"searcher": "pso", "c_1": 1}, allow=0)
    path.unlink()
    assert build_case(case.model_dump(mode="json")) == case


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("in(1; 2,3)", ("1", "2", "3")),
        ("""IN("a, b", 'c;d')""", ("a, b", "c;d")),
        ("eq( New York )", ("New York",)),
    ],
)
def test_arguments_are_literals(text, values):
    assert parse_move(text).values == values


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        (domain({"a": "increase"}), "not an operator"),
        (domain({"a": "inc(2)"}), "takes no values"),
        (domain({"a": "inc"}, "var"), "cannot be a conclusion"),
        (domain({"kind": "inc"}), "no order"),
        (domain({"kind": "eq(Red)"}), 'Did you mean "red"'),
        (domain({"kind": "noin(red, green, blue)"}), "leaves no value"),
        (domain({"n": "eq(2.5)"}), "whole number"),
        (domain({"a": "cst"}), "moves nothing"),
        (domain({"r": "inc"}, r=UNIT | {"formula": "a * b"}), "Add a premise on a, b"),
        (domain({"a": "inc"}, r=UNIT | {"formula": "s"}, s=UNIT | {"formula": "r"}), "derived from itself"),
        (domain({"a": "inc"}, a={"type": "FLOAT", "range": [1, 0]}), "smaller first"),
        (domain({"a": "inc"}, constraints={"c": "a.real > 0"}), "not allowed"),
    ],
)
def test_a_domain_that_makes_no_sense_is_refused(rules, words):
    with pytest.raises(InputError, match=words):
        case_with(rules)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"searcher": {"searcher": "RS", "c_1": 1}}, "not a setting"),
        ({"pop_size": 10_000, "max_iters": 10_000}, "above the limit"),
        ({"allow": {"rul": 0.1}}, 'Did you mean "rule"'),
        ({"backends": ["lightgmb"]}, 'Did you mean "lightgbm"'),
    ],
)
def test_a_setting_that_would_do_nothing_is_refused(settings, words):
    with pytest.raises(InputError, match=words):
        case_with(domain({"a": "inc"}), **settings)


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        (domain({"a": "inc"}, c=UNIT), "not a column"),
        (domain({"a": "inc"}, kind=UNIT), "holds categories"),
        (domain({"a": "inc"}, constraints={"c": "kind != 'gren'"}), 'Did you mean "green"'),
        (domain({"a": "inc"}, constraints={"c": "kind > 1"}), "to text"),
        (domain({"a": "inc"}, constraints={"c": "y > a"}), "not an input"),
    ],
)
def test_a_domain_must_fit_the_table(rules, words):
    with pytest.raises(InputError, match=words):
        case_with(rules).rules.validate_against(dataset_of(table()))


def test_a_draft_loads_and_admits_its_own_table(tmp_path):
    frame = table().rename(columns={"a": "km, total: #1"}).assign(code=["007", "null"] * 20, tiny=1e-7)
    dataset = dataset_of(frame.assign(day=pd.Timestamp("2024-01-01")))
    (tmp_path / "d.yaml").write_text(draft_domain(dataset))
    drafted = read_domain(tmp_path / "d.yaml")
    assert not list(misfits(drafted, dataset))
    assert drafted.variables["km, total: #1"].range == (frame.iloc[:, 0].min(), frame.iloc[:, 0].max())
    assert (drafted.variables["n"].type, drafted.variables["code"].values) == ("INT", ("007", "null"))
