"""Dagster's event log in one SQLite file, over a connection pool.

Dagster's own SQLite log builds an engine for every event and a database for every run, which took
most of the time of a small case.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import sqlalchemy
from dagster._core.storage.event_log import ConsolidatedSqliteEventLogStorage

_BUSY_SECONDS = 60


class PooledEventLog(ConsolidatedSqliteEventLogStorage):
    @cached_property
    def _engine(self) -> sqlalchemy.Engine:
        url = sqlalchemy.URL.create("sqlite", database=self.get_db_path())  # type: ignore[no-untyped-call]
        engine = sqlalchemy.create_engine(url, connect_args={"timeout": _BUSY_SECONDS}, max_overflow=-1)
        sqlalchemy.event.listen(engine, "connect", _sync_less)
        return engine

    @contextmanager
    def _connect(self) -> Iterator[sqlalchemy.Connection]:
        with self._engine.begin() as connection:
            yield connection

    def dispose(self) -> None:
        super().dispose()  # type: ignore[no-untyped-call]
        self._engine.dispose()


def _sync_less(connection: Any, _record: object) -> None:
    # In WAL mode a power cut can then lose the last events, but cannot corrupt the file.
    connection.execute("PRAGMA synchronous=NORMAL")
