"""The evidence store, as a capability sees it: a folder, and perhaps its copy on an object store."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol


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


class FinishedWork(Protocol):
    @property
    def path(self) -> Path: ...

    @property
    def record(self) -> dict[str, Any]: ...


class WorkCache(Protocol):
    """Finished work by its fingerprint."""

    def find(self, fingerprint: str) -> FinishedWork | None: ...

    def staging(self) -> AbstractContextManager[Path]:
        """A folder that is removed unless it is committed."""

    def commit(self, folder: Path, fingerprint: str, record: dict[str, Any]) -> FinishedWork: ...
