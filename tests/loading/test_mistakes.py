"""Each mistake in a case is bad input, named with its file and line."""

import json

import pytest

from tests.support import assay, small_table
from validation_assets.loading.yaml_file import read_yaml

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
    ],
)
def test_a_mistake_is_named(here, capsys, text, message):
    (here / "case.yaml").write_text(DATA + text)
    ended = assay(capsys, "lint", "case.yaml")
    assert ended.code == 2
    assert message in ended.err


def test_json_escapes_read_as_their_character(here):
    (here / "case.yaml").write_text(json.dumps({"description": "😀"}))
    assert read_yaml(here / "case.yaml").data == {"description": "😀"}
