"""What people put below a table: totals and footnotes."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from validation_assets.records.errors import InputError, listed
from validation_assets.tables.cells import GAPS, value_column
from validation_assets.tables.numerals import any_match
from validation_assets.tables.read_options import ReadOptions
from validation_assets.tables.sheets import UNCOMPUTED

SUMMARY = re.compile(
    r"(?i)^\s*(grand |sub)?(totals?|totale|totaal|sum|summe|gesamt|gesamtergebnis|average|mean"
    r"|合計|合计|итого)( général| general)?( ?\(.*\))?:?\s*$"
)
_FOOTNOTE = re.compile(r"(?i)\s*(# |```|\(\d+ rows?\b|(sources?|notes?|quelle):)")
_MOST_SUMMARIES = 3


def is_footnote(cells: Sequence[str]) -> bool:
    """Whether a last row is a remark beyond doubt. Any other lone cell may be a row that was cut short."""
    filled = [cell for cell in cells if cell.strip()]
    return len(filled) == 1 and bool(_FOOTNOTE.match(filled[0]))


def without_totals(table: pa.Table, options: ReadOptions) -> tuple[pa.Table, tuple[str, ...]]:
    """Without the last rows that are labelled as summaries and bear it out. Also the notes."""
    rows: list[list[str]] = []
    while len(rows) < min(_MOST_SUMMARIES, table.num_rows - 2) and not options.keep_last_row:
        row = [cells[-1 - len(rows)].as_py().strip() for cells in table.columns]
        if not any(map(SUMMARY.match, row)):
            break
        rows.append(row)
    # Words such as "average" may be ordinary values, also in the rows just above a total.
    for count in range(len(rows), 0, -1):
        body = table.slice(0, table.num_rows - count)
        if all(_is_summary(row, body, options) for row in rows[:count]):
            _refuse_subtotals(rows[0], body)
            return body, tuple(f"left out the summary row ({_shown(row)})." for row in rows[:count][::-1])
    if rows:
        row, body = rows[0], table.slice(0, table.num_rows - 1)
        if "" in row:
            _refuse_subtotals(row, body)
        label, pairs = _label_at(row), zip(row, body.columns, strict=True)
        is_rating = row[label].lower() in ("average", "mean") and "" not in row
        has_odd_blank = any(not cell and not any_match(cells, r"^\s*$") for cell, cells in pairs)
        if has_odd_blank or not (is_rating or _is_ordinary(row, body)):
            raise _total_or_data(_shown(row), options)
    return table, ()


def refuse_unlabelled_total(frame: pd.DataFrame, options: ReadOptions) -> None:
    """A last row that is the sum of the rows above it."""
    if len(frame) <= 10 or options.keep_last_row:
        return
    sums = []
    for _, column in frame.items():
        last, above = column.iloc[-1], column.iloc[:-1]
        if column.dtype.kind in "if" and np.isfinite(last):
            sums.append(bool(last > above.max() and np.isclose(last, above.sum(), rtol=1e-4)))
    if sum(sums) > len(sums) / 2:
        raise _total_or_data(listed(frame.iloc[-1].dropna(), 4), options)


def _label_at(row: list[str]) -> int:
    return next(at for at, cell in enumerate(row) if SUMMARY.match(cell))


def _is_ordinary(row: list[str], body: pa.Table) -> bool:
    """Whether the row's label is also a value of the rows above it."""
    label = _label_at(row)
    return bool(pc.any(pc.equal(pc.utf8_trim_whitespace(body.column(label)), row[label])).as_py())


def _is_summary(row: list[str], body: pa.Table, options: ReadOptions) -> bool:
    """Whether it has sums or means, or its label among numbers, or nothing where all others have text."""
    label = _label_at(row)
    if any(cell == UNCOMPUTED != cells[-1].as_py() for cell, cells in zip(row, body.columns, strict=True)):
        return True
    is_ordinary = _is_ordinary(row, body)
    signs = []
    for at, (cell, cells) in enumerate(zip(row, body.columns, strict=True)):
        whole = cells if at == label else pa.chunked_array([*cells.chunks, pa.array([cell], cells.type)])
        column = None
        with suppress(InputError):  # typing the table will report it
            column = value_column("", whole, options)
        if column is None and at != label:
            if cell.lower() not in GAPS:
                return False
            signs.append(not is_ordinary and not any_match(cells, r"^\s*$"))
        elif column and at == label:
            signs.append(True)
        elif column:
            signs.append(any(_sums_up(values, is_ordinary) for values in column.readings.values()))
    return any(signs)


def _sums_up(values: pd.Series, is_ordinary: bool) -> bool:
    numbers = values.astype("Float64").astype(float)
    last, above = numbers.iloc[-1], numbers.iloc[:-1]
    results = (above.sum(),) if is_ordinary else (above.sum(), above.mean())
    return bool(np.isclose(last, results, rtol=1e-3).any() and not (above == last).any())


def _refuse_subtotals(row: list[str], body: pa.Table) -> None:
    labels = body.column(_label_at(row))
    found = pc.match_substring_regex(labels, r"(?i)(^|\s)(sub-?)?total(\s|:|$)")
    for cell, cells in zip(row, body.columns, strict=True):
        if not cell:
            found = pc.and_(found, pc.equal(pc.utf8_trim_whitespace(cells), ""))
    if len(rows := np.flatnonzero(found.to_numpy())):
        raise InputError(
            f'has subtotals among its rows, such as "{labels[rows[0]]}" (rows {listed(rows + 1)}). Remove '
            "them. If they are data, leave out the last row alone with --skip-footer 1."
        )


def _shown(row: list[str]) -> str:
    return listed((cell[:30] for cell in row if cell), 4)


def _total_or_data(shown: str, options: ReadOptions) -> InputError:
    return InputError(
        f"the last row ({shown}) may be a total or a row of data. Leave it out with "
        f"--skip-footer {options.skip_footer + 1}, or keep it with --keep-last-row."
    )
