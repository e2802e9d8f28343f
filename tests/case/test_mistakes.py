"""Each mistake in a case is bad input, named with its file and line."""

import json

import pytest

from tests.support import assay, small_table
from validation_assets.case.pack import load_cases
from validation_assets.config.yaml_file import read_yaml

DATA = "data:\n  file: table.csv\n  target: label\n"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    small_table().to_csv("table.csv", index=False)
    return tmp_path


def conditional(when):
    return f"checks:\n  - check: rare_classes\n    when: {when}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seeds: [!!int x]", "case.yaml:4  This is not valid YAML"),
        ("seeds: [!!bool x]", "case.yaml:4  This is not valid YAML"),
        ("description: !!binary /w==", 'case.yaml:4  This is not valid YAML: the tag "!!binary"'),
        ('description: "\\ud800"', "case.yaml:4  This is not valid YAML"),
        ("description: \x07", "control character U+0007"),
        ("description: Aim: churn", "in quotes"),
        ("---\nname: other", "a file of its own"),
        (
            conditional("{metric: auroc, above: 0.9}"),
            'case.yaml:6  checks[0].when.metric: "auroc" is not a metric',
        ),
        (conditional("{metric: auc, above: 0.9, below: 0.1}"), "can never hold"),
        (conditional("{metric: auc, above: nan}"), "finite"),
        (conditional("{metric: auc, backend: liner, above: 0.5}"), 'Did you mean "linear"?'),
        (conditional("{check: target_cpy, verdict: FAIL}"), 'Did you mean "target_copy"?'),
        ("backends: []", "case.yaml:4  backends: case has no backend to run."),
        ("split:\n  cv: 500x1", "case.yaml:4  split: A 500x1 split needs"),
        ("  drop: [nope]", 'case.yaml:4  data.drop: "nope" is not a column'),
    ],
)
def test_a_mistake_is_named(here, capsys, text, message):
    (here / "case.yaml").write_text(DATA + text)
    ended = assay(capsys, "lint", "case.yaml")
    assert ended.code == 2
    assert message in ended.err


def test_what_only_loading_reveals_is_reported_at_once(here, capsys):
    (here / "pack.yaml").write_text("defaults:\n  unavailable: [later]\n")
    (here / "case.yaml").write_text(
        DATA + "backends:\n  - {backend: linear, params: {c: 1}}\n  - {backend: saved, model: gone.pkl}\n"
        "swap: {incumbent: linear, candidate: saved, primary: rmse}\n"
    )
    places = [line.partition(": ")[0] for line in assay(capsys, "lint", ".").err.splitlines()]
    assert places == [
        "case.yaml:5  backends[0]",
        "case.yaml:6  backends[1]",
        "pack.yaml:2  defaults.unavailable",
        "case.yaml:7  swap",
    ]


@pytest.mark.parametrize("pack", ["pack.yaml", "pack.yml"])
def test_a_packs_defaults_are_never_passed_over(here, pack):
    (here / pack).write_text("defaults:\n  unavailable: [a]\n")
    (here / "case.yaml").write_text(DATA)
    for place in ("case.yaml", ".", pack):
        assert [case.unavailable for case in load_cases([place]).or_raise()] == [("a",)]


def test_a_table_is_sent_to_audit(capsys):
    assert "assay audit table.csv" in assay(capsys, "run", "table.csv").err


def test_a_version_is_not_a_number(here):
    (here / "case.yaml").write_text("{version: 1.10, limit: 1.10}")
    assert read_yaml(here / "case.yaml").data == {"version": "1.10", "limit": 1.1}


def test_json_escapes_read_as_their_character(here):
    (here / "case.yaml").write_text(json.dumps({"description": "😀"}))
    assert read_yaml(here / "case.yaml").data == {"description": "😀"}
