"""Runs the probe and the check in this process, with a list standing in for the store."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from validation_assets.backends.saved import as_predictor
from validation_assets.capabilities.rules.section import Rules
from validation_assets.data.table import TableFile
from validation_assets.records.cell import Cell
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Finding
from validation_assets.records.hashing import table_hash
from validation_assets.records.history import EarlierRun, Probed
from validation_assets.records.predictor import Predictor

UNIT = {"type": "FLOAT", "range": [0, 1]}


def table(rows=40, seed=0):
    random = np.random.default_rng(seed)
    numbers = {"a": random.random(rows), "b": random.random(rows), "n": random.integers(0, 11, rows)}
    return pd.DataFrame(numbers).assign(kind=random.choice(["red", "green", "blue"], rows), y=0.5)


def domain(premises, conclusion="nodec", constraints=None, tolerance=0, **variables):
    usual = {
        "a": UNIT,
        "b": UNIT,
        "n": {"type": "INT", "range": [0, 10]},
        "kind": {"type": "CAT", "values": ["red", "green", "blue"]},
        "y": UNIT | {"insignificant_variation": tolerance},
    }
    return {
        "variables": usual | variables,
        "constraints": {name: {"formula": text} for name, text in (constraints or {}).items()},
        "rules": {"rule": {"premises": premises, "conclusion": {"y": conclusion}}},
    }


def dataset_of(frame, task="regression"):
    return TableFile(file="unread.csv", target="y", task=task).dataset(frame)


class Steps(Predictor):
    """A function that promises to be constant between the given thresholds."""

    def __init__(self, function, **thresholds):
        self.function, self.thresholds = function, thresholds

    def predict(self, features):
        return np.asarray(self.function(features), dtype=float)

    def split_points(self):
        return {name: np.array(self.thresholds.get(name, []), dtype=float) for name in ("a", "b", "n", "r")}


@dataclass
class Checked:
    tables: dict
    outputs: list

    @property
    def findings(self):
        return [output for output in self.outputs if isinstance(output, Finding)]

    @property
    def finding(self):
        return self.findings[0]

    @property
    def details(self):
        return self.finding.details

    @property
    def outcomes(self):
        return list(self.tables["rule_rows"].query("run == ''")["outcome"])

    def examples(self, kind="smallest"):
        return self.tables["rule_counterexamples"].query("kind == @kind")


def check(model, rules, frame=None, *, task="regression", store=None, version="1", **settings):
    frame = table() if frame is None else frame
    section = Rules.model_validate({"domain": rules, "pop_size": 20, "max_iters": 5} | settings)
    dataset = dataset_of(frame, task)
    section.validate_against(dataset)
    predictor = model if isinstance(model, Predictor) else as_predictor(model, dataset.facts)
    probe = section.probes()[0].informed(store or [], Probed("model", version, version + table_hash(frame)))
    keys = {"backend": "model", "split": "all", "seed": 0}
    tables = {name: own.assign(**keys) for name, own in probe.tables(dataset, predictor, "model").items()}
    if store is not None:
        store.append(EarlierRun(f"run{len(store)}", tables))
    evidence = Evidence(dataset.facts, tables, [Cell(outcome="ok", **keys)])
    return Checked(tables, list(section.checks()[0].evaluate(evidence)))
