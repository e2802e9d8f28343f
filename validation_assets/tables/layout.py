"""Finds a table's header among what people put above and below it: titles, comments, units."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from validation_assets.records import limits
from validation_assets.records.errors import InputError, listed
from validation_assets.tables.cells import GAPS
from validation_assets.tables.contents import NoRowsError
from validation_assets.tables.read_options import ReadOptions

UNNAMED = "Unnamed: 0"
"""The name of a first column that has none, which is how pandas and R save row labels."""
HEAD_RECORDS = 200
"""How far down a header is looked for."""

Record = tuple[int, list[str]]
"""A row that is not blank, with its line number."""

_NUMBER = re.compile(r"[-+−(]?[$€£]?-?(\d[\d.,'\s]*|[.,]\d+)([eE][-+]?\d+)?[-)%]?")
_NO_VALUE = re.compile(r"[-–—=]*|\[.*\]|\(.*\)")


def tidy_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip()


def find_header(records: Sequence[Record], options: ReadOptions) -> tuple[int, tuple[str, ...]]:
    """Which of the first records is the header, and a note if others stand above it."""
    rows = [[cell.strip() for cell in cells] for _, cells in records]
    if options.columns or len(rows) < 2:
        return 0, ()
    lower = rows[len(rows) // 2 :]
    filled = Counter(at for row in lower for at, cell in enumerate(row) if cell)
    used = {at for at, count in filled.items() if count > len(lower) / 2}
    full = [at for at, row in enumerate(rows) if _could_name(row, used, max(map(len, lower)))]
    # A header may itself begin with "#", so a comment gives way only to a row that is surely one.
    plain = next((at for at in full if not rows[at][0].startswith("#")), None)
    at = plain if plain is not None and _heads_numbers(rows[plain:]) else next(iter(full), 0)
    if not at:
        return 0, ()
    titles = all(sum(map(bool, row)) == 1 or row[0].startswith("#") for row in rows[:at])
    line, title = records[at][0], " ".join(filter(None, rows[0]))[:60]
    if not options.skip_rows and (_heads_numbers(rows[at:]) or (titles and not _recurs(rows[at:]))):
        return at, (f'took line {line} as the header, and left out what is above it ("{title}").',)
    if sum(map(bool, rows[0])) > max(len(used) / 2, 1):
        return 0, ()
    raise InputError(
        f'line {records[0][0]} ("{title}") may be a title, or a header that lacks names. If the header is on '
        f"line {line}, use --skip-rows {line - 1}. Otherwise name every column."
    )


def _could_name(row: list[str], used: set[int], width: int) -> bool:
    named = {at for at, cell in enumerate(row) if cell}
    return used - {0} <= named and not (row[0].startswith("#") and max(named) >= width)


def _columns_below(rows: list[list[str]]) -> list[tuple[str, list[str]]]:
    return [(name, [row[at] for row in rows[1:31] if at < len(row)]) for at, name in enumerate(rows[0])]


def _heads_numbers(rows: list[list[str]]) -> bool:
    """Whether the first row has a word above every column of numbers, as no row of data has."""
    above = [name for name, cells in _columns_below(rows) if name and _holds_numbers(cells)]
    return bool(above) and not any(_NUMBER.fullmatch(name) or name.lower() in GAPS for name in above)


def _recurs(rows: list[list[str]]) -> bool:
    """Whether a cell of the first row is also a value below it. A repeat of the whole row is no sign."""
    rows = [rows[0], *(row for row in rows[1:] if row != rows[0])]
    return any(name in cells for name, cells in _columns_below(rows) if name)


def column_names(first_row: list[str], options: ReadOptions) -> list[str]:
    limits.refuse_above(limits.COLUMNS, len(first_row), "columns")
    if options.columns and len(options.columns) != len(first_row):
        raise InputError(f"has {len(first_row)} columns, but --columns names {len(options.columns)}.")
    return list(options.columns or first_row)


def refuse_repeated_names(names: Sequence[str]) -> None:
    if repeated := [f'"{name}"' for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"has more than one column named {listed(repeated)}. Give each its own name.")


def data_cells(
    header: Sequence[str], columns: Sequence[pa.ChunkedArray], options: ReadOptions
) -> tuple[pa.Table, tuple[str, ...]]:
    """The named columns, without blank rows, units or repeats of the header. Also the notes."""
    named = [
        (name, cells)
        for name, cells in zip(header, columns, strict=True)
        if name.strip() or _has_values(cells)
    ]
    names = [tidy_name(name) for name, _ in named]
    table = pa.table([cells for _, cells in named], [name if name.strip() else UNNAMED for name, _ in named])
    table = _without_rows(_without_rows(table, [""] * len(names)), names)
    if not table.num_rows:
        raise NoRowsError("has a header but no rows.")
    head = [[cell.strip() for cell in cells[:30].to_pylist()] for cells in table.columns]
    if not options.columns:
        _refuse_missing_header(names, head)
    if "" in names[1:]:
        raise InputError(
            f"column {names.index('', 1) + 1} has values but no name. Name it, or use --skip-rows if the "
            "header is further down."
        )
    refuse_repeated_names(names)
    if _begins_with_units(head, options):
        units = listed(cells[0] for cells in head if cells[0])
        return table.slice(1), (f"left out the row of units below the header ({units}).",)
    return table, ()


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
    filled = [cell for cell in cells if cell.lower() not in GAPS]
    return bool(filled) and all(map(_NUMBER.fullmatch, filled))


def _refuse_missing_header(names: list[str], head: list[list[str]]) -> None:
    above_numbers = [name for name, cells in zip(names, head, strict=True) if name and _holds_numbers(cells)]
    if not _holds_numbers(above_numbers):
        return
    # Years, wavelengths and pandas' 0, 1, 2 are real headers. They rise, and a named column stands by them.
    are_plain = all(re.fullmatch(r"[-+]?\d+([.,]\d+)?", name) for name in above_numbers)
    values = [float(name.replace(",", ".")) for name in above_numbers] if are_plain else []
    has_a_name = any(
        name not in cells and not re.search(r"\d", name) for name, cells in zip(names, head, strict=True)
    )
    if not (has_a_name and values and all(low < high for low, high in pairwise(values))):
        raise InputError(
            f"seems to have no header: its first row is {listed(names)}. Name the columns with --columns."
        )


def _begins_with_units(head: list[list[str]], options: ReadOptions) -> bool:
    """Whether the first row has no number and no value. Refuses one that has values but words for numbers."""
    numeric = [len(cells) > 3 and _holds_numbers(cells[1:]) for cells in head]
    gaps = {*GAPS, *(text.lower() for text in options.missing)}
    firsts = [cells[0] for cells, is_numeric in zip(head, numeric, strict=True) if is_numeric]
    others = [cells[0] for cells, is_numeric in zip(head, numeric, strict=True) if not is_numeric]
    words = [cell for cell in firsts if cell.lower() not in gaps]
    if not firsts or any(map(_NUMBER.fullmatch, words)):
        return False
    has_units = any(not re.search(r"\d", cell) for cell in words)
    # Words in every cell may be the real header, below a row of headings.
    is_sure = all(map(_NO_VALUE.fullmatch, firsts)) or (has_units and len(words) < len(head))
    if is_sure and all(map(_NO_VALUE.fullmatch, others)) and not options.units_rows:
        return True
    if has_units:
        raise InputError(
            f"the first row holds {listed(words)} where the others hold numbers. If it gives units or "
            f"descriptions, leave it out with --units-rows {options.units_rows + 1}. If it is the header, "
            "leave out the lines above it with --skip-rows."
        )
    return False
