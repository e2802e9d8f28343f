from pathlib import Path

import pytest

from tests.capabilities.gate import repositories as repos
from validation_assets.capabilities.gate.steps.definition import Definition
from validation_assets.capabilities.gate.steps.inspection import inspect_code

HEAD = "def make_split(df, seed):\n    "


def inspected(tmp_path, source):
    (tmp_path / "split.py").write_text(source)
    return inspect_code(tmp_path, Definition(Path("split.py"), "make_split"), "patient_id")


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        (repos.BY_ROW, [2]),
        (HEAD + "return train_test_split(df, stratify=df.patient_id)", [2]),
        (HEAD + "return cut(df)\nfrom sklearn.model_selection import train_test_split as cut", [2]),
        (HEAD + "return helper(df)\ndef helper(df):\n    return next(KFold().split(df))", [4]),
        (HEAD + "return next(GroupKFold().split(df, groups=df.site))", [2]),
        (HEAD + "return df.index[:60], df.index[60:]  # by patient_id", [1]),
        (repos.BY_PATIENT + "def unused(df):\n    return df.sample(3)", []),
        (HEAD + "ids = df[KEY].unique()\n    return train_test_split(ids)\nKEY = 'patient_id'", []),
        (HEAD + "return next(GroupKFold().split(df, groups=df.patient_id))", []),
    ],
)
def test_indicators_point_at_the_line(tmp_path, source, lines):
    assert [indicator.line for indicator in inspected(tmp_path, source)[1]] == lines


def test_code_that_cannot_be_parsed_is_not_called_clean(tmp_path):
    assert "cannot be parsed" in inspected(tmp_path, "def make_split(:")[0].problem
