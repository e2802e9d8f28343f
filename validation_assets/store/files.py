"""Writing so that a kill or a full disk leaves either the whole of something or none of it."""

import os
import shutil
import socket
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from validation_assets.records.hashing import file_hash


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
    holder = Path(tempfile.mkdtemp(prefix=f"{socket.gethostname()}@{os.getpid()}@", dir=scratch))
    try:
        (holder / "new").mkdir()
        yield holder / "new"
    finally:
        shutil.rmtree(holder, ignore_errors=True)


def sweep(scratch: Path) -> None:
    """Remove the staging folders of this machine's processes that were killed."""
    for holder in scratch.glob(f"{socket.gethostname()}@*@*"):
        # Containers can share a host name and a store while each sees only its own processes.
        idle = time.time() - holder.stat().st_mtime > 86_400 if holder.exists() else False
        if idle and not psutil.pid_exists(int(holder.name.split("@")[1])):
            shutil.rmtree(holder, ignore_errors=True)


def hashes_below(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): file_hash(path) for path in files}
