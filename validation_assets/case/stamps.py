"""Marks of a case's present state, cheap enough to take every few seconds. They tell what an edit affects.

Reuse never rests on them: that is decided by fingerprints, which read every byte.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from validation_assets.case.case import Case
from validation_assets.records.hashing import fingerprint

CasePart = Literal["data", "backends", "settings"]


def case_stamps(case: Case) -> dict[CasePart, str]:
    """Each part covers those before it, and `settings` the whole case."""
    settings = case.model_dump(mode="json")
    data = [settings["data"], settings["split"]]
    parts: dict[CasePart, object] = {
        "data": data,
        "backends": [data, settings["backends"]],
        "settings": settings | {"watch": None},
    }
    return {name: fingerprint(part, list(_files_named(part)))[:16] for name, part in parts.items()}


def _files_named(value: object) -> Iterator[tuple[int, int]]:
    if isinstance(value, str) and value.startswith("/"):
        with suppress(OSError, ValueError):
            status = Path(value).stat()
            yield status.st_size, status.st_mtime_ns
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _files_named(inner)
