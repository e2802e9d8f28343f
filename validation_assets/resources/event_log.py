"""Dagster's event log in one SQLite file, over a connection pool.

Dagster's own SQLite log builds an engine for every event and a database for every run, which took
most of the time of a small case. This is the one place that leans on Dagster's internals: `instance` does
without it where they have changed.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import sqlalchemy
from dagster._core.storage.event_log import ConsolidatedSqliteEventLogStorage

_BUSY_SECONDS = 60
_POLL_SECONDS = 0.5
_Listener = Callable[[Any, str], object]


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

    @cached_property
    def _followers(self) -> dict[tuple[str, _Listener], threading.Event]:
        return {}

    def watch(self, run_id: str, cursor: str | None, callback: _Listener) -> None:
        """Polls. Dagster watches the database file, but a pool leaves new events in the file beside it."""
        ended = self._followers[run_id, callback] = threading.Event()

        def follow(cursor: str | None) -> None:
            while not ended.wait(_POLL_SECONDS):
                while (found := self.get_records_for_run(run_id, cursor, limit=1)).records:
                    cursor = found.cursor
                    callback(found.records[0].event_log_entry, cursor)

        threading.Thread(target=follow, args=[cursor], daemon=True).start()

    def end_watch(self, run_id: str, handler: _Listener) -> None:
        if ended := self._followers.pop((run_id, handler), None):
            ended.set()

    def dispose(self) -> None:
        for ended in self._followers.values():
            ended.set()
        self._engine.dispose()


def _sync_less(connection: Any, _record: object) -> None:
    # In WAL mode a power cut can then lose the last events, but cannot corrupt the file.
    connection.execute("PRAGMA synchronous=NORMAL")
