"""The unit of finished work: a record and Parquet tables under a fingerprint."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from validation_assets.config.files import hashes_below
from validation_assets.records.dataset import Dataset, Facts
from validation_assets.records.given import Given
from validation_assets.store.tables import LazyTables, is_litter

ENTRY_FILE = "entry.json"
GIVEN = "given"


@dataclass(frozen=True)
class Bundle:
    """Work that is not saved yet."""

    fingerprint: str
    record: dict[str, Any]
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)


@dataclass(frozen=True)
class Entry:
    """Saved work. Its folder never changes."""

    path: Path
    fingerprint: str
    record: dict[str, Any]
    files: dict[str, str]
    """SHA-256 by file name."""
    reused: bool = False

    @classmethod
    def open(cls, path: Path, *, reused: bool = False) -> "Entry":
        return cls(path, reused=reused, **json.loads((path / ENTRY_FILE).read_bytes()))

    @property
    def tables(self) -> LazyTables:
        names = [name for name in self.files if name.endswith(".parquet")]
        return LazyTables({name.removesuffix(".parquet"): self.path / name for name in names})

    def is_intact(self) -> bool:
        found = {name: each for name, each in hashes_below(self.path).items() if not is_litter(name)}
        found.pop(ENTRY_FILE, None)
        return found == self.files


def dataset_of(data: Entry, *, with_given: bool = False) -> Dataset:
    tables, facts = data.tables, Facts.model_validate(data.record["facts"])
    given = Given.unpacked(tables[GIVEN]) if with_given and GIVEN in tables else None
    return Dataset(facts, tables["examples"], tables["rows"], tables, given)
