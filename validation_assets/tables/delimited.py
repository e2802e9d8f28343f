"""CSV and its relatives, to a table of text."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from validation_assets.records import limits
from validation_assets.records.errors import InputError
from validation_assets.tables.layout import CellGrid, column_names, refuse_title_rows
from validation_assets.tables.read_options import ReadOptions

_SEPARATORS = ",;\t|"
_HEAD_RECORDS = 50
_QUOTED_CELL = r'(?<![^{0}\n]) *"(?:[^"]++|"")*+"(?= *(?:[{0}\n]|\Z))'
_HABIT = 3
_LONGEST_CELL = 1 << 24


def read_delimited(path: Path, options: ReadOptions) -> CellGrid:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    text = _text(path, options)
    limits.refuse_above(limits.ROWS, text.count("\n") - 1, f"rows in {path.name}")
    head, outline = _head(text, options)
    separator = options.separator or max(_SEPARATORS, key=lambda mark: _evenness(outline, mark))
    records = list(_records(head, separator, options.skip_rows))
    if not records:
        raise InputError("has no rows." if not options.skip_rows else "has no rows below the skipped ones.")
    refuse_title_rows([(first, cells) for first, _, cells in records], options)
    first, last, header = records[0]
    _refuse_text_after_quotes(
        head[first - 1 - options.skip_rows : last - options.skip_rows], separator, first
    )
    names = column_names(header, options)
    body_starts = first - 1 if options.columns else last
    if options.units_rows:
        body_starts = records[min(options.units_rows - bool(options.columns), len(records) - 1)][1]
    start = sum(map(len, islice(_lines(text), body_starts)))
    end = len(text)
    for _ in range(options.skip_footer):
        end = text.rfind("\n", start, start + len(text[start:end].rstrip(f" \n{separator}"))) + 1
        if end <= start:
            break
    body = text[start:end]
    del text
    columns, short = _cells(body, separator, len(names), body_starts)
    note = f"{short:,} rows of {path.name} end before the header does. Their last cells count as gaps."
    return CellGrid(names, columns, notes=(note,) if short else ())


def _text(path: Path, options: ReadOptions) -> str:
    try:
        text = path.read_text(encoding=options.encoding or "utf-8").removeprefix("\ufeff")
    except UnicodeError as error:
        raise InputError(
            f"is not {options.encoding or 'UTF-8'} text ({error}). Name its encoding with --encoding: Excel "
            "on Windows saves CSV as cp1252 and Unicode text as utf-16."
        ) from error
    if "\0" in text:
        raise InputError("holds NUL bytes. If it is text, name its encoding, such as --encoding utf-16-le.")
    return text


def _lines(text: str) -> Iterator[str]:
    """Lazily, since most callers want only the first few of a large file."""
    start = 0
    while start < len(text):
        end = text.find("\n", start) + 1 or len(text)
        yield text[start:end]
        start = end


def _head(text: str, options: ReadOptions) -> tuple[list[str], list[str]]:
    """The lines of the first records, and those records with a letter in place of each quoted cell.

    Prose in a quoted cell may run over many lines, and its commas say nothing about the separator.
    """
    quoted = _QUOTED_CELL.format(re.escape(options.separator or _SEPARATORS))
    start = sum(map(len, islice(_lines(text), options.skip_rows)))
    found = re.compile(rf"(?:{quoted}|.)*+\n?").finditer(text, start)
    records = [match[0] for match in islice(found, _HEAD_RECORDS)]
    return list(_lines("".join(records))), [re.sub(quoted, "x", record) for record in records]


def _records(lines: list[str], separator: str, skipped: int) -> Iterator[tuple[int, int, list[str]]]:
    """The first line, last line and cells of each record that is not blank."""
    reader, last = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " "), skipped
    for cells in reader:
        first, last = last + 1, skipped + reader.line_num
        if "".join(cells).strip():
            yield first, last, cells


def _evenness(head: list[str], separator: str) -> tuple[int, int]:
    """How many records share the commonest width above one, and that width."""
    widths = [len(cells) for _, _, cells in _records(head, separator, 0) if len(cells) > 1]
    return max(((widths.count(width), width) for width in widths), default=(0, 0))


def _refuse_text_after_quotes(lines: list[str], separator: str, first: int) -> None:
    mark = re.escape(separator)
    if re.search(rf'(?<![^{mark}\n]) *"', re.sub(_QUOTED_CELL.format(mark), "x", "".join(lines))):
        raise _broken_quoting(first, "a quoted cell does not end at its closing quote")


def _cells(body: str, separator: str, width: int, skipped: int) -> tuple[list[pa.ChunkedArray], int]:
    """The columns, and how many rows ended early."""
    if not body or body.isspace():
        raise InputError("has a header but no rows.")
    positions = [str(position) for position in range(width)]
    with suppress(pa.ArrowInvalid):
        columns = pyarrow.csv.read_csv(
            pa.BufferReader(body.encode()),
            pyarrow.csv.ReadOptions(column_names=positions, block_size=_LONGEST_CELL, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(positions, pa.string()), check_utf8=False),
        ).columns
        if '"' not in body or _is_plainly_quoted(body, separator, columns):
            return columns, 0
    return _cells_line_by_line(body, separator, width, skipped)


def _is_plainly_quoted(body: str, separator: str, columns: list[pa.ChunkedArray]) -> bool:
    """Arrow lets an unclosed quote swallow the rows after it, and reads `"red"dish` as `reddish`."""
    if any(pc.any(pc.match_substring_regex(column, '[\n"]')).as_py() for column in columns):
        return False
    closed_at_cell_ends = rf'^(?:[^"]*"[^"]*" *(?:[\x{{{ord(separator):x}}}\n]|$))*[^"]*$'
    return bool(pc.match_substring_regex(pa.scalar(body, pa.large_string()), closed_at_cell_ends).as_py())


def _cells_line_by_line(
    body: str, separator: str, width: int, skipped: int
) -> tuple[list[pa.ChunkedArray], int]:
    """Slower than Arrow, but strict about quotes, and it knows the line to blame."""
    reader = csv.reader(_lines(body), delimiter=separator, strict=True, skipinitialspace=separator != " ")
    rows, short, last = [], [], skipped
    try:
        for cells in reader:
            line, last = last + 1, skipped + reader.line_num
            if not any(map(str.strip, cells)):
                continue
            if any(map(str.strip, cells[width:])) or len(cells) == 1 < width - 1:
                raise _wrong_width(body, separator, width, line, len(cells), skipped)
            if len(cells) < width:
                short.append((line, len(cells)))
            rows.append(cells[:width] + [""] * (width - len(cells)))
    except csv.Error as error:
        raise _broken_quoting(last + 1, str(error)) from error
    # Some programs leave out the empty cells that end a row. They do it often; damage is rare.
    if 0 < len(short) < _HABIT:
        raise _wrong_width(body, separator, width, *short[0], skipped)
    return [pa.chunked_array([[row[at] for row in rows]], pa.string()) for at in range(width)], len(short)


def _broken_quoting(line: int, how: str) -> InputError:
    return InputError(
        f"line {line} has broken quoting ({how}). Close the quote, and double any quote inside it."
    )


def _wrong_width(body: str, separator: str, width: int, line: int, count: int, skipped: int) -> InputError:
    advice = f"Look for broken quoting, a lost cell, or a {separator!r} in a value that is not in quotes."
    below = islice(_lines(body), line - skipped - 1, None)
    if (remaining := sum(1 for text in below if text.strip(f" \n{separator}"))) <= 5:
        advice += f" If it is a note below the table, use --skip-footer {remaining}."
    return InputError(f"line {line} has {count} cells where the header has {width}. {advice}")
