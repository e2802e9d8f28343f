"""The store's finished folders on an object store.

An object store cannot rename a folder, so one file of each is written last and marks it as whole.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from validation_assets.records.errors import InputError
from validation_assets.records.execution import Remote


@dataclass(frozen=True)
class Mirror:
    remote: Remote

    def finished(self, parent: str, last: str) -> list[str]:
        """The whole folders directly below `parent`, which may end in `/*`, named relative to the store."""
        folder, depth = parent.removesuffix("/*"), parent.count("/") + 2
        with self._opened() as (system, root):
            names = [name.removeprefix(f"{root}/") for name in _files_below(system, f"{root}/{folder}")]
        marks = (name for name in names if name.count("/") == depth and name.endswith(f"/{last}"))
        return [mark.removesuffix(f"/{last}") for mark in marks]

    def upload(self, folder: Path, name: str, last: str) -> None:
        files = [path for path in folder.rglob("*") if path.is_file()]
        with self._opened() as (system, root):
            if system.exists(f"{root}/{name}/{last}"):
                return
            for path in sorted(files, key=lambda path: path == folder / last):
                target = f"{root}/{name}/{path.relative_to(folder).as_posix()}"
                system.put_file(str(path), _with_parent(system, target))

    def download(self, name: str, folder: Path) -> None:
        with self._opened() as (system, root):
            if not (sources := _files_below(system, f"{root}/{name}")):
                raise FileNotFoundError(f"{name} is not there")
            for source in sources:
                path = folder / source.removeprefix(f"{root}/{name}/")
                if path.resolve().is_relative_to(folder.resolve()):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    system.get_file(source, str(path))

    def read(self, name: str) -> str | None:
        with self._opened() as (system, root):
            try:
                return str(system.cat_file(f"{root}/{name}").decode("utf-8", "replace"))
            except FileNotFoundError:
                return None

    def write(self, name: str, text: str) -> None:
        with self._opened() as (system, root):
            system.pipe_file(_with_parent(system, f"{root}/{name}"), text.encode())

    @contextmanager
    def _opened(self) -> Iterator[tuple[Any, str]]:
        from fsspec.core import url_to_fs

        try:
            # Other machines write too, so a listing must never be remembered.
            system, root = url_to_fs(self.remote.url, use_listings_cache=False, **self.remote.options)
        except (ValueError, ImportError) as error:
            raise InputError(f"The profile's remote cannot be used: {error}") from None
        try:
            yield system, root.rstrip("/")
        except Exception as error:  # each file system has errors of its own, which name neither end
            raise OSError(f"The object store at {root} failed: {type(error).__name__}: {error}") from error


def _files_below(system: Any, folder: str) -> list[str]:
    """All of them, or an error. fsspec's `glob` and `walk` leave out a folder that they cannot list."""
    if "s3" in system.protocol:  # one flat listing, which also refuses a bucket that is not there
        return list(system.find(folder))
    try:
        listing = system.ls(folder, detail=True)
    except FileNotFoundError:
        return []
    folders = [each["name"] for each in listing if each["type"] == "directory"]
    below = [name for each in folders if each.rstrip("/") != folder for name in _files_below(system, each)]
    return sorted([*(each["name"] for each in listing if each["type"] != "directory"), *below])


def _with_parent(system: Any, target: str) -> str:
    if "s3" not in system.protocol:  # there it would try to make the bucket
        system.makedirs(target.rpartition("/")[0], exist_ok=True)
    return target
