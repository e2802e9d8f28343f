"""Where a table came from: a file, a folder of files, or a query. `Facts.sources` holds their hashes."""

from pathlib import Path

from validation_assets.records.hashing import file_hash, fingerprint

_NOT_PARTS = (".", "_", "~$")
"""Hidden files, Spark's markers and Excel's locks."""


def is_query(path: Path) -> bool:
    return path.suffix.lower() == ".sql" and not path.is_dir()


def files_in(folder: Path) -> list[Path]:
    """The parts of a table, in the order of their names."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(part.startswith(_NOT_PARTS) for part in path.relative_to(folder).parts)
    )


def source_hash(path: Path) -> str:
    """Of a file or a folder. A query has that of its result, which only reading it gives."""
    if not path.is_dir():
        return file_hash(path)
    return fingerprint([(file.relative_to(path).as_posix(), file_hash(file)) for file in files_in(path)])


def has_changed(name: str, digest: str) -> bool:
    """Whether a source is still there and differs. A query is not run again to find out."""
    path = Path(name)
    return path.exists() and not is_query(path) and source_hash(path) != digest
