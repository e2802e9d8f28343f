"""Tells a table's rows from what people put around them: titles, units, totals, repeated headers."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from validation_assets.records import limits
from validation_assets.records.errors import InputError, listed
from validation_assets.tables.cells import GAPS
from validation_assets.tables.read_options import ReadOptions

UNNAMED = "Unnamed: 0"
"""The name of a first column that has none, which is how pandas and R save row labels."""

_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|average|mean)( ?\(.*\))?:?", re.IGNORECASE)


@dataclass(frozen=True)
class CellGrid:
    """A file's cells as text, a column at a time."""

    names: list[str]
    columns: list[pa.ChunkedArray]
    notes: tuple[str, ...] = ()


def refuse_title_rows(records: Sequence[tuple[int, list[str]]], options: ReadOptions) -> None:
    """`records` are the first that are not blank, each with its line number."""
    if options.columns:
        return
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in records]
    usual = float(np.median(filled))
    if filled[0] + (not records[0][1][0].strip()) > max(usual / 2, 1) or filled[0] >= usual:
        return
    fullest = max(filled[:20])
    header = next(
        line for (line, _), count in zip(records, filled, strict=True) if count >= fullest - (fullest > 3)
    )
    line, cells = records[0]
    raise InputError(
        f'line {line} ("{" ".join(cells).strip()[:60]}") looks like a title and not a header. '
        f"If the header is on line {header}, use --skip-rows {header - 1}."
    )


def column_names(first_row: list[str], options: ReadOptions) -> list[str]:
    limits.refuse_above(limits.COLUMNS, len(first_row), "columns")
    if options.columns and len(options.columns) != len(first_row):
        raise InputError(f"has {len(first_row)} columns, but --columns names {len(options.columns)}.")
    return [unicodedata.normalize("NFC", name).strip() for name in options.columns or first_row]


def refuse_repeated_names(names: Sequence[str]) -> None:
    if repeated := [f'"{name}"' for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"has more than one column named {listed(repeated)}. Give each its own name.")


def data_cells(grid: CellGrid, options: ReadOptions) -> pa.Table:
    """The named columns, without blank rows or repeats of the header."""
    named = [
        (name, cells)
        for name, cells in zip(grid.names, grid.columns, strict=True)
        if name or _has_values(cells)
    ]
    names = [name for name, _ in named]
    table = pa.table([cells for _, cells in named], names=names)
    table = _without_rows(_without_rows(table, [""] * len(names)), names)
    if not table.num_rows:
        raise InputError("has a header but no rows.")
    head = [[cell.strip() for cell in cells[:30].to_pylist()] for cells in table.columns]
    if not options.columns:
        _refuse_missing_header(names, head)
    if "" in names[1:]:
        raise InputError(
            f"column {names.index('', 1) + 1} has values but no name. Name it, or use --skip-rows if the "
            "header is further down."
        )
    refuse_repeated_names(names)
    _refuse_units_row(head, options)
    return table.rename_columns([name or UNNAMED for name in names])


def refuse_total_row(frame: pd.DataFrame, options: ReadOptions) -> None:
    """A last row that is labelled as a summary, or that is the sum of the rows above it."""
    if len(frame) < 3:
        return
    labelled, sums = False, []
    for _, column in frame.items():
        last, above = column.iloc[-1], column.iloc[:-1]
        if isinstance(last, str):
            labelled |= bool(_SUMMARY.fullmatch(last.strip())) and not _has_summaries(above)
        elif column.dtype.kind in "if" and np.isfinite(last):
            sums.append(bool(last > above.max() and np.isclose(last, above.sum(), rtol=1e-4)))
    if labelled or (len(frame) > 10 and sum(sums) > len(sums) / 2):
        raise InputError(
            f"the last row ({listed(frame.iloc[-1].dropna(), 4)}) looks like a total. "
            f"Leave it out with --skip-footer {options.skip_footer + 1}."
        )


def _has_summaries(column: pd.Series) -> bool:
    """Whether words such as "average" are ordinary values here."""
    return bool(column.tail(5000).astype(str).str.strip().str.fullmatch(_SUMMARY).sum() > 1)


def _has_values(cells: pa.ChunkedArray) -> bool:
    return bool(pc.any(pc.not_equal(pc.utf8_trim_whitespace(cells), "")).as_py())


def _without_rows(table: pa.Table, unwanted: list[str]) -> pa.Table:
    matches = np.ones(table.num_rows, dtype=bool)
    for cells, text in zip(table.columns, unwanted, strict=True):
        matches &= pc.equal(pc.utf8_trim(cells, " \t\xa0\ufeff"), text).to_numpy()
        if not matches.any():
            return table
    return table.filter(~matches)


def _holds_numbers(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return bool(filled) and all(map(_NUMBER.fullmatch, filled))


def _refuse_missing_header(names: list[str], head: list[list[str]]) -> None:
    above_numbers = [name for name, cells in zip(names, head, strict=True) if name and _holds_numbers(cells)]
    if not _holds_numbers(above_numbers):
        return
    # Years, wavelengths and pandas' 0, 1, 2 are real headers. They rise, and a named column stands by them.
    values = [float(name.replace(",", ".")) for name in above_numbers]
    has_a_name = any(
        name not in cells and not re.search(r"\d", name) for name, cells in zip(names, head, strict=True)
    )
    if not (has_a_name and all(low < high for low, high in pairwise(values))):
        raise InputError(
            f"seems to have no header: its first row is {listed(names)}. Name the columns with --columns."
        )


def _refuse_units_row(head: list[list[str]], options: ReadOptions) -> None:
    firsts = [cells[0] for cells in head if len(cells) > 3 and _holds_numbers(cells[1:])]
    gaps = {*GAPS, *(text.lower() for text in options.missing)}
    words = [cell for cell in firsts if cell.lower() not in gaps]
    if any(not re.search(r"\d", cell) for cell in words) and not any(map(_NUMBER.fullmatch, words)):
        raise InputError(
            f"the first row holds {listed(words)} where the others hold numbers. If it gives units or "
            f"descriptions, leave it out with --units-rows {options.units_rows + 1}."
        )
