"""A user's DataFrame, in the types that Parquet keeps."""

import warnings

import pandas as pd
import pyarrow as pa
import pyarrow.feather
from pandas.api import types

from validation_assets.records import limits
from validation_assets.records.errors import InputError
from validation_assets.records.grouping import spelled
from validation_assets.tables.layout import refuse_repeated_names


def storable(frame: pd.DataFrame) -> pd.DataFrame:
    """A copy that survives `to_parquet` with its meaning: text names, a plain index, one type a column.

    A named index becomes a column. An unnamed one is dropped.
    """
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"The table must be a pandas DataFrame or a path, but is a {type(frame).__name__}.")
    limits.refuse_above(limits.ROWS, len(frame), "rows in the table")
    limits.refuse_above(limits.COLUMNS, frame.shape[1], "columns in the table")
    named = [(_name(name), column) for name, column in plainly_indexed(frame, copy=False).items()]
    try:
        refuse_repeated_names([name for name, _ in named])
    except InputError as error:
        raise InputError(f"The table {error}") from error
    columns = {name: _one_type(column) for name, column in named}
    for name, column in columns.items():
        _refuse_broken_text(name, column)
    return pd.DataFrame(columns)


def plainly_indexed(frame: pd.DataFrame, *, copy: bool = True) -> pd.DataFrame:
    """With its named indexes as the first columns, and its rows numbered from 0."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return (frame.reset_index(named) if named else frame).set_axis(pd.RangeIndex(len(frame)), copy=copy)


def arrow_bytes(frame: pd.DataFrame) -> bytes:
    """An Arrow file that gives a model the frame's own names and types back, which Parquet would not."""
    plain, exact = storable(frame), plainly_indexed(frame)
    for at, (_, column) in enumerate(exact.items()):
        try:
            kind = pa.array(column, from_pandas=True).type
        except (pa.ArrowException, TypeError, ValueError, OverflowError):  # such as words among numbers
            kind = None
        # Arrow writes the intervals that `pd.cut` makes, but cannot read them back.
        if kind is None or (
            pa.types.is_dictionary(kind) and isinstance(kind.value_type, pa.BaseExtensionType)
        ):
            exact.isetitem(at, plain.iloc[:, at])
    exact.attrs = {}
    with warnings.catch_warnings(action="ignore"):  # that names of mixed types come back as text
        pyarrow.feather.write_feather(pa.Table.from_pandas(exact), sink := pa.BufferOutputStream())
    return bytes(sink.getvalue())


def _refuse_broken_text(name: str, column: pd.Series) -> None:
    try:
        name.encode()
        if column.dtype.kind == "O":
            pa.array(column)
    except UnicodeEncodeError as error:
        raise InputError(
            f"The table's column {name!a} has {error.object[:40]!a}, which is not valid Unicode. "
            "Read its source again with the right encoding."
        ) from error


def _name(label: object) -> str:
    return " ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label)


def _one_type(column: pd.Series) -> pd.Series:
    dtype = column.dtype
    if isinstance(dtype, pd.SparseDtype):
        return _one_type(column.sparse.to_dense())
    if isinstance(dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if isinstance(dtype, pd.CategoricalDtype):
        # Parquet keeps categories only where they are text.
        return _text(column.astype(object)).astype("category")
    if dtype.kind in "biufmM" and not isinstance(dtype, pd.ArrowDtype):
        return column.astype("float32") if dtype == "float16" else column
    if types.is_object_dtype(dtype) and types.infer_dtype(column, skipna=False) == "string":
        return column
    column = column.astype(object).where(column.notna(), None)
    kind = types.infer_dtype(column)
    if kind in ("string", "empty"):
        return column
    if kind == "boolean":
        return column.astype("boolean")
    if kind == "integer" and column.dropna().abs().max() < 2**63:
        return column.astype("Int64")
    if kind in ("floating", "mixed-integer-float", "decimal"):
        return column.astype("float64")
    if kind in ("date", "datetime", "datetime64"):
        dates = pd.to_datetime(column, utc=True, errors="coerce").dt.tz_localize(None)
        return dates if dates.count() == column.count() else _text(column)
    return _text(column)


def _text(column: pd.Series) -> pd.Series:
    return column.map(spelled, na_action="ignore").astype(object).where(column.notna(), None)
