"""Model files in a watched folder."""

import logging
import pickle
import shutil
import time
import zlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from validation_assets.backends.foreign.reading import check_file
from validation_assets.operations.versions.version import Version
from validation_assets.records.errors import InputError
from validation_assets.records.hashing import file_hash
from validation_assets.records.result import CaseResult

MODEL_SUFFIXES = (".txt", ".lgb", ".model", ".joblib", ".pkl", ".pickle")
_ZLIB_OR_GZIP = zlib.MAX_WBITS | 32


@dataclass(frozen=True)
class Folder:
    path: Path
    settle_seconds: float

    def versions(self) -> list[Version]:
        if not self.path.is_dir():  # a mistyped or unmounted folder must not look like an empty one
            raise InputError(f"The watched folder {self.path} is not there.")
        found = []
        for path in self.path.glob("[!.]*"):
            if path.suffix.lower() not in MODEL_SUFFIXES:
                continue
            try:
                changed = path.stat().st_ctime  # unlike mtime, it is not carried over by a copy
                if time.time() - changed >= self.settle_seconds and (digest := _hash_if_whole(path, changed)):
                    found.append((changed, path.name, digest))
            except OSError as error:
                logging.getLogger("assay").warning("%s waits, since it cannot be read: %s", path, error)
        return [Version(name, digest) for _, name, digest in sorted(found)]

    def faults(self) -> dict[str, str]:
        return {}

    def ignored(self) -> list[str]:
        return []

    def copy(self, version: Version, path: Path) -> None:
        shutil.copyfile(self.path / version.name, path)
        if file_hash(path) != version.content:
            raise InputError(f"{version.name} changed after it was noticed. It counts as a new version.")

    def incumbent(self) -> None:
        return None

    def report(self, version: Version, result: CaseResult) -> None:
        """The folder is the user's, so nothing is written to it."""


@lru_cache(maxsize=4096)
def _hash_if_whole(path: Path, _changed: float) -> str | None:
    """None for a file that ends too early, as one does whose copy has stalled."""
    try:
        check_file(path)
    except InputError:
        return None
    content = path.read_bytes()
    if content.startswith(pickle.PROTO) and not content.endswith(pickle.STOP):
        return None
    if content.startswith((b"\x78", b"\x1f\x8b")):  # as joblib compresses
        try:
            zlib.decompress(content, _ZLIB_OR_GZIP)
        except zlib.error:
            return None
    return file_hash(path)
