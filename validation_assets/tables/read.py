"""Reads a user's table. Whatever could be misread is refused, with the option that settles it."""

from collections.abc import Collection
from io import StringIO
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet

from validation_assets.records import limits
from validation_assets.records.errors import InputError, listed
from validation_assets.records.grouping import derive_group
from validation_assets.tables.cells import as_text, as_values
from validation_assets.tables.delimited import read_delimited
from validation_assets.tables.frames import plainly_indexed, storable
from validation_assets.tables.identifiers import named_like_an_id
from validation_assets.tables.layout import data_cells, refuse_total_row
from validation_assets.tables.read_options import ReadOptions
from validation_assets.tables.reading import Reading
from validation_assets.tables.workbook import read_workbook

__all__ = ["ReadOptions", "Reading", "read_source", "read_table", "storable"]

_CLEAN = ReadOptions()
_PARQUET, _EXCEL = (".parquet", ".pq", ".arrow"), (".xlsx", ".xlsm")
_OTHER_FORMATS = (".xls", ".xlsb", ".ods", ".numbers", ".json", ".jsonl", ".feather", ".pkl", ".zip", ".gz")
_TEXT_ONLY = ("separator", "encoding")
_SHEETS_AND_TEXT_ONLY = ("skip_rows", "units_rows", "skip_footer", "columns")


def read_source(
    path: Path | str,
    options: ReadOptions = _CLEAN,
    text_columns: Collection[str] = (),
    *,
    untrimmed: Collection[str] = (),
    unused: Collection[str] = (),
    names: Collection[str] = (),
) -> Reading:
    """As `read_table`, with the notes, the source's hash and the table as given.

    `names` are further columns that the caller will ask for.
    """
    path = Path(path)
    table = read_table(path, options, text_columns, untrimmed=untrimmed, unused=unused)

    def given() -> pd.DataFrame:
        if path.suffix.lower() in _PARQUET:
            return plainly_indexed(_arrow(path).to_pandas())
        cells = _columns(path, options, ())[0]
        text = pd.DataFrame({name: column.to_pandas() for name, column in cells.items()}).to_csv(index=False)
        return pd.read_csv(StringIO(text), decimal=options.decimal_mark, thousands=options.thousands)

    return Reading(path, table, tuple(table.attrs.get("notes", ())), given)


def _arrow(path: Path) -> pa.Table:
    if path.suffix.lower() == ".arrow":
        return pyarrow.feather.read_table(path)
    with pyarrow.parquet.ParquetFile(path) as file:
        limits.refuse_above(limits.ROWS, file.metadata.num_rows, "rows")
        limits.refuse_above(limits.COLUMNS, file.metadata.num_columns, "columns")
        return file.read()


def read_table(
    path: Path | str,
    options: ReadOptions = _CLEAN,
    text_columns: Collection[str] = (),
    *,
    untrimmed: Collection[str] = (),
    unused: Collection[str] = (),
) -> pd.DataFrame:
    """A CSV, TSV, Parquet or Excel file, with a plain index. Raises `InputError`.

    Columns of numbers or truth values become those, with gaps as missing values. The rest, and
    `text_columns`, are text without surrounding spaces, which only `untrimmed` columns keep. Text that is
    nearly all numbers is refused, except in ids and `unused` columns. Dates written as text stay text: see
    `dates.as_dates`. What the reading had to assume is in `attrs["notes"]`.
    """
    path = Path(path)
    try:
        columns, notes = _columns(path, options, text_columns)
        problems: list[str] = []
        for name, cells in columns.items():
            if isinstance(cells, pd.Series):
                continue
            try:
                values = None if name in text_columns else as_values(name, cells, options)
            except InputError as error:
                values = None
                problems += () if name in unused or named_like_an_id(name) else error.problems
            columns[name] = as_text(cells, options, trim=name not in untrimmed) if values is None else values
        frame = pd.DataFrame(columns, copy=False)
        if path.suffix.lower() not in _PARQUET:
            refuse_total_row(frame, options)
        if problems:
            raise InputError(*problems[:10])
    except InputError as error:
        raise InputError(*(f"{path.name}: {problem}" for problem in error.problems)) from error
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}.") from error
    if frame.shape[1] < 2 and frame.columns.intersection(list(text_columns)).empty:
        raise InputError(
            f'{path.name}: has only one column, "{listed(frame.columns)[:80]}". If something other than a '
            "comma, semicolon, tab or bar parts its cells, name it with --separator."
        )
    if notes:
        frame.attrs["notes"] = list(notes)
    return frame


def _columns(
    path: Path, options: ReadOptions, text_columns: Collection[str]
) -> tuple[dict[str, pd.Series | pa.ChunkedArray], tuple[str, ...]]:
    suffix = path.suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise InputError(f"{suffix} files are not read. Save the table as CSV, Parquet or .xlsx.")
    limits.refuse_above(limits.FILE_BYTES, path.stat().st_size, "bytes")
    _refuse_idle_options(suffix, options)
    if suffix in _PARQUET:
        return _parquet(path, options, text_columns), ()
    grid = read_workbook(path, options) if suffix in _EXCEL else read_delimited(path, options)
    table = data_cells(grid, options)
    return dict(zip(table.column_names, table.columns, strict=True)), grid.notes


def _refuse_idle_options(suffix: str, options: ReadOptions) -> None:
    idle: tuple[str, ...] = _TEXT_ONLY if suffix in _EXCEL else ("sheet",)
    if suffix in _PARQUET:
        idle += _TEXT_ONLY + _SHEETS_AND_TEXT_ONLY
    if given := [f"--{name.replace('_', '-')}" for name in idle if getattr(options, name)]:
        raise InputError(f"{listed(given)} would do nothing for this kind of file.")


def _parquet(
    path: Path, options: ReadOptions, text_columns: Collection[str]
) -> dict[str, pd.Series | pa.ChunkedArray]:
    """Typed columns as they are. Text may still hide numbers, as in a CSV file."""
    try:
        frame = storable(_arrow(path).to_pandas(integer_object_nulls=True))
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"cannot be read as Parquet: {error}") from error
    if frame.empty:
        raise InputError("has no rows.")
    columns = {}
    for name, column in frame.items():
        if name in text_columns and column.dtype != object:
            column = derive_group(column, None)
        if column.dtype == object:
            column = pa.chunked_array([pa.array(column, pa.string(), from_pandas=True)])
        elif options.missing:
            column = column.mask(derive_group(column, None).isin(options.missing))
        columns[name] = column
    return columns
