"""A version of a model, and what a place that holds such versions must do."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from validation_assets.records.hashing import fingerprint
from validation_assets.records.result import CaseResult


@dataclass(frozen=True)
class Version:
    name: str
    """A file's name, or a registry's version number."""
    content: str
    """Tells apart two models that were given the same name."""

    @property
    def label(self) -> str:
        return f"{self.name}@{self.content[:12]}"

    @property
    def key(self) -> str:
        return fingerprint(self.label)[:16]


class Shelf(Protocol):
    def versions(self) -> list[Version]:
        """Those that are ready to be validated, oldest first."""

    def faults(self) -> dict[str, str]:
        """By name, why each thing that arrived as a version cannot be validated."""

    def ignored(self) -> list[str]:
        """The names of things that are there, and are no versions."""

    def copy(self, version: Version, path: Path) -> None:
        """Write the model to `path`, as a file or folder that the `saved` backend reads."""

    def incumbent(self) -> Version | None:
        """The version in use, where the shelf is what decides that."""

    def report(self, version: Version, result: CaseResult) -> None:
        """Leave the verdict beside the version. Never promotes anything."""
