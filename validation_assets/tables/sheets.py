"""The sheets of a workbook, as each format's library gives them."""

import datetime
import math
import re
import zipfile
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from io import BytesIO, StringIO
from typing import Any
from xml.etree import ElementTree

from validation_assets.records import limits

UNCOMPUTED = "(formula without a result)"
"""Stands for a formula that no spreadsheet has calculated yet."""
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


@dataclass
class Sheet:
    cells: dict[tuple[int, int], Any] = field(default_factory=dict)
    """Those with a value, by row and column from 0."""
    merged: list[tuple[range, range]] = field(default_factory=list)
    """The rows and columns of each merged cell."""


def _as_shown(value: Any, number_format: str) -> Any:
    """A code such as 01234 is stored as a number, with its zeros in the format."""
    is_whole = type(value) in (int, float) and value >= 0 and value % 1 == 0
    return f"{int(value):0{len(number_format)}}" if is_whole and re.fullmatch("00+", number_format) else value


def _xlsx(content: bytes) -> dict[str, Sheet]:
    archive = zipfile.ZipFile(BytesIO(content))
    parts = (archive.read(name) for name in archive.namelist() if name.startswith("xl/worksheets/"))
    tags = {tag for part in parts for tag in re.findall(rb"<(?:\w+:)?(f|mergeCell)[ >]", part)}
    results = _xlsx_cells(content, data_only=True)
    formulas = _xlsx_cells(content, data_only=False) if b"f" in tags else {}
    is_stale = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
    sheets = {}
    for name, cells in results.items():
        shown = {at: _as_shown(c.value, c.number_format) for at, c in cells.items() if c.value is not None}
        computed = {at: cells[at] for at, cell in formulas.get(name, {}).items() if cell.data_type == "f"}
        # Some programs write 0 for every result, and ask the spreadsheet to calculate on opening.
        are_stand_ins = is_stale and all(cell.value == 0 for cell in computed.values())
        for at, cell in computed.items():
            if are_stand_ins or (cell.value is None and cell.data_type == "n"):
                shown[at] = UNCOMPUTED
        sheets[name] = Sheet(shown, _xlsx_merged(content, name, shown) if b"mergeCell" in tags else [])
    return sheets


def _xlsx_cells(content: bytes, *, data_only: bool) -> dict[str, dict[tuple[int, int], Any]]:
    """Streamed, since the other mode makes every blank cell up to the farthest one that has a style."""
    import openpyxl
    from openpyxl.cell.read_only import EMPTY_CELL

    sheets = {}
    book: Any = openpyxl.load_workbook(
        BytesIO(content), read_only=True, data_only=data_only, keep_links=False
    )
    for own in book.worksheets:
        own.reset_dimensions()  # some programs state too few
        stored = (cell for row in own.iter_rows() for cell in row if cell is not EMPTY_CELL)
        sheets[own.title] = {(cell.row - 1, cell.column - 1): cell for cell in stored}
    return sheets


def _xlsx_merged(content: bytes, name: str, filled: Collection[tuple[int, int]]) -> list[tuple[range, range]]:
    """A stream has none. This library holds 32 bytes for each cell between the farthest values."""
    from python_calamine import CalamineWorkbook

    area = math.prod(max(side) + 1 for side in zip(*filled, strict=True))
    limits.refuse_above(limits.FILE_BYTES, 32 * area, "unpacked bytes")
    ranges = CalamineWorkbook.from_filelike(BytesIO(content)).get_sheet_by_name(name).merged_cell_ranges
    return [(range(top, bottom + 1), range(left, right + 1)) for (top, left), (bottom, right) in ranges or ()]


def _xls(content: bytes) -> dict[str, Sheet]:
    import xlrd

    book = xlrd.open_workbook(file_contents=content, formatting_info=True, logfile=StringIO())

    def value(cell: Any) -> Any:
        if cell.ctype == xlrd.XL_CELL_DATE:
            moment: datetime.datetime = xlrd.xldate_as_datetime(cell.value, book.datemode)
            return moment.time() if cell.value < 1 else moment
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        return _as_shown(cell.value, book.format_map[book.xf_list[cell.xf_index].format_key].format_str or "")

    return {
        own.name: Sheet(
            {
                (row, column): value(cell)
                for row, cells in enumerate(own.get_rows())
                for column, cell in enumerate(cells)
                if cell.value != ""
            },
            [(range(top, bottom), range(left, right)) for top, bottom, left, right in own.merged_cells],
        )
        for own in book.sheets()
    }


def _ods(content: bytes) -> dict[str, Sheet]:
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_filelike(BytesIO(content))
    sheets: dict[str, Sheet] = {}
    for table in ElementTree.fromstring(zipfile.ZipFile(BytesIO(content)).read("content.xml")).iter(
        f"{_ODS}table"
    ):
        if (name := table.get(f"{_ODS}name", "")) in book.sheet_names:
            rows = enumerate(book.get_sheet_by_name(name).to_python(skip_empty_area=False))
            cells = {
                (row, at): value for row, values in rows for at, value in enumerate(values) if value != ""
            }
            _add_ods_looks(sheets.setdefault(name, Sheet(cells)), table)
    return sheets


def _add_ods_looks(sheet: Sheet, table: ElementTree.Element) -> None:
    """The library gives values alone: no merged cells, leading zeros or formulas."""

    def count(element: ElementTree.Element, what: str) -> int:
        return int(element.get(f"{_ODS}number-{what}", 1))

    row = 0
    for line in table.iter(f"{_ODS}table-row"):
        column, rows = 0, range(row, row + count(line, "rows-repeated"))
        for cell in line:
            columns = range(column, column + count(cell, "columns-repeated"))
            height, width = count(cell, "rows-spanned"), count(cell, "columns-spanned")
            if height * width > 1:
                sheet.merged.append((range(row, row + height), range(column, column + width)))
            shown = "".join(cell.itertext())
            if re.fullmatch(r"0\d+", shown) and sheet.cells.get((row, column)) == int(shown):
                sheet.cells |= {(down, across): shown for down in rows for across in columns}
            if cell.get(f"{_ODS}formula") and not len(cell) and (row, column) not in sheet.cells:
                sheet.cells[row, column] = UNCOMPUTED
            column = columns.stop
        row = rows.stop


SHEET_READERS: dict[str, Callable[[bytes], dict[str, Sheet]]] = {
    "an Excel workbook": _xlsx,
    "an Excel 97 workbook": _xls,
    "an OpenDocument workbook": _ods,
}
