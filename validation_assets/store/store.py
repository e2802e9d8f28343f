"""The evidence store. `runs/` is the evidence; every other folder only saves time.

runs/<case>/<time>-<run id>/     write-once runs
cache/<fingerprint>/<attempt>/   finished work; the latest attempt counts
current/                         which entry each Dagster partition last gave
journal/<fingerprint>/           partial work that a killed worker resumes from
cases/                           cases that commands ran, for the Dagster UI
smoke/                           a store of its own, for smoke runs
"""

import json
import time
import uuid
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from validation_assets.records.execution import Execution
from validation_assets.store import files
from validation_assets.store.entry import ENTRY_FILE, Bundle, Entry
from validation_assets.store.tables import write_table

_NAME_DIGITS = 32


@dataclass(frozen=True)
class Store:
    root: Path

    @classmethod
    def of(cls, execution: Execution) -> "Store":
        return cls(execution.out / "smoke" if execution.smoke else execution.out)

    def find(self, fingerprint: str) -> Entry | None:
        """The latest attempt, if it is whole. An earlier one never stands in for it."""
        attempts = sorted(self._shelf(fingerprint).glob("*"))
        try:
            entry = Entry.open(attempts[-1], reused=True) if attempts else None
        except (OSError, ValueError):
            return None
        return entry if entry and entry.fingerprint == fingerprint and entry.is_intact() else None

    def save(self, bundle: Bundle) -> Entry:
        if found := self.find(bundle.fingerprint):
            return found
        with self.staging() as folder:
            for name, table in bundle.tables.items():
                write_table(table, folder / f"{name}.parquet")
            return self.commit(folder, bundle.fingerprint, bundle.record)

    def staging(self) -> AbstractContextManager[Path]:
        return files.staging(self.root / "tmp")

    def commit(self, folder: Path, fingerprint: str, record: dict[str, Any]) -> Entry:
        """Make a staging folder the latest attempt at `fingerprint`."""
        content = {"fingerprint": fingerprint, "record": record, "files": files.hashes_below(folder)}
        (folder / ENTRY_FILE).write_text(json.dumps(content), encoding="utf-8")
        shelf = self._shelf(fingerprint)
        shelf.mkdir(parents=True, exist_ok=True)
        # Counting comes first, so that a clock set back cannot hide the newest attempt.
        attempt = f"{len(list(shelf.iterdir())):06}-{time.time_ns()}-{uuid.uuid4().hex[:6]}"
        return Entry.open(folder.rename(shelf / attempt))

    def journal(self, fingerprint: str) -> Path:
        return self.root / "journal" / fingerprint[:_NAME_DIGITS]

    def runs(self, case: str = "*") -> list[Path]:
        """Run folders by case, oldest first."""
        return sorted(path for path in (self.root / "runs").glob(f"{case}/*") if path.is_dir())

    def sweep(self) -> None:
        files.sweep(self.root / "tmp")

    def _shelf(self, fingerprint: str) -> Path:
        return self.root / "cache" / fingerprint[:_NAME_DIGITS]
