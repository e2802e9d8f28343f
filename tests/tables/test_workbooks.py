"""What a spreadsheet shows is what is read."""

import datetime

import openpyxl
import pandas as pd
import pytest
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableRow
from odf.text import P

from validation_assets.records.errors import InputError
from validation_assets.tables.read import read_source, read_table

ROWS = [["Report"], ["site", "zip", "dose"], ["A", 1234, 1.25], [None, 99, 2.125], ["B", 54321, 980]]
SHOWN = {"site": ["A", "A", "B"], "zip": ["01234", "00099", "54321"], "dose": [1.25, 2.125, 980]}


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def written(folder, rows):
    workbook(rows).save(folder / "t.xlsx")
    return folder / "t.xlsx"


def write_xlsx(path):
    book = workbook(ROWS)
    for cells in ("A1:C1", "A3:A4"):
        book.active.merge_cells(cells)
    for cell in book.active["B"]:
        cell.number_format = "00000"
    book.create_sheet("Read me", 0).append(["Exported on Monday"])
    book.save(path)


def write_xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data", cell_overwrite_ok=True)
    for line, row in enumerate(ROWS):
        for at, value in enumerate(row):
            sheet.write(line, at, value, xlwt.easyxf(num_format_str="00000" if at == 1 else "General"))
    sheet.write_merge(2, 3, 0, 0, "A")
    book.save(path)


def write_ods(path):
    book, table = OpenDocumentSpreadsheet(), Table(name="Data")
    for row in ROWS:
        table.addElement(line := TableRow())
        for at, value in enumerate(row):
            kind = (
                {"valuetype": "string"} if isinstance(value, str) else {"valuetype": "float", "value": value}
            )
            cell = TableCell(**kind, numberrowsspanned=1 + (value == "A")) if value else CoveredTableCell()
            cell.addElement(P(text=str(value or "").zfill(5 * (at == 1 and value != "zip"))))
            line.addElement(cell)
    book.spreadsheet.addElement(table)
    book.save(path)


@pytest.mark.parametrize("write", [write_xlsx, write_xls, write_ods])
def test_titles_merged_cells_and_leading_zeros(tmp_path, write):
    write(path := tmp_path / write.__name__.replace("_", "."))
    reading = read_source(path, text_columns=["zip"])
    assert reading.table.to_dict("list") == SHOWN
    assert "1 merged cells" in " ".join(reading.notes)
    assert read_table(path)["zip"].tolist() == [1234, 99, 54321]


def test_formulas_without_results_are_named_unless_they_are_not_needed(tmp_path):
    rows = [["a", "b", "twice"], *([n, n, f"=A{n}*2"] for n in range(2, 6))]
    with pytest.raises(InputError, match='"twice" holds formulas whose results were not saved'):
        read_table(written(tmp_path, rows))
    assert len(read_table(written(tmp_path, rows), unused=["twice"])) == 4
    totalled = [["a", "b"], ["x", 1], ["y", 2], ["z", 4], ["Total", "=SUM(B2:B4)"]]
    assert read_table(written(tmp_path, totalled))["b"].tolist() == [1, 2, 4]


def test_stored_numbers_are_not_read_with_the_marks_of_text(tmp_path):
    rows = [["stored", "typed", "mixed"], [1.125, "2,5", 1.5], [980, "1.000,25", "2,25"]]
    assert read_table(written(tmp_path, rows)).to_numpy().tolist() == [
        [1.125, 2.5, 1.5],
        [980, 1000.25, 2.25],
    ]


def test_the_sheet_as_given_is_what_pandas_reads(tmp_path):
    path = written(tmp_path, [["day", "n", "x"], *([datetime.date(2024, 2, n), n, n / 3] for n in (1, 2))])
    pd.testing.assert_frame_equal(read_source(path).given, pd.read_excel(path))
