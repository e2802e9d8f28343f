"""The search for key columns as a worker's job: LightGBM is loaded there, and the answer is kept."""

import pandas as pd

from validation_assets.config.own_code import code_behind
from validation_assets.pipeline.key_columns import key_columns
from validation_assets.records.cell import Cell
from validation_assets.records.dataset import Facts
from validation_assets.records.evidence import Evidence
from validation_assets.records.hashing import fingerprint, library_version
from validation_assets.records.verdict import Outcome
from validation_assets.store.entry import Entry
from validation_assets.store.tables import read_rows, write_table
from validation_assets.workers.job import Job, Workplace

KEY_COLUMNS = "key_columns"


def key_columns_job(data: Entry) -> Job:
    """It depends on the table alone."""
    versions = [library_version(name) for name in ("lightgbm", "numpy", "pandas")]
    own = fingerprint(KEY_COLUMNS, data.record["content"], code_behind(__name__), versions)
    cell = Cell(backend="", split="", seed=0, outcome=Outcome.MISSING, step=KEY_COLUMNS, fingerprint=own)
    return Job(cell, _search, (data,))


def key_columns_table(columns: tuple[str, ...], reason: str) -> pd.DataFrame:
    return pd.DataFrame({"column": columns or (None,), "reason": reason})


def _search(cell: Cell, place: Workplace) -> Cell:
    (data,) = place.inputs
    facts, examples = Facts.model_validate(data.record["facts"]), data.path / "examples.parquet"
    found = key_columns(
        Evidence(facts, data.tables), lambda rows: read_rows(examples, list(facts.features), [rows])[0]
    )
    write_table(key_columns_table(*found), place.folder / f"{KEY_COLUMNS}.parquet")
    return cell
