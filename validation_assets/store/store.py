"""The evidence store. `runs/`, `grades/` and `attempts/` are evidence; other folders only save time.

runs/<case>/<time>-<run id>/     write-once runs
grades/<judge>.jsonl             human grades, only ever appended to
attempts/ledger.json             the candidates that each set of test rows has seen
cache/<fingerprint>/<attempt>/   finished work; the latest attempt counts
current/                         which entry each Dagster partition last gave
journal/<fingerprint>/           partial work that a killed worker resumes from
cases/                           cases that commands ran, for the Dagster UI
watched/                         model versions that a sensor has finished with
nightly/                         how each case stood after its last nightly run
troubles/, outbox/               what keeps unattended work from a verdict; alerts not yet delivered
running/                         a lock for each Dagster run that is alive
smoke/                           a store of its own, for smoke runs
"""

import json
import shutil
import time
import uuid
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from validation_assets.config import files
from validation_assets.records.execution import Execution
from validation_assets.store.entry import ENTRY_FILE, Bundle, Entry
from validation_assets.store.mirror import Mirror
from validation_assets.store.run import MANIFEST
from validation_assets.store.tables import write_table

_NAME_DIGITS = 32


@dataclass(frozen=True)
class Store:
    root: Path
    mirror: Mirror | None = None

    @classmethod
    def of(cls, execution: Execution) -> "Store":
        if execution.smoke:
            return cls(execution.out / "smoke")
        return cls(execution.out, Mirror(execution.remote) if execution.remote else None)

    def find(self, fingerprint: str) -> Entry | None:
        """The latest attempt, if it is whole. An earlier one never stands in for it."""
        shelf = self._shelf(fingerprint)
        if self.mirror and (finished := self.mirror.finished(self.name_of(shelf), ENTRY_FILE)):
            self.fetch(max(finished))
        attempts = sorted(shelf.glob("[0-9]*"))
        try:
            entry = Entry.open(attempts[-1], reused=True) if attempts else None
        except (OSError, ValueError):
            return None
        return entry if entry and entry.fingerprint == fingerprint and entry.is_intact() else None

    def save(self, bundle: Bundle) -> Entry:
        if found := self.find(bundle.fingerprint):
            self.share(found.path, ENTRY_FILE)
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
        # Later than every other attempt, even if the clock has been set back.
        moment = max([time.time_ns(), *(int(other.name[:20]) + 1 for other in shelf.glob("[0-9]*"))])
        attempt = f"{moment:020}-{uuid.uuid4().hex[:6]}"
        entry = Entry.open(folder.rename(shelf / attempt))
        self.share(entry.path, ENTRY_FILE)
        return entry

    def share(self, folder: Path, last: str) -> None:
        """Copy a finished folder to the object store, if there is one. The file `last` marks it as whole."""
        if self.mirror:
            self.mirror.upload(folder, self.name_of(folder), last)

    def fetch(self, name: str) -> Path:
        """The local copy of a finished folder, named relative to the store."""
        path = self.root / name
        if self.mirror and not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with self.staging() as folder:
                self.mirror.download(name, folder)
                try:
                    folder.rename(path)
                except OSError:
                    if not path.exists():  # otherwise another process fetched it first
                        raise
        return path

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def journal(self, *fingerprints: str) -> Path:
        return self.root.joinpath("journal", *(each[:_NAME_DIGITS] for each in fingerprints))

    def drop_journal(self, fingerprint: str) -> None:
        shutil.rmtree(self.journal(fingerprint), ignore_errors=True)

    def runs(self, case: str = "*") -> list[Path]:
        """Run folders by case, oldest first."""
        shared = set(self.mirror.finished(f"runs/{case}", MANIFEST) if self.mirror else ())
        for name in shared:
            self.fetch(name)
        runs = sorted(path for path in (self.root / "runs").glob(f"{case}/*") if path.is_dir())
        # A kill or an outage between freezing and sharing leaves a run on this machine alone.
        for path in runs if self.mirror else ():
            if self.name_of(path) not in shared and (path / MANIFEST).is_file():
                self.share(path, MANIFEST)
        return runs

    def read_note(self, path: Path) -> str | None:
        """A small file that, unlike a finished folder, may be replaced. The object store's copy counts."""
        local = path.read_text("utf-8") if path.exists() else None
        if not self.mirror or (shared := self.mirror.read(self.name_of(path))) is None:
            return local
        if shared != local:
            files.write_atomically(path, shared)
        return shared

    def write_note(self, path: Path, text: str) -> None:
        if self.mirror:
            self.mirror.write(self.name_of(path), text)
        files.write_atomically(path, text)

    def sweep(self) -> None:
        files.sweep(self.root / "tmp")

    def _shelf(self, fingerprint: str) -> Path:
        return self.root / "cache" / fingerprint[:_NAME_DIGITS]
