"""The cases that judge new model versions. A partition is one version of one watching case."""

import json
import re
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from validation_assets.case.case import Case
from validation_assets.case.translate import build_case
from validation_assets.config.files import write_atomically
from validation_assets.operations.versions.version import Version
from validation_assets.operations.versions.watcher import Watcher
from validation_assets.records.hashing import fingerprint
from validation_assets.resources.catalog import Catalog
from validation_assets.resources.refusal import StageRefusal
from validation_assets.store.run import Run


def version_key(case: str, version: Version) -> str:
    """Dagster allows no "..." or control code in a key, and its UI reads commas and brackets as syntax."""
    return case + "/" + re.sub(r"\.{3,}|[^\w.@ ()+=-]", "_", version.label)


class VersionCatalog(Catalog):
    @cached_property
    def watchers(self) -> dict[str, Watcher]:
        return {case.name: Watcher(case, case.watch, self.store) for case in self.cases if case.watch}

    def watcher(self, key: str) -> Watcher:
        return self.watchers[super().__getitem__(key.partition("/")[0]).name]

    def admit(self, key: str) -> Version:
        """Fix the model and the case that the later stages see, whatever changes meanwhile."""
        watcher = self.watcher(key)
        for version in watcher.shelf.versions():
            if version_key(watcher.case.name, version) == key:
                case = watcher.case_for(version).model_dump(mode="json")
                write_atomically(self._note(key), json.dumps([version.name, version.content, case]))
                return version
        raise StageRefusal(f"{key} was removed, replaced or put to use before it was validated.")

    def version(self, key: str) -> Version:
        return self._admitted(key)[0]

    def __getitem__(self, key: str) -> Case:
        return self._admitted(key)[1]

    def frozen(self, key: str, freeze: Callable[[str | None], Run]) -> Run:
        version = self.version(key)
        return self.watcher(key).freeze_once(version, lambda: freeze(version.label))

    def _admitted(self, key: str) -> tuple[Version, Case]:
        try:
            name, content, case = json.loads(self._note(key).read_bytes())
        except FileNotFoundError:
            raise StageRefusal(f"Materialize versions/model for {key} first.") from None
        return Version(name, content), build_case(case)

    def _note(self, key: str) -> Path:
        name = fingerprint(self.watcher(key).case.pack, key)[:32]
        return self.store.root / "current" / "versions" / "model" / f"{name}.json"
