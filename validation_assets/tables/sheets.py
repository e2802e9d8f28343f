"""The sheets of a workbook, as each format's library gives them."""

import datetime
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from io import BytesIO, StringIO
from typing import Any
from xml.etree import ElementTree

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
    import openpyxl

    book = openpyxl.load_workbook(BytesIO(content), data_only=True, keep_links=False)
    sheets = {}
    for own in book.worksheets:
        # The public iterators would make every blank cell up to the farthest one that has a style.
        cells = {
            (row - 1, column - 1): _as_shown(cell.value, cell.number_format)
            for (row, column), cell in own._cells.items()
            if cell.value is not None
        }
        merged = [
            (range(each.min_row - 1, each.max_row), range(each.min_col - 1, each.max_col))
            for each in own.merged_cells.ranges
        ]
        sheets[own.title] = Sheet(cells, merged)
    archive = zipfile.ZipFile(BytesIO(content))
    parts = (archive.read(name) for name in archive.namelist() if name.startswith("xl/worksheets/"))
    if any(re.search(rb"<(\w+:)?f[ >]", part) for part in parts):
        is_stale = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
        for own in openpyxl.load_workbook(BytesIO(content), keep_links=False).worksheets:
            results = [book[own.title].cell(*at) for at, cell in own._cells.items() if cell.data_type == "f"]
            # Some programs write 0 for every result, and ask the spreadsheet to calculate on opening.
            are_stand_ins = is_stale and all(cell.value == 0 for cell in results)
            for cell in results:
                if are_stand_ins or (cell.value is None and cell.data_type == "n"):
                    sheets[own.title].cells[cell.row - 1, cell.column - 1] = UNCOMPUTED
    return sheets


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
