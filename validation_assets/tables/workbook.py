"""A sheet of an Excel workbook, to a table of text."""

import warnings
from pathlib import Path

import pandas as pd
import pyarrow as pa

from validation_assets.records.errors import InputError, listed, unknown_name
from validation_assets.tables.layout import CellGrid, column_names, refuse_title_rows
from validation_assets.tables.read_options import ReadOptions


def read_workbook(path: Path, options: ReadOptions) -> CellGrid:
    sheet = _sheet(path, options.sheet).iloc[options.skip_rows :]
    text = sheet.map(lambda cell: _as_text(cell, options.decimal_mark))
    filled = text.map(str.strip).ne("")
    text = text.loc[filled.any(axis=1), filled.any(axis=0)]
    if text.empty:
        raise InputError("has no rows.")
    refuse_title_rows([(line + 1, list(cells)) for line, cells in text.head(50).iterrows()], options)
    names = column_names(list(text.iloc[0]), options)
    body = text.iloc[(not options.columns) + options.units_rows : max(len(text) - options.skip_footer, 0)]
    return CellGrid(names, [pa.chunked_array([list(cells)], pa.string()) for _, cells in body.items()])


def _sheet(path: Path, name: str | None) -> pd.DataFrame:
    try:
        # openpyxl warns about styles and extensions, none of which change a value.
        with warnings.catch_warnings(action="ignore"), pd.ExcelFile(path, engine="openpyxl") as book:
            if name is not None and name not in book.sheet_names:
                raise InputError(unknown_name(name, "a sheet", book.sheet_names))
            names = [name] if name else [n for n in book.sheet_names if not book.parse(n, nrows=50).empty]
            if len(names) > 1:
                raise InputError(f"has several sheets: {listed(names, 20)}. Choose one with --sheet.")
            return book.parse(names[0] if names else 0, header=None, dtype=object, na_filter=False)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"cannot be read as an Excel workbook: {error}") from error


def _as_text(cell: object, decimal_mark: str) -> str:
    """As a CSV file would hold it, so that both go through the same checks."""
    if isinstance(cell, float):
        return "" if pd.isna(cell) else repr(cell).replace(".", decimal_mark)
    return str(cell)
