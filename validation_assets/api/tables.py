"""Tables in memory, as the files that a case names."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from validation_assets.data.read import storable
from validation_assets.records.errors import InputError
from validation_assets.records.hashing import table_hash
from validation_assets.store.store import Store


@contextmanager
def as_file(table: pd.DataFrame | str | Path | None, store: Store) -> Iterator[str | Path | None]:
    """A case names files, so a table in memory is kept in the store, unless it turns out to be bad input."""
    if not isinstance(table, pd.DataFrame):
        yield table
        return
    frame = storable(table)
    path = store.root / "inputs" / f"{table_hash(frame)[:32]}.parquet"
    is_new = not path.exists()
    if is_new:
        path.parent.mkdir(parents=True, exist_ok=True)
        with store.staging() as folder:
            frame.to_parquet(folder / path.name)
            (folder / path.name).replace(path)
    try:
        yield path
    except InputError:
        if is_new:
            path.unlink()
        raise
