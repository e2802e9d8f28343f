"""Tables in memory, as the files that a case names."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd

from validation_assets.data.read import storable
from validation_assets.records.errors import InputError
from validation_assets.records.hashing import table_hash
from validation_assets.store.store import Store


@contextmanager
def as_file(
    table: pd.DataFrame | str | Path | None, store: Store, called: str = "the table"
) -> Iterator[str | Path | None]:
    """A case names files, so a table in memory is kept in the store, unless it turns out to be bad input.

    Messages then name it as `called`.
    """
    if table is None or isinstance(table, str | Path):
        yield table
        return
    frame = storable(table)
    path = store.root / "inputs" / f"{table_hash(frame)[:32]}.parquet"
    is_new = not path.exists()
    new_folders = [folder for folder in (store.root / "tmp", *path.parents) if not folder.exists()]
    if is_new:
        path.parent.mkdir(parents=True, exist_ok=True)
        with store.staging() as folder:
            frame.to_parquet(folder / path.name)
            (folder / path.name).replace(path)
    try:
        yield path
    except InputError as error:
        if is_new:
            path.unlink()
        for folder in new_folders:
            with suppress(OSError):  # another command has begun to use it
                folder.rmdir()
        raise InputError(*(each.replace(path.name, called) for each in error.problems)) from error
