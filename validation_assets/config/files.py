"""Writing so that a kill or a full disk leaves either the whole of something or none of it."""

import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from validation_assets.records.hashing import file_hash

_IN_USE = "in-use.lock"


def write_atomically(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.write_text(text, encoding="utf-8")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def staging(scratch: Path) -> Iterator[Path]:
    """A new folder to fill and then rename into place. What is not renamed is removed."""
    scratch.mkdir(parents=True, exist_ok=True)
    holder = Path(tempfile.mkdtemp(dir=scratch))
    try:
        with FileLock(holder / _IN_USE):
            (holder / "new").mkdir()
            yield holder / "new"
    finally:
        shutil.rmtree(holder, ignore_errors=True)


def sweep(scratch: Path) -> None:
    """Remove the staging folders of commands that were killed: the system has released their locks."""
    for new in scratch.glob("*/new"):
        with suppress(OSError), FileLock(new.with_name(_IN_USE), blocking=False):
            shutil.rmtree(new.parent)


def hashes_below(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): file_hash(path) for path in files}
