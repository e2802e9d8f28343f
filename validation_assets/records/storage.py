"""The evidence store, as a capability sees it: a folder, and perhaps its copy on an object store."""

from pathlib import Path
from typing import Protocol


class RemoteFiles(Protocol):
    def read(self, name: str) -> str | None: ...

    def write(self, name: str, text: str) -> None: ...


class Storage(Protocol):
    @property
    def root(self) -> Path: ...

    @property
    def mirror(self) -> RemoteFiles | None: ...

    def name_of(self, path: Path) -> str:
        """The name under which the mirror holds a file of the store."""
