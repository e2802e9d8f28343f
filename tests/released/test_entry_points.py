"""A package written for the first release is still found under each entry point group."""

import json
import os
import subprocess
import sys

import pytest

# Paths are text, so that no tool that rewrites imports can update them.
OUTSIDE = """
from pkgutil import resolve_name
from typing import ClassVar, Literal

import numpy as np
import pandas as pd


def assay(path):
    return resolve_name("validation_assets" + path)


class Mean(assay(".records.predictor:Predictor")):
    def __init__(self, value):
        self.value = value

    def predict(self, features):
        return np.full(len(features), self.value)


class Average(assay(".backends.base:Backend")):
    backend: Literal["average"] = "average"

    def fit(self, training):
        return Mean(training.y.mean())


class Counter(assay(".records.probe:Probe")):
    probe: Literal["counter"] = "counter"

    def run(self, subject):
        answers = subject.load_predictor().predict(subject.dataset.features(subject.test))
        return {"counted": pd.DataFrame({"total": [len(subject.train) + len(answers)]})}


class Counted(assay(".checks.base:Check")):
    check: Literal["counted"] = "counted"
    family: ClassVar = "data"
    probes: ClassVar = ("counter",)

    def evaluate(self, evidence):
        yield self.finding(assay(":Verdict").PASS, "Counted.", value=evidence.tables["counted"]["total"][0])


class Ramp(assay(".data.base:Source")):
    key: ClassVar = "ramp"
    ramp: int

    def load(self):
        x = np.arange(float(self.ramp))
        facts = assay(".records.dataset:Facts")(target="y", task="regression", features={"x": "number"})
        rows = pd.DataFrame({"id": x.astype(str), "y": 2 * x})
        return assay(".records.dataset:Dataset")(facts, pd.DataFrame({"x": x, "y": 2 * x}), rows)


class Line(assay(".data.generators.base:Generator")):
    shape: str = "line"
    rows: int = 600

    def task(self):
        task = assay(".data.prepare_task:PrepareTask")
        return task(entities="points", key="point", target="y", kind="regression")

    def plant(self, seed):
        stream, planted = assay(".records.hashing:stream"), assay(".data.generators.base:Planted")
        x, luck = (stream(seed, name).standard_normal(self.rows) for name in ("x", "luck"))
        table = pd.DataFrame({"point": [f"p{n}" for n in range(self.rows)], "x": x, "y": 3 * x + luck})
        return planted({"points": table}, table["y"], table[["x"]], best=3 * x, drivers=("x",))


class Still(assay(".variants.rules.searchers.base:Searcher")):
    searcher: Literal["still"] = "still"

    def next(self, state, units, scores, progress, random):
        return units
"""
GROUPS = {
    "validation_assets.checks": "Counted",
    "validation_assets.backends": "Average",
    "validation_assets.data": "Ramp",
    "validation_assets.data.generators": "Line",
    "validation_assets.variants": "Counter",
    "validation_assets.variants.rules.searchers": "Still",
}


@pytest.fixture
def assay(tmp_path):
    site = tmp_path / "site"
    (info := site / "outside-1.0.dist-info").mkdir(parents=True)
    (site / "outside.py").write_text(OUTSIDE)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: outside\nVersion: 1.0\n")
    points = [f"[{group}]\n{name.lower()} = outside:{name}\n" for group, name in GROUPS.items()]
    (info / "entry_points.txt").write_text("".join(points))
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(site), *sys.path])}

    def call(*arguments):
        command = [sys.executable, "-m", "validation_assets", *arguments]
        ended = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert ended.returncode == 0, ended.stdout + ended.stderr
        return json.loads(ended.stdout)

    return call


def test_a_source_a_backend_a_probe_and_a_check_run(assay, tmp_path):
    (tmp_path / "case.yaml").write_text(
        "data: {ramp: 60}\nsplit: {cv: holdout}\nbackends: [average]\n"
        "checks: [counted]\ndefault_checks: false\n"
    )
    (result,) = assay("run", "case.yaml", "--json")["cases"]
    assert [each["value"] for each in result["findings"] if each["check"] == "counted"] == [60]


def test_a_generator_and_a_searcher_may_be_named(assay):
    def choices(node, key=None):
        if isinstance(node, list):
            for item in node:
                yield from choices(item, key)
        elif isinstance(node, dict):
            if isinstance(node.get("default"), str):
                yield key, node["default"]
            for name, inner in node.items():
                yield from choices(inner, name)

    assert {("shape", "line"), ("searcher", "still")} <= set(choices(assay("schema")))
