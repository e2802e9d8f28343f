"""Model files and folders in a watched folder."""

import codecs
import pickle
import re
import shutil
import time
import zlib
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from validation_assets.backends.foreign.reading import check_file
from validation_assets.config.files import hashes_below
from validation_assets.operations.versions.version import Version
from validation_assets.records.errors import InputError, listed
from validation_assets.records.hashing import file_hash, fingerprint
from validation_assets.records.result import CaseResult

MODEL_SUFFIXES = (".joblib", ".pkl", ".pickle", ".skops", ".onnx", ".cbm", ".ubj", ".lgb", ".model")
_SHARED_WITH_NOTES = (".txt", ".json")
_MODEL_START = re.compile(
    rb'(\xef\xbb\xbf)?\s*(tree\s*([\r\n]|$)|\{.*"(learner|features_info|tree_info)"\s*:)', re.DOTALL
)
"""LightGBM's text, and the JSON of XGBoost, CatBoost or LightGBM."""
_NO_MODELS = {".md", ".rst", ".pdf", ".html", ".png", ".yaml", ".yml", ".csv", ".log", ".ini", ".db"}
_ON_THEIR_WAY = {".part", ".partial", ".tmp", ".crdownload", ".filepart", ".lock", ".sha256", ".md5"}
_ZLIB_OR_GZIP = zlib.MAX_WBITS | 32


@dataclass
class _Survey:
    versions: list[tuple[float, str, str]] = field(default_factory=list)
    faults: dict[str, str] = field(default_factory=dict)
    ignored: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Folder:
    path: Path
    settle_seconds: float

    def versions(self) -> list[Version]:
        return [Version(name, digest) for _, name, digest in sorted(self._survey().versions)]

    def faults(self) -> dict[str, str]:
        return self._survey().faults

    def ignored(self) -> list[str]:
        return self._survey().ignored

    def copy(self, version: Version, path: Path) -> None:
        source = self.path / version.name
        if source.is_dir():
            shutil.copytree(source, path)
        else:
            shutil.copyfile(source, path)
        if _content(path) != version.content:
            raise InputError(f"{version.name} changed after it was noticed. It counts as a new version.")

    def incumbent(self) -> None:
        return None

    def report(self, version: Version, result: CaseResult) -> None:
        """The folder is the user's, so nothing is written to it."""

    def _survey(self) -> _Survey:
        if not self.path.is_dir():  # a mistyped or unmounted folder must not look like an empty one
            raise InputError(f"The watched folder {self.path} is not there.")
        found = _Survey()
        # Unlike `glob`, `iterdir` raises for a folder that may not be read.
        for path in sorted(path for path in self.path.iterdir() if not path.name.startswith(".")):
            try:
                # Unlike mtime, ctime is not carried over by a copy.
                changed = max(each.stat().st_ctime for each in (path, *path.rglob("*")))
                if time.time() - changed < self.settle_seconds:
                    continue
                if _is_beside_the_point(path):
                    found.ignored.append(path.name)
                else:
                    found.versions.append((changed, path.name, _hash_of_whole(path, changed)))
            except (InputError, OSError) as error:
                if path.exists() or path.is_symlink():  # else it was moved away meanwhile
                    found.faults[path.name] = str(error)
        return found


def _is_beside_the_point(path: Path) -> bool:
    """Whatever is not known to be harmless is taken for a model, and reported if it cannot be read."""
    suffix = path.suffix.lower()
    if path.is_dir():
        return suffix in _ON_THEIR_WAY or not any(path.iterdir())
    if suffix in ("", *_SHARED_WITH_NOTES):
        with path.open("rb") as file:
            start = file.read(4096)
        is_binary = b"\0" in start and not start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return not (is_binary or _MODEL_START.match(start))
    return suffix in _NO_MODELS | _ON_THEIR_WAY


@lru_cache(maxsize=4096)
def _hash_of_whole(path: Path, _changed: float) -> str:
    check_file(path)
    if path.is_file():
        if path.suffix.lower() not in (known := (*MODEL_SUFFIXES, *_SHARED_WITH_NOTES)):
            kind = f"{path.suffix} file" if path.suffix else "file without a suffix"
            raise InputError(f"Assay reads no {kind}, only {listed(known, 20)}.")
        if _ends_early(path.read_bytes()):
            raise InputError("The file is cut short. It is validated once it has been copied whole.")
    return _content(path)


def _ends_early(content: bytes) -> bool:
    if content.startswith((b"\x78", b"\x1f\x8b")):  # as joblib compresses
        try:
            zlib.decompress(content, _ZLIB_OR_GZIP)
        except zlib.error:
            return True
    return content.startswith(pickle.PROTO) and not content.endswith(pickle.STOP)


def _content(path: Path) -> str:
    if path.is_file():
        return file_hash(path)
    return fingerprint({name: each for name, each in hashes_below(path).items() if not name.endswith(".pyc")})
