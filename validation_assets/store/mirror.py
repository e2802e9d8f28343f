"""The store's finished folders on an object store.

An object store cannot rename a folder, so one file of each is written last and marks it as whole.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from validation_assets.records.execution import Remote


@dataclass(frozen=True)
class Mirror:
    remote: Remote

    def finished(self, parent: str, last: str) -> list[str]:
        """The whole folders directly below `parent`, which may hold `*`, named relative to the store."""
        system, root = self._open()
        marks = system.glob(f"{root}/{parent}/*/{last}")
        return [mark.removeprefix(f"{root}/").removesuffix(f"/{last}") for mark in marks]

    def upload(self, folder: Path, name: str, last: str) -> None:
        system, root = self._open()
        if system.exists(f"{root}/{name}/{last}"):
            return
        files = [path for path in folder.rglob("*") if path.is_file()]
        for path in sorted(files, key=lambda path: path == folder / last):
            target = f"{root}/{name}/{path.relative_to(folder).as_posix()}"
            if "s3" not in system.protocol:  # there it would try to make the bucket
                system.makedirs(target.rpartition("/")[0], exist_ok=True)
            system.put_file(str(path), target)

    def download(self, name: str, folder: Path) -> None:
        system, root = self._open()
        if not (sources := system.find(f"{root}/{name}")):
            raise FileNotFoundError(f"{self.remote.url}/{name} is not in the object store.")
        for source in sources:
            path = folder / source.removeprefix(f"{root}/{name}/")
            if path.resolve().is_relative_to(folder.resolve()):
                path.parent.mkdir(parents=True, exist_ok=True)
                system.get_file(source, str(path))

    def _open(self) -> tuple[Any, str]:
        from fsspec.core import url_to_fs

        # Other machines write too, so a listing must never be remembered.
        system, root = url_to_fs(self.remote.url, use_listings_cache=False, **self.remote.options)
        return system, root.rstrip("/")
