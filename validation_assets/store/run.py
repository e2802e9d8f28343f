"""Reading and verifying a frozen run."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from validation_assets.config.files import hashes_below
from validation_assets.records import limits
from validation_assets.records.errors import InputError
from validation_assets.records.hashing import fingerprint
from validation_assets.records.long_arrays import is_long
from validation_assets.records.result import FORMAT, CaseResult, Report
from validation_assets.store.tables import LazyTables, is_litter
from validation_assets.tables.sources import has_changed

MANIFEST = "manifest.json"
REPORT = "dossier.json"


def manifest_text(run_id: str, files: dict[str, str]) -> str:
    """The seal makes an edit to the manifest itself show."""
    content = {"format": FORMAT, "run_id": run_id, "files": files}
    return json.dumps(content | {"seal": fingerprint(content)}, indent=1) + "\n"


def run_id_of(files: dict[str, str]) -> str:
    """Covers the case, each cell's inputs, the evidence and the findings; not the date or the dossier."""
    named = ("case.json", "inputs.json", "findings.json")
    covered = {
        name: digest for name, digest in files.items() if name in named or name.startswith("evidence/")
    }
    return fingerprint(covered)[:16]


@dataclass(frozen=True)
class Run:
    path: Path

    @classmethod
    def open(cls, path: Path) -> "Run":
        """Refuses a folder that is no run or has a newer format. It does not verify."""
        if not any((path / name).is_file() for name in (MANIFEST, REPORT)):
            raise InputError(f"{path} is not a run: it has no {MANIFEST}. Runs lie in <store>/runs/<case>/.")
        run = cls(path.resolve())
        if isinstance(found := run.manifest.get("format"), int) and found > FORMAT:
            raise InputError(
                f"{path} has format {found}, and this Assay reads up to format {FORMAT}. Upgrade Assay."
            )
        return run

    @classmethod
    def open_verified(cls, path: Path) -> "Run":
        run = cls.open(path)
        if changes := run.changes():
            raise InputError(f"{path} has changed since it was frozen:", *changes)
        return run

    @cached_property
    def manifest(self) -> dict[str, Any]:
        """Empty if it is gone or unreadable, which `changes` reports."""
        try:
            return dict(json.loads((self.path / MANIFEST).read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    @cached_property
    def report(self) -> Report:
        return Report.model_validate_json((self.path / REPORT).read_bytes())

    @property
    def result(self) -> CaseResult:
        # A run holds no path to itself, so that it can be moved.
        return self.report.result.model_copy(
            update={"run_dir": self.path, "dossier": self.path / "dossier.html"}
        )

    @property
    def case_settings(self) -> dict[str, Any]:
        return dict(json.loads((self.path / "case.json").read_bytes()))

    @property
    def tables(self) -> LazyTables:
        return LazyTables.in_folder(self.path / "evidence")

    def refuse_loading(self) -> None:
        """To be called before its evidence is judged again, which takes all of it into memory."""
        if is_long(rows := self.result.rows) and "predictions" in self.tables:
            raise InputError(
                f"{self.path} has {rows:,} rows, and a run is judged again only up to {limits.ROWS:,}. "
                "Run assay swap on its prediction files."
            )

    @property
    def models(self) -> dict[str, Path]:
        folder = self.path / "models"
        return {
            path.relative_to(folder).as_posix(): path
            for path in sorted(folder.glob("*/*.pkl"))
            if not is_litter(path.name)
        }

    def changes(self) -> list[str]:
        """Every way in which the run's own files differ from its manifest."""
        recorded = self.manifest.get("files")
        if not isinstance(recorded, dict):
            return [f"{MANIFEST} is missing or unreadable."]
        found = {
            name: each
            for name, each in hashes_below(self.path).items()
            if name in recorded or not is_litter(name)
        }
        del found[MANIFEST]
        changes = [f"{name} is missing." for name in recorded if name not in found]
        changes += [f"{name} was added." for name in found if name not in recorded]
        links = (path for path in self.path.rglob("*") if path.is_symlink() and not path.is_file())
        changes += [f"{path.relative_to(self.path)} was added." for path in links]
        changes += [
            f"{name} has changed." for name in found if recorded.get(name, found[name]) != found[name]
        ]
        if (self.path / MANIFEST).read_bytes() != manifest_text(run_id_of(recorded), recorded).encode():
            changes.append(f"{MANIFEST} has changed.")
        return changes

    def source_notes(self) -> list[str]:
        """Files that the run read and that have changed since. They are not part of it."""
        notes = []
        for name, digest in self.report.facts.sources.items():
            if not Path(name).exists():
                notes.append(f"The source {name} is no longer there.")
            elif has_changed(name, digest):
                notes.append(f"The source {name} has changed since the run.")
        return notes
