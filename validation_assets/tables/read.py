"""Reads a user's table. What has one reading is read, with a note. What has two is asked about."""

import warnings
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from validation_assets.records.errors import InputError, listed
from validation_assets.records.grouping import derive_group, is_numbered
from validation_assets.records.hashing import table_hash
from validation_assets.tables.columns import Columns, Uses, typed_columns
from validation_assets.tables.contents import CellGrid, Contents, NoRowsError, TypedTable
from validation_assets.tables.delimited import delimited_grid
from validation_assets.tables.folders import read_folder
from validation_assets.tables.footer import refuse_unlabelled_total
from validation_assets.tables.formats import decoded, format_of, unpacked
from validation_assets.tables.frames import storable
from validation_assets.tables.layout import tidy_name
from validation_assets.tables.read_options import ReadOptions
from validation_assets.tables.reading import Reading, as_pandas_reads
from validation_assets.tables.sheets import SHEET_READERS, UNCOMPUTED
from validation_assets.tables.sources import is_query
from validation_assets.tables.typed_files import TYPED_READERS
from validation_assets.tables.workbook import workbook_grid

__all__ = ["ReadOptions", "Reading", "read_source", "read_table", "storable"]

_CLEAN = ReadOptions()
_LAYOUT = ("skip_rows", "units_rows", "skip_footer", "columns")
_WITH_AN_ENCODING = ("text", "JSON", "ARFF", "SAS", "SAS transport", "a query")


def read_table(
    path: Path | str,
    options: ReadOptions = _CLEAN,
    text_columns: Collection[str] = (),
    *,
    untrimmed: Collection[str] = (),
    unused: Collection[str] = (),
) -> pd.DataFrame:
    """A file, a folder of files or the query in a `.sql` file, with a plain index. Raises `InputError`.

    Columns of numbers or truth values become those, with gaps as missing values. The rest, and
    `text_columns`, are text without surrounding spaces. `untrimmed` columns are labels: they keep their
    spaces, and 1.1 apart from 1.10. Text that is nearly all numbers is refused, except in ids and `unused`
    columns. A column that is named here is found in any letter case. Dates written as text stay text: see
    `dates.as_dates`. What the reading did is in `attrs["notes"]`.
    """
    return read_source(path, options, text_columns, untrimmed=untrimmed, unused=unused).table


def read_source(
    path: Path | str,
    options: ReadOptions = _CLEAN,
    text_columns: Collection[str] = (),
    *,
    untrimmed: Collection[str] = (),
    unused: Collection[str] = (),
    names: Collection[str] = (),
    keys: Collection[str] = (),
) -> Reading:
    """As `read_table`, with the notes, the source's hash and the table as given.

    `names` are further columns that the caller will ask for. `keys` are those of `text_columns` that may
    stay whole numbers, where a file stores them so: numbers join much faster than text.
    """
    path, uses = Path(path), Uses(text_columns, untrimmed, unused, names, keys)
    try:
        contents = _contents(path, options)
        if isinstance(contents, CellGrid):
            reading = _from_grid(path, contents, options, uses)
        else:
            reading = _from_typed(path, contents, options, uses)
    except InputError as error:
        kind = NoRowsError if isinstance(error, NoRowsError) else InputError
        raise kind(*(f"{path.name}: {problem}" for problem in error.problems)) from error
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}.") from error
    frame = reading.table
    if frame.shape[1] < 2 and frame.columns.intersection(list(text_columns)).empty:
        advice = " If no comma, semicolon, tab or bar parts its cells, name what does with --separator."
        raise InputError(
            f'{path.name}: has only one column, "{listed(frame.columns)[:80]}".'
            + advice * isinstance(contents, CellGrid)
        )
    if notes := [f"{path.name}: {note}" for note in (*contents.notes, *reading.notes)]:
        frame.attrs["notes"] = notes
    return replace(reading, notes=tuple(notes))


def _contents(path: Path, options: ReadOptions) -> Contents:
    if is_query(path):
        from validation_assets.tables.query import run_query

        _refuse_idle_options("a query", options)
        return run_query(path, options)
    read_file = partial(_file_contents, options=options)
    return read_folder(path, read_file) if path.is_dir() else read_file(path)


def _file_contents(path: Path, options: ReadOptions) -> Contents:
    content, suffix = unpacked(path)
    if not content:
        raise NoRowsError("has no rows: it is empty.")
    kind = format_of(content, suffix)
    _refuse_idle_options(kind, options)
    if kind == "text":
        text = decoded(content, options)
        del content
        return delimited_grid(text, options)
    try:
        # The libraries warn about styles and extensions, and each has its own errors for a damaged file.
        with warnings.catch_warnings(action="ignore"):
            parsed = (
                SHEET_READERS[kind](content)
                if kind in SHEET_READERS
                else TYPED_READERS[kind](content, options)
            )
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"cannot be read as {kind}: {error}") from error
    if not isinstance(parsed, TypedTable):
        return workbook_grid(parsed, options)
    if parsed.frame.empty:
        raise NoRowsError("has no rows.")
    return parsed


def _refuse_idle_options(kind: str, options: ReadOptions) -> None:
    idle = [] if kind in _WITH_AN_ENCODING else ["encoding"]
    idle += [] if kind == "text" else ["separator"]
    idle += [] if kind in SHEET_READERS else ["sheet"]
    idle += [] if kind == "text" or kind in SHEET_READERS else _LAYOUT
    if given := [f"--{name.replace('_', '-')}" for name in idle if getattr(options, name)]:
        raise InputError(f"{listed(given)} would do nothing for this kind of file.")


def _from_grid(path: Path, grid: CellGrid, options: ReadOptions, uses: Uses) -> Reading:
    written = grid.cells.column_names
    names, notes = _as_asked_for([tidy_name(name) for name in written], uses)
    columns = dict(zip(names, grid.cells.columns, strict=True))
    _refuse_uncomputed({name: cells for name, cells in columns.items() if name not in uses.unused})
    stored = [name for name, own in zip(names, written, strict=True) if own in grid.stored_numbers]
    typed = typed_columns(columns, options, uses, stored, doubt_points=grid.doubt_points)
    frame = pd.DataFrame(typed.columns, copy=False)
    refuse_unlabelled_total(frame, options)
    if typed.problems:
        raise InputError(*typed.problems[:10])
    numbers = {names.index(name): typed.columns[name] for name in typed.with_marks}
    return Reading(path, frame, (*notes, *typed.notes), partial(as_pandas_reads, grid, numbers))


def _from_typed(path: Path, contents: TypedTable, options: ReadOptions, uses: Uses) -> Reading:
    """Typed columns stay as they are. Text may still hide numbers, as in a CSV file."""
    frame = storable(contents.frame)
    if frame.empty:
        raise NoRowsError("has no rows.")
    names, notes = _as_asked_for(list(frame.columns), uses)
    columns = {
        name: as_stored(name, column, options, uses)
        for name, (_, column) in zip(names, frame.items(), strict=True)
    }
    typed = typed_columns(columns, options, uses)
    if typed.problems:
        raise InputError(*typed.problems[:10])
    digest = table_hash(frame) if is_query(path) else None
    return Reading(
        path, pd.DataFrame(typed.columns, copy=False), (*notes, *typed.notes), contents.given, digest
    )


def as_stored(name: str, column: pd.Series, options: ReadOptions, uses: Uses) -> pd.Series | pa.ChunkedArray:
    """A column of a typed file as `typed_columns` takes it."""
    stays_numbered = name in uses.keys and is_numbered(column) and not options.missing
    if name in uses.text and column.dtype != object and not stays_numbered:
        column = derive_group(column, None)
    if column.dtype == object:
        return pa.chunked_array([pa.array(column, pa.string(), from_pandas=True)])
    return column.mask(derive_group(column, None).isin(options.missing)) if options.missing else column


def _as_asked_for(names: Sequence[str], uses: Uses) -> tuple[list[str], list[str]]:
    """The names, in the caller's letter case where only one column can be meant. Also a note."""
    asked, renamed = uses.names, dict[str, str]()
    for wanted in (name for name in asked if name not in names):
        alike = [name for name in names if name.casefold() == tidy_name(wanted).casefold()]
        if len(alike) == 1 and alike[0] not in (*asked, *renamed):
            renamed[alike[0]] = wanted
    pairs = listed(f'"{name}" as "{wanted}"' for name, wanted in renamed.items())
    return [renamed.get(name, name) for name in names], [f"took the column {pairs}."] * bool(renamed)


def _refuse_uncomputed(columns: Columns) -> None:
    for name, cells in columns.items():
        if pc.any(found := pc.equal(cells, UNCOMPUTED)).as_py():
            raise InputError(
                f'column "{name}" holds formulas whose results were not saved (rows '
                f"{listed(np.flatnonzero(found.to_numpy()) + 1)}). Open it in a spreadsheet and save it."
            )
