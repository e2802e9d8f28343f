"""Collects a case's entries into the evidence that checks read."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from validation_assets.pipeline.assess import evidence_for
from validation_assets.pipeline.fitting import MODEL_FILE
from validation_assets.pipeline.plan import Plan
from validation_assets.pipeline.predict import planned_probes
from validation_assets.records.cell import Cell
from validation_assets.records.evidence import Evidence
from validation_assets.records.hashing import fingerprint, table_hash
from validation_assets.records.verdict import Outcome
from validation_assets.store.entry import GIVEN, Entry
from validation_assets.store.store import Store
from validation_assets.store.tables import LazyTables, read_whole
from validation_assets.workers.job import cell_of, is_current

LoadedTables = dict[str, dict[str, pd.DataFrame]]
"""By basis and name."""


@dataclass(frozen=True)
class Gathered:
    evidence: Evidence
    models: dict[str, Path]
    basis: str
    """Changes whenever the plan or the result of any fit or probe does."""


def gather(
    plan: Plan,
    entries: Iterable[Entry],
    store: Store,
    contrasts: Entry | None = None,
    loaded: LoadedTables | None = None,
) -> Gathered:
    """An entry counts only under the fingerprint that the plan expects.

    A cell that `entries` lacks is taken from the store, where an earlier command may have left it.
    With `loaded`, the stages of one process read each table once.
    """
    found = {entry.fingerprint: entry for entry in entries}

    def looked_up(cells: list[Cell]) -> list[Cell]:
        absent = {cell.fingerprint for cell in cells if cell.outcome is Outcome.MISSING} - found.keys()
        found.update({key: entry for key in absent if (entry := store.find(key)) and is_current(entry)})
        return cells

    planned = looked_up([plan.cell(backend, slot) for backend in plan.case.backends for slot in plan.slots])
    planned += looked_up([cell for _, _, cell in planned_probes(plan, found, plan.slots)])

    cells, models, results = [], {}, []
    parts: dict[str, list[tuple[Cell, Path]]] = defaultdict(list)
    for cell in planned:
        if cell.outcome is Outcome.MISSING and (entry := found.get(cell.fingerprint)):
            cell = cell_of(entry, cell)
            results.append(
                (entry.fingerprint, cell.outcome, [entry.files[f"{name}.parquet"] for name in entry.tables])
            )
            for name in entry.tables:
                parts[name].append((cell, entry.path / f"{name}.parquet"))
            if MODEL_FILE in entry.files:
                models[f"{cell.backend}/{cell.split}-s{cell.seed}.pkl"] = entry.path / MODEL_FILE
        cells.append(cell)

    tables = LazyTables(plan.data.tables.sources | plan.split.tables.sources)
    tables.sources.pop(GIVEN, None)  # a pickle, which has no place in a run that others will open
    tables.sources |= {name: partial(_stacked, own) for name, own in parts.items()}
    if "predictions" in parts:
        tables.sources["predictions"] = lambda: _with_labels(_stacked(parts["predictions"]), tables["rows"])
    if contrasts:
        tables.sources |= contrasts.tables.sources
        cells += [Cell.model_validate(cell) for cell in contrasts.record["cells"]]
    for section in plan.case.sections:
        for name, table in section.stored_evidence(store).items():
            tables.sources[name] = table.copy
            results.append((name, Outcome.OK, [table_hash(table)]))
    basis = fingerprint(plan.screen.fingerprint, results)
    if loaded is not None:
        tables = LazyTables(tables.sources, loaded.setdefault(basis, {}))
    return Gathered(evidence_for(plan.case, plan.facts, tables, cells), models, basis)


def _stacked(parts: list[tuple[Cell, Path]]) -> pd.DataFrame:
    tables = [read_whole(path) for _, path in parts]
    owner = np.repeat(np.arange(len(parts)), [len(table) for table in tables])
    stacked = pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)
    keys = pd.DataFrame([cell.model_dump(include={"backend", "split", "seed"}) for cell, _ in parts])
    keys = keys.astype({"backend": "category", "split": "category"}).take(owner).reset_index(drop=True)
    return pd.concat([keys, stacked], axis=1)


def _with_labels(predictions: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    labels = rows[["id", "y"]].take(predictions["row"]).reset_index(drop=True)
    return pd.concat([predictions, labels], axis=1)
