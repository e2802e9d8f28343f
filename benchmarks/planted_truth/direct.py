"""Runs a case's own stages in this process, without Dagster, workers or a store, for studies of many runs."""

from collections import defaultdict
from pathlib import Path
from tempfile import gettempdir

import numpy as np
import pandas as pd

from validation_assets.backends.base import Training
from validation_assets.case.overrides import Overrides
from validation_assets.case.pack import load_cases
from validation_assets.case.substitution import Substitution
from validation_assets.pipeline.assess import assess, evidence_for
from validation_assets.pipeline.conclude import assess_case, result_of
from validation_assets.pipeline.prepare import assign_splits, load_dataset
from validation_assets.records.cell import Cell
from validation_assets.records.dataset import Schema, partitions_of
from validation_assets.records.probe import Subject

_UNUSED = Path(gettempdir())


def pack(prepare=None, seed=0, names=(), backend=None):
    overrides = Overrides(cases=tuple(names), substitution=Substitution.of(prepare, backend, None))
    cases = load_cases(["planted-truth"], overrides).or_raise()
    return [case.model_copy(update={"data": case.data.model_copy(update={"seed": seed})}) for case in cases]


def screen(case):
    """The dataset, the evidence tables and the assessment before any fit."""
    dataset = load_dataset(case)
    tables = {**dataset.tables, "examples": dataset.examples, "rows": dataset.rows}
    tables["splits"] = assign_splits(case, dataset)
    return dataset, tables, assess(case, evidence_for(case, dataset.facts, tables), ["data"])


def run_directly(case):
    """The `CaseResult` of `assay run`, but for costs and for the contrasts that price a finding."""
    dataset, tables, screened = screen(case)
    halts = any(finding.halts for finding in screened.findings)
    cells, parts = [], defaultdict(list)
    for backend in case.backends:
        for nth, (split, sides) in enumerate(partitions_of(tables["splits"]).items()):
            key = {"backend": backend.name, "split": split, "seed": 0}
            cells.append(Cell(**key, outcome="halted" if halts else "ok"))
            if not halts:
                for name, table in _cell(
                    backend, dataset, key, *sides, [] if nth else case.all_probes()
                ).items():
                    parts[name].append(table.assign(**key))
    tables |= {name: pd.concat(own, ignore_index=True) for name, own in parts.items()}
    evidence = evidence_for(case, dataset.facts, tables, cells)
    return result_of(case, evidence, assess_case(case, evidence, smoke=False, screened=screened), smoke=False)


def _cell(backend, dataset, key, train, test, probes):
    schema = Schema(**dataset.facts.model_dump(include=set(Schema.model_fields)))
    y = schema.encode(dataset.rows["y"].take(train))
    model = backend.fit(Training(schema, dataset.features(train), y, 0, 1, "cpu", _UNUSED))
    answers = pd.DataFrame(
        np.asarray(model.predict(dataset.features(test))), columns=schema.prediction_columns
    )
    tables = {"predictions": answers.assign(row=test)}
    for probe in probes:
        tables |= probe.run(Subject(*key.values(), dataset, train, test, lambda: model, tables, 1, _UNUSED))
    return tables


def objections(case, result):
    """The findings that keep a case from ending well, or what it expected in vain."""
    open_ = [each for each in result.findings if each.is_open]
    undeclared = [each for each in open_ if not any(expected.covers(each) for expected in case.expect)]
    unmet = [str(expected) for expected in case.expect if not any(map(expected.covers, result.findings))]
    return undeclared, unmet
