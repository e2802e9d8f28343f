"""An outside package adds a check and a backend through entry points."""

import json
import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.e2e

PLUGINS = """
from typing import ClassVar, Literal

import numpy as np

from validation_assets.extend import Backend, Check, Predictor, Verdict


class Mean(Predictor):
    def __init__(self, value):
        self.value = value

    def predict(self, features):
        return np.full(len(features), self.value)


class Average(Backend):
    backend: Literal["average"] = "average"

    def fit(self, training):
        return Mean(training.y.mean())


class EnoughRows(Check):
    check: Literal["enough_rows"] = "enough_rows"
    rows: int
    family: ClassVar = "data"

    def evaluate(self, evidence):
        enough = len(evidence.rows) >= self.rows
        yield self.finding(Verdict.PASS if enough else Verdict.FAIL, "Counted.", value=len(evidence.rows))
"""


def test_entry_points(tmp_path):
    site = tmp_path / "site"
    (info := site / "outside-1.0.dist-info").mkdir(parents=True)
    (site / "outside.py").write_text(PLUGINS)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: outside\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[validation_assets.backends]\naverage = outside:Average\n"
        "[validation_assets.checks]\nenough_rows = outside:EnoughRows\n"
    )
    case = "data: {example: diabetes}\nbackends: [average]\nchecks: [{check: enough_rows, rows: 500}]\n"
    (tmp_path / "case.yaml").write_text(case)
    path = os.pathsep.join([str(site), *sys.path])
    command = [sys.executable, "-m", "validation_assets", "run", "case.yaml", "--json"]
    ended = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": path}, capture_output=True)
    (result,) = json.loads(ended.stdout)["cases"]
    assert {cell["outcome"] for cell in result["cells"]} == {"ok"}
    assert [(each["check"], each["value"]) for each in result["findings"] if each["verdict"] == "FAIL"] == [
        ("enough_rows", 442)
    ]
