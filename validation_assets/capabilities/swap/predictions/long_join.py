"""Matches the ids of two long files in DuckDB, which keeps on disk what its memory cannot hold."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from validation_assets.records import long_arrays
from validation_assets.records.dataset import Array
from validation_assets.records.errors import InputError, listed

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MEMORY = "1200MB"
_MOST_LISTED = 5


def matching_rows(ids: Sequence[pa.Array], names: Sequence[str]) -> Array:
    """Where each of the first table's ids stands in the second. Both are of one type.

    Refuses repeated ids, and tables whose ids differ. `names` are what messages call the two.
    """
    with _database() as database:
        for side, own in enumerate(ids):
            database.register(
                f"side{side}", pa.table({"id": own, "place": long_arrays.row_numbers(len(own))})
            )
        if len(ids[0]) == len(ids[1]) and (found := _one_to_one(database, len(ids[0]))) is not None:
            return found
        raise InputError(*_mismatches(database, names))


def different_values(values: pa.Array) -> int:
    with _database() as database:
        database.register("own", pa.table({"value": values}))
        ((count,),) = database.sql("SELECT count(*) FROM (SELECT DISTINCT value FROM own)").fetchall()
    return int(count)


@contextmanager
def _database() -> Iterator["DuckDBPyConnection"]:
    import duckdb

    with tempfile.TemporaryDirectory(prefix="assay-") as folder:
        settings = {"memory_limit": _MEMORY, "temp_directory": folder, "threads": 2}
        settings |= {"preserve_insertion_order": False, "autoinstall_known_extensions": False}
        try:
            with duckdb.connect(config=settings) as database:  # type: ignore[arg-type]
                yield database
        except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
            raise InputError(
                f"The ids could not be joined in {tempfile.gettempdir()}: {str(error).splitlines()[0]}. "
                "Name a folder on a larger disk in TMPDIR."
            ) from error


def _one_to_one(database: "DuckDBPyConnection", rows: int) -> Array | None:
    """So many pairs as rows, which leave no row of either side out, can repeat none."""
    positions, matched, pairs = np.full(rows, -1, np.int32), np.zeros(rows, bool), 0
    query = database.sql("SELECT side0.place AS old, side1.place AS new FROM side0 JOIN side1 USING (id)")
    for batch in query.to_arrow_reader(4 * long_arrays.BLOCK):
        if (pairs := pairs + len(batch)) > rows:
            return None
        old, new = (column.to_numpy() for column in batch.columns)
        positions[old], matched[new] = new, True
    return positions if matched.all() and positions.min() >= 0 else None


def _mismatches(database: "DuckDBPyConnection", names: Sequence[str]) -> list[str]:
    def some(query: str) -> tuple[int, str]:
        first = f"arg_min(id, place, {_MOST_LISTED})"
        ((count, shown),) = database.sql(f"SELECT count(*), {first} FROM ({query})").fetchall()
        return count, listed(shown or ()) + f" and {count - _MOST_LISTED:,} more" * (count > _MOST_LISTED)

    for side, name in enumerate(names):
        count, shown = some(f"SELECT id, min(place) AS place FROM side{side} GROUP BY id HAVING count(*) > 1")
        if count:
            return [f"{name}: These ids are repeated: {shown}."]
    problems = ["The two models must answer the same rows."]
    for side, name in enumerate(names):
        count, shown = some(f"SELECT * FROM side{side} ANTI JOIN side{1 - side} USING (id)")
        problems += [f"{count:,} ids are only in {name}: {shown}."] * bool(count)
    return problems
