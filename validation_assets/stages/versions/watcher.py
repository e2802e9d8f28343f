"""Validates each version that a case watches exactly once, whatever is killed or restarted."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from validation_assets.loading.case import Case
from validation_assets.loading.translate import build_case
from validation_assets.loading.watch import Watch
from validation_assets.records.result import CaseResult
from validation_assets.stages.versions.folder import Folder
from validation_assets.stages.versions.registry import ModelRegistry
from validation_assets.stages.versions.version import Shelf, Version
from validation_assets.store.files import write_atomically
from validation_assets.store.run import Run
from validation_assets.store.store import Store

CANDIDATE = "new_version"


@dataclass(frozen=True)
class Watcher:
    case: Case
    watch: Watch
    store: Store

    @cached_property
    def shelf(self) -> Shelf:
        if self.watch.folder:
            return Folder(self.watch.folder, self.watch.settle_seconds)
        return ModelRegistry(str(self.watch.registry), self.watch.tracking_uri, self.watch.alias)

    def pending(self) -> list[Version]:
        return [version for version in self.shelf.versions() if not self._note(version).exists()]

    def is_busy_with(self, version: Version) -> bool:
        try:
            with self._lock(version).acquire(blocking=False):
                return False
        except Timeout:
            return True

    def validate(
        self, version: Version, run: Callable[[Case], CaseResult], notify: Callable[[CaseResult], None]
    ) -> CaseResult:
        """`run` must freeze its run with the version's label as the release: that run is the record."""
        with self._lock(version):
            result = self._earlier_result(version) or run(self._case_for(version))
            if not self._note(version).exists():
                self.shelf.report(version, result)
                notify(result)
                write_atomically(self._note(version), f"{version.label} {result.verdict} {result.run_id}\n")
        return result

    @property
    def _name(self) -> str:
        return f"{self.case.name[:90]}.versions"

    def _earlier_result(self, version: Version) -> CaseResult | None:
        runs = map(Run.open, self.store.runs(self._name))
        return next((run.result for run in runs if run.report.provenance.release == version.label), None)

    def _case_for(self, version: Version) -> Case:
        swap = self.case.swap.model_dump(exclude_none=True) if self.case.swap else {}
        swap |= self.watch.thresholds.model_dump(exclude_unset=True) if self.watch.thresholds else {}
        swap |= {"incumbent": self.watch.incumbent or swap["incumbent"], "candidate": CANDIDATE}
        kept = (swap["incumbent"], swap.get("baseline"))
        backends: list[Any] = [backend for backend in self.case.backends if backend.name in kept]
        if in_use := self.shelf.incumbent():
            swap["incumbent"] = "in_use"
            backends.append(self._saved("in_use", in_use))
        backends.append(self._saved(CANDIDATE, version))
        # What the case expects of its own backends must not excuse a new version.
        own = {"name": self._name, "backends": backends, "swap": swap, "watch": None, "expect": None}
        return build_case(self.case.model_dump(mode="json") | own)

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
        return self.store.root / "watched" / self.case.name / f"{version.key}.txt"

    def _lock(self, version: Version) -> FileLock:
        return FileLock(self._note(version).with_suffix(".lock"))
