"""Keeps the user's own frame beside the typed table that was read from it."""

from collections.abc import Collection, Sequence
from pathlib import Path

import pandas as pd
import pyarrow.parquet
from pandas.api.types import union_categoricals

from validation_assets.records.errors import InputError
from validation_assets.records.given import Given
from validation_assets.tables.frames import plainly_indexed
from validation_assets.tables.read import Reading

_PARQUET = (".parquet", ".pq")


def given_of(
    readings: Sequence[Reading],
    pickles: Sequence[Path | None],
    hidden: Collection[str],
    categorical: Collection[str],
) -> Given:
    """The rows of `readings` end to end, without the `hidden` columns. A pickle stands in for its reading."""
    frames = [_frame(reading, path) for reading, path in zip(readings, pickles, strict=False)]
    named = [frame.set_axis(each.table.columns, axis=1) for frame, each in zip(frames, readings, strict=True)]
    labels = dict(zip(named[0].columns, frames[0].columns, strict=True))
    columns = {name: _joined([frame[name] for frame in named]) for name in labels if name not in hidden}
    frame = pd.DataFrame(columns, index=pd.RangeIndex(sum(map(len, frames))), copy=False)
    declared = {*categorical, *_saved_as_categories(readings[0].path)}
    return Given(
        frame,
        labels={name: label for name, label in labels.items() if name != label},
        exact=all(each.path.suffix.lower() in (*_PARQUET, ".arrow") for each in readings),
        categorical=tuple(name for name in frame if name in declared),
        gapped=tuple(name for name, column in frame.items() if column.hasnans),
        from_file=not any(pickles),
    )


def _frame(reading: Reading, pickled: Path | None) -> pd.DataFrame:
    if pickled is None:
        return reading.given
    try:
        frame = plainly_indexed(pd.read_pickle(pickled))
    except Exception as error:
        raise InputError(f"{pickled} cannot be read as a pickled DataFrame: {error}") from error
    if frame.shape != reading.table.shape:
        raise InputError(f"{pickled.name} and {reading.path.name} do not hold the same rows and columns.")
    return frame


def _joined(parts: Sequence[pd.Series]) -> pd.Series:
    joined = pd.concat(parts, ignore_index=True)
    if joined.dtype != "category" and all(part.dtype == "category" for part in parts):
        if len({part.cat.categories.dtype for part in parts}) == 1:
            return pd.Series(union_categoricals(parts, ignore_order=True))
        return joined.astype("category")
    return joined


def _saved_as_categories(path: Path) -> list[str]:
    """pandas reads a category of numbers back as plain numbers, though the file records what it was."""
    if path.suffix.lower() not in _PARQUET or not path.is_file():
        return []
    columns = (pyarrow.parquet.read_schema(path).pandas_metadata or {}).get("columns", ())
    return [column["name"] for column in columns if column["pandas_type"] == "categorical"]
