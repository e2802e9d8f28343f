"""Tables and models in memory, as the files that a case names."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import cloudpickle
import pandas as pd
import pyarrow as pa

from validation_assets.backends.common.portable import pickled_with_local_code
from validation_assets.records.errors import InputError
from validation_assets.records.hashing import content_hash
from validation_assets.records.model import as_name
from validation_assets.store.store import Store
from validation_assets.tables.frames import arrow_bytes


def in_pandas(table: Any) -> Any:
    """A Polars or Arrow table as the DataFrame that its `to_pandas` gives. Anything else as it is."""
    if isinstance(table, pd.DataFrame | pd.Series):
        return table
    if type(table).__name__ == "LazyFrame":
        table = table.collect()
    if hasattr(table, "to_pandas"):
        return table.to_pandas()
    return pa.table(table).to_pandas() if hasattr(table, "__arrow_c_stream__") else table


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
    content = arrow_bytes(in_pandas(table))
    name = f"{content_hash(content)[:32]}.arrow"
    with _kept(store, name, lambda path: path.write_bytes(content), called) as path:
        yield path


@contextmanager
def as_dataframe_file(table: Any, store: Store) -> Iterator[Path | None]:
    """A DataFrame exactly as it is, for the user's own models: no file format tells None from NaN."""
    if not isinstance(table, pd.DataFrame):
        yield None
        return
    content = cloudpickle.dumps(table)
    name = f"{content_hash(content)[:32]}.pkl"
    with _kept(store, name, lambda path: path.write_bytes(content), "the table") as path:
        yield path


@contextmanager
def as_pickle(model: Any, store: Store) -> Iterator[Path]:
    """As `as_file`, for a model in memory, which workers then read from the store."""
    try:
        content = pickled_with_local_code(model)
    except Exception as error:
        raise InputError(
            f"The model cannot be pickled for a worker ({error}). Name it by its import path."
        ) from error
    title = as_name(getattr(model, "__name__", type(model).__name__))
    name = f"{content_hash(content)[:32]}/{title}.pkl"
    with _kept(store, name, lambda path: path.write_bytes(content), "the model") as path:
        yield path


@contextmanager
def _kept(store: Store, name: str, write: Callable[[Path], object], called: str) -> Iterator[Path]:
    path = store.root / "inputs" / name
    is_new = not path.exists()
    new_folders = [folder for folder in (store.root / "tmp", *path.parents) if not folder.exists()]
    if is_new:
        path.parent.mkdir(parents=True, exist_ok=True)
        with store.staging() as folder:
            write(folder / path.name)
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
