"""A pack's evidence without workers or Dagster, for tests that are about checks."""

import numpy as np
import pandas as pd

from validation_assets.backends.base import Training
from validation_assets.case.overrides import Overrides
from validation_assets.case.pack import load_cases
from validation_assets.pipeline.assess import evidence_for
from validation_assets.pipeline.conclude import conclude
from validation_assets.records.cell import Cell
from validation_assets.records.probe import Subject


def case_of(pack, **overrides):
    (case,) = load_cases([pack], Overrides(**overrides)).or_raise()
    return case


def evidence_of(case, scratch):
    dataset = case.data.load()
    rows, parts, cells = np.arange(len(dataset.rows)), [], []
    for backend in case.backends:
        journal, keys = (
            scratch / "journal" / backend.name,
            {"backend": backend.name, "split": "all", "seed": 0},
        )
        predictor = backend.fit(Training(dataset.facts, None, None, 0, 1, "cpu", journal))
        own = {"outputs": predictor.predict(dataset.features(rows)).assign(row=rows)}
        own |= case.grading.judging.run(Subject(*keys.values(), dataset, [], rows, None, own, 1, journal))
        parts.append({name: table.assign(**keys) for name, table in own.items()})
        cells.append(Cell(**keys, outcome="ok"))
    tables = {name: pd.concat([part[name] for part in parts], ignore_index=True) for name in parts[0]}
    tables |= {"examples": dataset.examples, "rows": dataset.rows, "splits": case.split.assign(dataset)}
    return evidence_for(case, dataset.facts, {**dataset.tables, **tables}, cells)


def result_of(pack, store=None):
    case = case_of(pack)
    result = conclude(case, evidence_of(case, pack), store)
    assert not [each.details["crash"] for each in result.findings if "crash" in each.details]
    return result


def found(result, check, backend=None, subject=None):
    (finding,) = (
        each
        for each in result.findings
        if each.check == check and backend in (None, each.backend) and subject in (None, *each.subject)
    )
    return finding
