"""Validates each version that a case watches exactly once, whatever is killed or restarted."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock

from validation_assets.case.case import Case
from validation_assets.case.watch import Watch
from validation_assets.operations.alerts import Alerts
from validation_assets.operations.versions.folder import Folder
from validation_assets.operations.versions.registry import ModelRegistry
from validation_assets.operations.versions.version import Shelf, Version
from validation_assets.operations.versions.version_case import CANDIDATE, IN_USE, version_case
from validation_assets.records.cell import Cell
from validation_assets.records.errors import InputError
from validation_assets.records.hashing import fingerprint
from validation_assets.records.result import CaseResult
from validation_assets.records.trouble import Trouble
from validation_assets.records.verdict import Outcome, Verdict
from validation_assets.store.run import Run
from validation_assets.store.store import Store

_MOST_RUNS = 3
"""Of a version whose cells keep being lost, as to a timeout. The last of them stands."""


@dataclass(frozen=True)
class Watcher:
    case: Case
    watch: Watch
    store: Store

    @cached_property
    def shelf(self) -> Shelf:
        if self.watch.folder:
            return Folder(self.watch.folder, self.watch.settle_seconds)
        return ModelRegistry(
            str(self.watch.registry), self.watch.tracking_uri, self.watch.alias, self.watch.registry_uri
        )

    @property
    def name(self) -> str:
        """Of the case whose runs are the versions'."""
        return f"{self.case.name[:90]}.versions"

    def pending(self, alerts: Alerts) -> list[Version]:
        """Raises if the shelf cannot be read. Whatever else keeps a version from a verdict is an alert."""
        try:
            self._note_incumbent(alerts)
            versions = [version for version in self.shelf.versions() if not self._is_done(version)]
            faults = self.shelf.faults()
        except Exception as error:  # each registry has errors of its own
            alerts.trouble(self.trouble("", str(error) or type(error).__name__))
            raise
        for subject, cause in faults.items():
            alerts.trouble(self.trouble(subject, cause))
        still_open = {*faults, *(version.label for version in (*versions, self.shelf.incumbent()) if version)}
        for each in alerts.troubles():
            if (each.pack, each.case) == (self.case.pack, self.name) and each.subject not in still_open:
                alerts.clear(each.pack, each.case, each.subject)
        return versions

    def trouble(self, subject: str, cause: str) -> Trouble:
        return Trouble(case=self.name, pack=self.case.pack, subject=subject, cause=cause)

    def freeze_once(self, version: Version, freeze: Callable[[], Run]) -> Run:
        """`freeze` must give the version's label as the release: that run is the record."""
        with self._lock(version):
            runs = self._earlier_runs(version)
            return runs[-1] if self._is_settled([run.result for run in runs]) else freeze()

    def finish(self, version: Version, alerts: Alerts) -> Run | None:
        """Tell the shelf and the team, once. None while the version is to be tried again."""
        with self._lock(version):
            runs = self._earlier_runs(version)
            if not self._is_settled([run.result for run in runs]):
                return None
            result = runs[-1].result
            if not self._is_done(version):
                self.shelf.report(version, result)
                if result.standing is not Verdict.PASS:
                    alerts.result(result, version.label)
                self.store.write_note(
                    self._note(version), f"{version.label} {result.verdict} {result.run_id}\n"
                )
            alerts.clear(self.case.pack, self.name, version.label)
        return runs[-1]

    def _note_incumbent(self, alerts: Alerts) -> None:
        """Or it would count as new on the day that another version takes its place."""
        if not (in_use := self.shelf.incumbent()) or self._is_done(in_use):
            return
        if any(
            self._note(in_use).parent.glob("*.txt")
        ):  # the first incumbent had nothing to be compared with
            alerts.trouble(self.trouble(in_use.label, "It was put to use before it was validated."))
        self.store.write_note(self._note(in_use), f"{in_use.label} was in use\n")

    def _is_done(self, version: Version) -> bool:
        return self._note(version).exists() or self.store.read_note(self._note(version)) is not None

    def _is_settled(self, results: list[CaseResult]) -> bool:
        """A model's own error is a result. A lost worker, a timeout or a full disk says nothing of it."""
        if not results or len(results) >= _MOST_RUNS or results[-1].verdict is Verdict.FAIL:
            return bool(results)
        cells = (cell for cell in (*results[-1].cells, *results[-1].extra_cells) if cell.step != "contrast")
        return not any(self._was_lost(cell) for cell in cells if cell.failed)

    def _was_lost(self, cell: Cell) -> bool:
        entry = self.store.find(cell.fingerprint)
        if entry is None:
            return cell.outcome not in (Outcome.ERROR, Outcome.UNSUPPORTED)
        return not entry.record["reusable"] or entry.record["cell"]["outcome"] != cell.outcome

    def _earlier_runs(self, version: Version) -> list[Run]:
        """A damaged or edited run vouches for nothing, and does not hold up other versions."""
        runs = []
        for run in map(Run, self.store.runs(self.name)):
            with suppress(OSError, ValueError):
                own = (run.report.pack, run.report.provenance.release) == (self.case.pack, version.label)
                runs += [run] if own and not run.changes() else []
        return runs

    def case_for(self, version: Version) -> Case:
        if (in_use := self.shelf.incumbent()) == version:
            raise InputError(f"Version {version.name} is now in use, and cannot be compared with itself.")
        roles = {IN_USE: in_use, CANDIDATE: version}
        saved = {name: self._saved(name, each) for name, each in roles.items() if each}
        return version_case(self.case, self.watch, self.name, saved)

    def _saved(self, name: str, version: Version) -> dict[str, Any]:
        """The model is copied, so that a file replaced meanwhile cannot change what is being judged."""
        path = self.store.root / "inputs" / version.content[:32] / Path(version.name).name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with self.store.staging() as folder:
                self.shelf.copy(version, folder / "model")
                (folder / "model").replace(path)
        known = self.watch.model_dump(include={"columns", "classes"})
        return {"backend": "saved", "name": name, "model": path, "version": version.label, **known}

    def _note(self, version: Version) -> Path:
        key = fingerprint(self.case.pack, version.key)[:16]  # another pack may have a case of this name
        return self.store.root / "watched" / self.case.name / f"{key}.txt"

    def _lock(self, version: Version) -> FileLock:
        return FileLock(self._note(version).with_suffix(".lock"))
