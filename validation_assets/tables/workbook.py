"""The table in a workbook, to a grid of text."""

import datetime
import re
from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

from validation_assets.records import limits
from validation_assets.records.errors import InputError, listed, unknown_name
from validation_assets.tables.contents import CellGrid, NoRowsError
from validation_assets.tables.footer import SUMMARY, is_footnote, without_totals
from validation_assets.tables.layout import HEAD_RECORDS, column_names, data_cells, find_header
from validation_assets.tables.read_options import ReadOptions
from validation_assets.tables.sheets import Sheet

_DECIMAL_COMMA = re.compile(r"[^,]*\d,(\d\d?|\d{4,})\D*")


def workbook_grid(sheets: Mapping[str, Sheet], options: ReadOptions) -> CellGrid:
    sheet, notes = _chosen(sheets, options.sheet)
    cells = {
        at: value for at, value in sheet.cells.items() if at[0] >= options.skip_rows and str(value).strip()
    }
    if not cells:
        raise NoRowsError("has no rows.")
    merged = [(rows, across) for rows, across in sheet.merged if (rows[0], across[0]) in cells]
    lines, columns = sorted({row for row, _ in cells}), sorted({column for _, column in cells})
    limits.refuse_above(limits.COLUMNS, len(columns), "columns")

    def texts(line: int) -> list[str]:
        return [_as_text(cells.get((line, column), ""), ".") for column in columns]

    # Downwards first: a title that is merged across the table must stay a single cell.
    in_use = set(lines)
    for rows, across in merged:
        cells |= {(row, across[0]): cells[rows[0], across[0]] for row in rows if row in in_use}
    at, above = find_header([(line + 1, texts(line)) for line in lines[:HEAD_RECORDS]], options)
    notes += above
    body = lines[at + (not options.columns) + options.units_rows : max(len(lines) - options.skip_footer, 0)]
    while body and not options.keep_last_row and is_footnote(texts(body[-1])):
        notes += (f'left out the footnote "{"".join(texts(body.pop()))[:60]}".',)
    in_body = [(rows, across) for rows, across in merged if body and body[0] <= rows[0] <= body[-1]]
    for rows, across in in_body:
        if not SUMMARY.match(str(value := cells[rows[0], across[0]])):
            cells |= {(row, column): value for row in rows if row in in_use for column in across}
    if in_body:
        notes += (f"gave the value of {len(in_body):,} merged cells to each cell that they cover.",)
    columns = [column for column in columns if any((line, column) in cells for line in lines[at:])]
    names = column_names(texts(lines[at]), options)
    values = [[cells.get((line, column), "") for line in body] for column in columns]
    table, units = data_cells(names, [_text_column(each, options) for each in values], options)
    table, totals = without_totals(table, options)
    stored = list(zip(names, values, strict=True))
    return CellGrid(
        table,
        (*notes, *units, *totals),
        stored_numbers=frozenset(name for name, each in stored if _stores(each, int | float)),
        stored_dates=frozenset(name for name, each in stored if _stores(each, datetime.date)),
    )


def _chosen(sheets: Mapping[str, Sheet], name: str | None) -> tuple[Sheet, tuple[str, ...]]:
    if name is not None:
        if name not in sheets:
            raise InputError(unknown_name(name, "a sheet", sheets))
        return sheets[name], ()
    filled = [name for name, sheet in sheets.items() if sheet.cells]
    # A sheet of remarks has a single column, or a single row.
    tables = [
        name for name in filled if all(len(set(side)) > 1 for side in zip(*sheets[name].cells, strict=True))
    ]
    if len(choices := tables or filled) > 1:
        raise InputError(f"has several sheets: {listed(choices, 20)}. Choose one with --sheet.")
    notes = (f'read the sheet "{choices[0]}", the only one that holds a table.',) if len(filled) > 1 else ()
    return sheets[choices[0]] if choices else Sheet(), notes


def _stores(values: list[Any], kind: Any) -> bool:
    """Whether it has values of this kind, and no others but words such as "n/a"."""
    others = [value for value in values if not isinstance(value, kind)]
    return len(others) < len(values) and not any(re.search(r"\d", str(value)) for value in others)


def _text_column(values: list[Any], options: ReadOptions) -> pa.ChunkedArray:
    typed: Iterable[str] = (value for value in values if isinstance(value, str))
    has_commas = not (options.decimal or options.thousands) and any(map(_DECIMAL_COMMA.fullmatch, typed))
    mark = "," if has_commas else options.decimal_mark
    return pa.chunked_array([[_as_text(value, mark) for value in values]], pa.string())


def _as_text(cell: object, decimal_mark: str) -> str:
    """As a CSV file would hold it, so that both go through the same checks."""
    if isinstance(cell, float):
        return (
            str(int(cell))
            if cell.is_integer() and abs(cell) < 2**53
            else repr(cell).replace(".", decimal_mark)
        )
    return str(cell)
