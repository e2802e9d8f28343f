"""The result of the SQL query in a file. The database's secret comes from the environment alone."""

import os
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd
import sqlalchemy
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from validation_assets.records import limits
from validation_assets.records.errors import InputError
from validation_assets.tables.contents import TypedTable
from validation_assets.tables.formats import decoded
from validation_assets.tables.read_options import SECRET_KEY, ReadOptions

URL_VARIABLE, PASSWORD_VARIABLE = "ASSAY_DATABASE_URL", "ASSAY_DATABASE_PASSWORD"
_BATCH = 10_000

Row = tuple[Any, ...]


def run_query(path: Path, options: ReadOptions) -> TypedTable:
    names: list[str] = []
    rows: list[Row] = []
    size = 0
    for names, batch in query_batches(path, options):  # noqa: B007
        rows += batch
        size += sum(len(v) if isinstance(v, str | bytes) else 8 for row in batch for v in row)
        limits.refuse_above(limits.ROWS, len(rows), "rows")
        limits.refuse_above(limits.FILE_BYTES, size, "bytes")
    frame = pd.DataFrame(rows, columns=names, dtype=object)
    return TypedTable(frame, lambda: pd.DataFrame.from_records(rows, columns=names, coerce_float=True))


def query_batches(path: Path, options: ReadOptions) -> Iterator[tuple[list[str], list[Row]]]:
    """The column names with each batch of rows."""
    limits.refuse_above(limits.DOCUMENT_BYTES, path.stat().st_size, "bytes")
    if not (query := decoded(path.read_bytes(), options).strip()):
        raise InputError("holds no query.")
    url = _url(options.database or URL_VARIABLE)
    try:
        yield from _fetched(url, query)
    except ImportError as error:
        how = 'From the Assay checkout, run: pip install ".[postgres]"' * ("postgresql" in url.drivername)
        raise InputError(f"needs the driver {error.name}, which is not installed. {how}".strip()) from None
    except (SQLAlchemyError, ValueError, TypeError) as error:
        # Not chained, since a driver's error may quote the address.
        raise InputError(f"the query failed: {_scrubbed(getattr(error, 'orig', error), url)}") from None


def _url(database: str) -> sqlalchemy.URL:
    if not (text := database if "://" in database else os.environ.get(database)):
        raise InputError(
            f"is a query, but the environment variable {database} is not set. Put a URL such as "
            "postgresql://user:password@host/name in it, or name the database with --database."
        )
    try:
        url = sqlalchemy.make_url(text)
    except (ArgumentError, ValueError):
        raise InputError("the database's URL is not like postgresql://user@host/name.") from None
    if "@" in (url.host or ""):
        raise InputError('the password in the database\'s URL holds an "@". Write it as %40.')
    if url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername=f"postgresql+{'psycopg' if find_spec('psycopg') else 'psycopg2'}")
    if url.get_backend_name() == "sqlite":
        if "uri" not in url.query and not Path(url.database or "").is_file():  # connecting would create it
            raise InputError(f"the SQLite database {url.database or ''} is not there.")
    elif url.password is None and (password := os.environ.get(PASSWORD_VARIABLE)):
        url = url.set(password=password)
    return url


def _fetched(url: sqlalchemy.URL, query: str) -> Iterator[tuple[list[str], list[Row]]]:
    """In a transaction that is never committed, and that is read-only on SQLite and PostgreSQL."""
    with sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).connect() as connection:
        if url.get_backend_name() == "sqlite":
            connection.exec_driver_sql("PRAGMA query_only = ON")
        if url.get_backend_name() == "postgresql":
            connection.execution_options(postgresql_readonly=True)
        how = {"no_parameters": True, "stream_results": True}
        result = connection.exec_driver_sql(query, execution_options=how)
        for batch in result.partitions(_BATCH):
            rows = [tuple(bytes(v) if isinstance(v, memoryview) else v for v in row) for row in batch]
            yield list(result.keys()), rows


def _scrubbed(error: object, url: sqlalchemy.URL) -> str:
    text = " ".join(str(error).split())
    in_query = [
        value for key, values in url.normalized_query.items() if SECRET_KEY.search(key) for value in values
    ]
    for secret in filter(None, (url.password, *in_query)):
        text = text.replace(secret, "***")
    return text
