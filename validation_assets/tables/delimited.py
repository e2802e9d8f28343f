"""CSV and its relatives, to a table of text."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from validation_assets.records import limits
from validation_assets.records.errors import InputError
from validation_assets.tables.contents import CellGrid, NoRowsError
from validation_assets.tables.footer import SUMMARY, is_footnote, without_totals
from validation_assets.tables.layout import HEAD_RECORDS, column_names, data_cells, find_header
from validation_assets.tables.read_options import ReadOptions

_SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'(?i)"?sep=([\t!#-~])"?[,;\t ]*\n')
_QUOTED_CELL = r'(?<![^{0}\n]) *"(?:[^"]++|"")*+"(?= *(?:[{0}\n]|\Z))'
_HABIT = 3
_LONGEST_CELL = 1 << 24


def delimited_grid(text: str, options: ReadOptions) -> CellGrid:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    limits.refuse_above(limits.ROWS, text.count("\n") - 1, "rows")
    notes: tuple[str, ...] = ()
    skipped, separator = options.skip_rows, options.separator
    if declared := _SEPARATOR_LINE.match(text):
        skipped, separator = max(skipped, 1), separator or declared[1]
        notes += (f'left out the line "{declared[0].strip()}", which names the separator.',)
    head, outline = _head(text, separator, skipped)
    separator = separator or max(_SEPARATORS, key=lambda mark: _evenness(outline, mark))
    records = list(_records(head, separator, skipped))
    if not records:
        raise NoRowsError("has no rows." if not options.skip_rows else "has no rows below the skipped ones.")
    at, above = find_header([(first, cells) for first, _, cells in records], options)
    records = records[at:]
    first, last, header = records[0]
    lines = head[first - 1 - skipped : last - skipped]
    _refuse_text_after_quotes(lines, separator, first)
    # With the spaces before them, under which a model that was fitted on pandas' table knows its columns.
    spaced = next(csv.reader(lines, delimiter=separator))
    names = column_names(spaced if [name.lstrip(" ") for name in spaced] == header else header, options)
    body_starts = first - 1 if options.columns else last
    if options.units_rows:
        body_starts = records[min(options.units_rows - bool(options.columns), len(records) - 1)][1]
    start = sum(map(len, islice(_lines(text), body_starts)))
    end, footnotes = _end_of_rows(text, start, separator, len(names), options)
    columns, short = _cells(text[start:end], separator, len(names), body_starts)
    if short:
        notes += (f"{short:,} rows end before the header does. Their last cells count as gaps.",)
    table, units = data_cells(names, columns, options)
    table, totals = without_totals(table, options)
    return CellGrid(table, (*notes, *above, *units, *totals, *footnotes), doubt_points=separator != ",")


def _end_of_rows(
    text: str, start: int, separator: str, width: int, options: ReadOptions
) -> tuple[int, list[str]]:
    """Where the rows end and the footer begins, and a note for each footnote in it."""
    end, notes = len(text), []
    for dropped in count():
        last = end
        while last > start and text[last - 1] in f" \n{separator}":
            last -= 1
        begins = max(text.rfind("\n", start, last) + 1, start)
        line = text[begins:last]
        if last <= start:
            break
        if dropped >= options.skip_footer:
            # An odd quote may close a cell that began on an earlier line.
            if width < 2 or options.keep_last_row or line.count('"') % 2:
                break
            if not is_footnote(cells := next(csv.reader([line], delimiter=separator))):
                break
            notes.append(f'left out the footnote "{"".join(cells)[:60]}".')
        end = begins
    return end, notes


def _lines(text: str) -> Iterator[str]:
    """Lazily, since most callers want only the first few of a large file."""
    start = 0
    while start < len(text):
        end = text.find("\n", start) + 1 or len(text)
        yield text[start:end]
        start = end


def _head(text: str, separator: str | None, skipped: int) -> tuple[list[str], list[str]]:
    """The lines of the first records, and those records with a letter in place of each quoted cell.

    Prose in a quoted cell may run over many lines, and its commas say nothing about the separator.
    """
    quoted = _QUOTED_CELL.format(re.escape(separator or _SEPARATORS))
    start = sum(map(len, islice(_lines(text), skipped)))
    found = re.compile(rf"(?:{quoted}|.)*+\n?").finditer(text, start)
    records = [match[0] for match in islice(found, HEAD_RECORDS)]
    outline = [re.sub(quoted, "x", record) for record in records]
    return list(_lines("".join(records))), [each for each in outline if not each.startswith("# ")] or outline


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
        raise NoRowsError("has a header but no rows.")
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
            if len(cells) < width and not SUMMARY.match(cells[0]):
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


def _wrong_width(body: str, separator: str, width: int, line: int, cells: int, skipped: int) -> InputError:
    advice = f"Look for broken quoting, a lost cell, or a {separator!r} in a value that is not in quotes."
    below = islice(_lines(body), line - skipped - 1, None)
    if (remaining := sum(1 for text in below if text.strip(f" \n{separator}"))) <= 5:
        advice += f" If it is a note below the table, use --skip-footer {remaining}."
    return InputError(f"line {line} has {cells} cells where the header has {width}. {advice}")
