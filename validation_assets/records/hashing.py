"""The one hash behind fingerprints, run ids and random streams."""

import hashlib
import json
from functools import cache
from importlib import metadata
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic_core import to_jsonable_python


def fingerprint(*parts: object) -> str:
    """SHA-256 of values that can be written as JSON. The order of a mapping's keys does not matter."""
    text = json.dumps(to_jsonable_python(parts), sort_keys=True, separators=(",", ":"))
    return content_hash(text.encode())


def content_hash(content: bytes | memoryview) -> str:
    return hashlib.sha256(content).hexdigest()


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def table_hash(table: pd.DataFrame) -> str:
    """Covers names, types, values and row order, but not the index."""
    digest = hashlib.sha256()
    for name, column in table.items():
        digest.update(json.dumps([str(name), str(column.dtype)]).encode())
        digest.update(pd.util.hash_pandas_object(column, index=False, categorize=False).to_numpy().tobytes())
        if column.dtype.kind == "O":  # pandas hashes a gap as the text "None" or "nan"
            digest.update(column.isna().to_numpy().tobytes())
    return digest.hexdigest()


def code_hash(*paths: Path) -> str:
    """Covers the given Python files, and those below the given folders, wherever they are installed."""
    files = [file for path in paths for file in (sorted(path.rglob("*.py")) if path.is_dir() else [path])]
    return fingerprint([(file.name, file_hash(file)) for file in files])


@cache
def library_version(distribution: str) -> str | None:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return None


def stream(seed: int, *names: object) -> np.random.Generator:
    """A random stream derived by name, so that drawing from one never moves another."""
    return np.random.default_rng(int(fingerprint(seed, *names), 16))
