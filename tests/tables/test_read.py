"""Files as people save them give the clean file's table, or a message with the option that does."""

import datetime
import decimal

import numpy as np
import pandas as pd
import pytest

from tests.data.tables import assert_same, customers, dataset_of, load, saved
from validation_assets.data.table import TableFile
from validation_assets.records import limits
from validation_assets.records.errors import InputError
from validation_assets.tables.read import ReadOptions, read_source, read_table, storable

TABLE = customers()
CLEAN = TABLE.to_csv(index=False)
HEADER, *LINES = CLEAN.splitlines()


def text(*lines):
    return "\n".join(lines) + "\n"


def respelled(spell):
    return TABLE.assign(amount=TABLE["amount"].map(spell))


def german(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


SAME = {
    "semicolons": TABLE.to_csv(index=False, sep=";"),
    "tabs": TABLE.to_csv(index=False, sep="\t"),
    "bars": TABLE.to_csv(index=False, sep="|"),
    "bom": "\ufeff" + CLEAN,
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 9).replace("o\n", "o\r"),
    "empty rows": text("", HEADER, "", *LINES[:5], ",,,", "  ", *LINES[5:], ",,,", ""),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "header again": text(HEADER, *LINES[:30], HEADER, *LINES[30:]),
    "all quoted": TABLE.to_csv(index=False, quoting=1),
    "padded": CLEAN.replace(",1", ", 1").replace("York,", "York ,").replace("amount", " amount "),
    "accents apart": CLEAN.replace("ü", "u\u0308", 3).replace("New York", "New\xa0York", 3),
    "currency": respelled(lambda x: f"${x}"),
    "true minus": respelled(lambda x: str(x).replace("-", "−")),
    "accounting minus": respelled(lambda x: f"({-x})" if x < 0 else x),
    "trailing minus": respelled(lambda x: f"{-x}-" if x < 0 else x),
}

TOTAL = f"Total,{TABLE['amount'].sum():.2f},{TABLE['visits'].sum()},"
READ_WITH_A_NOTE = {
    "title": (text("Churn report", "", CLEAN), "line 3 as the header", {"skip_rows": 2}),
    "padded title": (text("Churn report,,,", ",,,", CLEAN), '"Churn report"', {"skip_rows": 2}),
    "comments": (text("# a, b, c, d", *["# more"] * 70, CLEAN), "line 72 as the header", {"skip_rows": 71}),
    "export details": (text("Source,CRM", "Rows,60", CLEAN), "line 3 as the header", {"skip_rows": 2}),
    "headings": (text("Who,What,,", CLEAN), "line 2 as the header", {"skip_rows": 1}),
    "code fence": (text("```csv", CLEAN, "```"), "footnote", {"skip_rows": 1, "skip_footer": 1}),
    "sep line": (text("sep=^", TABLE.to_csv(index=False, sep="^")), "sep=^", {"skip_rows": 1}),
    "decimal comma": (TABLE.to_csv(index=False, sep=";", decimal=","), "in amount", {"decimal": ","}),
    "thousands": (respelled("{:,}".format), '"1,081.65" as 1081.65', {"thousands": ","}),
    "both marks": (respelled(german), '"1.081,65" as 1081.65', {"thousands": "."}),
    "spaces": (respelled(lambda x: f"{x:,}".replace(",", "\xa0")), "in amount", {"thousands": " "}),
    "marks shown by another column": (
        respelled(german).assign(visits=TABLE["visits"].map(german)),
        "in amount, visits",
        {"thousands": "."},
    ),
    "reais": (respelled(lambda x: f"R$ {x}"), '"R$ -519.24" as -519.24', {}),
    "won": (respelled(lambda x: f"₩{x}"), "₩", {}),
    "kroner": (respelled(lambda x: f"{german(x)} kr"), "kr", {}),
    "accounting": (respelled(lambda x: f"(${-x:,})" if x < 0 else f"${x:,}"), "($519.24)", {}),
    "one unit": (respelled(lambda x: f"{x} kg"), "kg", {}),
    "units": (text(HEADER, ",USD,count,", *LINES), "units", {"units_rows": 1}),
    "total": (text(HEADER, *LINES, "Total,1,2,", ""), "summary row (Total, 1, 2)", {"skip_footer": 1}),
    "total and mean": (text(HEADER, *LINES, TOTAL, "Average,1,2,"), "(Average", {"skip_footer": 2}),
    "total among numbers": (text(HEADER, *LINES, ",Total:,2,"), "summary row", {"skip_footer": 1}),
    "letter case": (CLEAN.replace("churn", "CHURN"), '"CHURN" as "churn"', {}),
}

NEEDS_AN_OPTION = {
    "units beside a value": (text(HEADER, "name,USD,count,", *LINES), "--units-rows 1", {"units_rows": 1}),
    "total or data": (
        text(HEADER, *LINES, "Total,1,2,no"),
        "--skip-footer 1.*--keep-last-row",
        {"skip_footer": 1},
    ),
    "subtotals": (text(HEADER, "Bern total,1,2,", *LINES, "Total,1,2,"), "subtotals", None),
    "commas alone": (text("n,churn", '"1,234",no', '"2,500",yes'), '--decimal "," or --thousands ","', None),
    "points among semicolons": (text("n;churn", "1.234;no", "2.500;yes"), '--decimal "." or', None),
    "points in money": (text("n,churn", "1.234 €,no", "2.500 €,yes"), '--decimal "." or', None),
    "points beside a whole number": (text("n,churn", "1.230,no", "12,yes"), '--decimal "." or', None),
    "two decimal marks": (respelled(lambda x: german(x) if x > 1500 else x), "one way", None),
    "lists": (TABLE.assign(visits=["1,2", "1,3", "2"] * 20), "a number or a list", None),
    "unlabelled total": (
        text(HEADER, *LINES, f",{TABLE['amount'].sum():.2f},{TABLE['visits'].sum()},"),
        "--skip-footer 1",
        {"skip_footer": 1},
    ),
    "footnotes": (text(HEADER, *LINES, "", "Source: CRM", "Draft"), "--skip-footer 2", {"skip_footer": 2}),
    "no header": (text(*LINES), "--columns", {"columns": HEADER.split(",")}),
    "cp1252": (CLEAN.encode("cp1252"), "--encoding", {"encoding": "cp1252"}),
    "utf-16": (CLEAN.encode("utf-16"), "--encoding", {"encoding": "utf-16"}),
    "odd separator": (TABLE.replace(",", "", regex=True).to_csv(index=False, sep="^"), "--separator", None),
    "points for thousands": (TABLE.assign(visits=TABLE["visits"].map(german)), '--thousands "."', None),
    "a word among numbers": (
        respelled(lambda x: "pending" if x < -2000 else x),
        '"pending".*--missing',
        None,
    ),
    "two units": (respelled(lambda x: f"{x} {'kg' if x > 1500 else 'lb'}"), "numbers with units", None),
    "two currencies": (
        respelled(lambda x: f"{'$' if x > 1500 else '€'}{abs(x)}"),
        "numbers with units",
        None,
    ),
    "repeated name": (CLEAN.replace("visits", "amount"), 'more than one column named "amount"', None),
    "open quote": (text(HEADER, 'Bern,1,2,"no', "Bern,3,4,no"), "line 2 has broken quoting", None),
    "quotes that pair up": (
        text(HEADER, '"Bern,1,2,no', '"Basel",3,4,no'),
        "line 2 has broken quoting",
        None,
    ),
    "text after a quote": (
        text(HEADER, *LINES[:3], '"red"dish,1,2,no', *LINES),
        "line 5 has broken quoting",
        None,
    ),
    "text after a quote at the end": (
        text(HEADER, *LINES[:3], 'Bern,1,2,""no'),
        "line 5 has broken quoting",
        None,
    ),
    "text after a quote in the header": (
        CLEAN.replace("visits", '"vis"its'),
        "line 1 has broken quoting",
        None,
    ),
    "extra cell": (text(HEADER, *LINES[:13], "St Louis, MO,1,2,no", *LINES), "line 15 has 5 cells", None),
    "lost cell": (text(HEADER, *LINES[:13], "Bern,2,no", *LINES), "line 15 has 3 cells", None),
    "header only": (text(HEADER), "no rows", None),
    "nothing": ("", "no rows", None),
}


@pytest.mark.parametrize("name", SAME)
def test_a_variant_gives_the_clean_table(tmp_path, name):
    assert_same(load(tmp_path, SAME[name]), dataset_of(TABLE))


@pytest.mark.parametrize("name", READ_WITH_A_NOTE)
def test_a_file_with_one_reading_is_read_with_a_note_or_with_the_options(tmp_path, name):
    content, note, options = READ_WITH_A_NOTE[name]
    dataset = load(tmp_path, content)
    assert_same(dataset, dataset_of(TABLE))
    assert note in " ".join(dataset.facts.reading_notes)
    assert set(dataset.facts.reading_notes) <= set(dataset.facts.notes)
    assert_same(load(tmp_path, content, read=options), dataset)


def test_ids_that_passed_through_floats_are_whole(tmp_path):
    frame = read_table(saved(tmp_path, "id,release\n10.0,1.0\n2.0,2.0\n"), text_columns=["id", "release"])
    assert frame.to_dict("list") == {"id": ["10", "2"], "release": ["1.0", "2.0"]}


def test_a_test_file_may_write_its_header_in_another_case(tmp_path):
    test_file = saved(tmp_path, TABLE[40:].rename(columns=str.upper), "test.csv")
    assert_same(load(tmp_path, TABLE[:40], test_file=test_file), dataset_of(TABLE))


def test_a_clean_file_has_no_notes(tmp_path):
    assert load(tmp_path, CLEAN).facts.reading_notes == ()


def test_rows_that_only_resemble_a_total_or_a_title_are_kept(tmp_path):
    rated = TABLE.assign(city=["good", "average"] * 30)
    assert_same(load(tmp_path, rated), dataset_of(rated))
    kept = load(tmp_path, text(HEADER, *LINES, "Total,1,2,no"), read={"keep_last_row": True})
    assert kept.examples["city"].iloc[-1] == "Total"
    assert read_table(saved(tmp_path, "# n,x\n1,2\n3,4\n")).to_dict("list") == {"# n": [1, 3], "x": [2, 4]}
    with pytest.raises(InputError, match="may be a title, or a header that lacks names"):
        read_table(saved(tmp_path, text("colour,,", *["red,big,old", "blue,big,new"] * 3)))


def test_columns_that_differ_only_in_case_are_not_chosen_between(tmp_path):
    with pytest.raises(InputError, match='"churn" is not a column'):
        load(tmp_path, CLEAN.replace("churn", "CHURN").replace("city", "Churn"))


def test_the_table_as_given_is_what_pandas_reads(tmp_path):
    frame = TABLE.assign(zip="01234", flag=[True, False] * 30, price="$5", note=["None", ""] * 30)
    clean = frame.rename(columns={"city": " City"})
    content = text("Report", clean.to_csv(index=False, sep=";", decimal=","), "Total;1;2;;;;;")
    reading = read_source(saved(tmp_path, content), text_columns=["zip", "city"])
    pd.testing.assert_frame_equal(reading.given, pd.read_csv(saved(tmp_path, clean, "clean.csv")))
    assert (reading.table["zip"][0], reading.table.columns[0]) == ("01234", "city")


@pytest.mark.parametrize("name", NEEDS_AN_OPTION)
def test_a_doubtful_file_is_refused_and_the_named_option_reads_it(tmp_path, name):
    content, message, options = NEEDS_AN_OPTION[name]
    with pytest.raises(InputError, match=f"table.csv: .*{message}"):
        load(tmp_path, content)
    if options:
        assert_same(load(tmp_path, content, read=options), dataset_of(TABLE))


def test_parquet_and_excel_give_the_clean_table(tmp_path):
    TABLE.to_parquet(tmp_path / "t.parquet")
    TABLE.to_excel(tmp_path / "t.xlsx", index=False, startrow=2, startcol=1)
    for name in ("t.parquet", "t.xlsx"):
        assert_same(TableFile(file=tmp_path / name, target="churn").load(), dataset_of(TABLE))


def test_a_workbook_with_several_sheets_asks_which(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        TABLE.head(9).to_excel(book, sheet_name="2023", index=False)
        TABLE.to_excel(book, sheet_name="2024", index=False)
    with pytest.raises(InputError, match=r"2023, 2024\. Choose one with --sheet"):
        read_table(tmp_path / "t.xlsx")
    assert len(read_table(tmp_path / "t.xlsx", ReadOptions(sheet=2024))) == len(TABLE)


def test_gaps_leave_a_number_column_numeric(tmp_path):
    amounts = ["", "?", "n/a", " ", "NULL", "#DIV/0!", "-999.0", *TABLE["amount"][7:]]
    dataset = load(tmp_path, TABLE.assign(amount=amounts), read={"missing": [-999]})
    np.testing.assert_array_equal(dataset.examples["amount"], [np.nan] * 7 + amounts[7:])


def test_words_that_may_be_values_are_kept(tmp_path):
    frame = read_table(saved(tmp_path, "region,cover,sex\nNA,None,NA\nEU,Full,male\nEU,,female\n"))
    assert frame.fillna("gap").to_numpy().tolist() == [
        ["NA", "None", "gap"],
        ["EU", "Full", "male"],
        ["EU", "gap", "female"],
    ]


def test_percentages_long_integers_and_codes_keep_their_value(tmp_path):
    frame = read_table(
        saved(tmp_path, "p,n,zip\n85%,9007199254740993,01234\n2.5%,1,99\n"), text_columns=["zip"]
    )
    assert frame.to_dict("list") == {"p": [0.85, 0.025], "n": [9007199254740993, 1], "zip": ["01234", "99"]}


def test_rows_that_leave_out_their_last_gaps_are_read_with_a_note(tmp_path):
    dataset = load(tmp_path, text("churn,a,b", *["yes,1,2", "no,3"] * 3))
    assert dataset.examples["b"].isna().tolist() == [False, True] * 3
    assert "table.csv: 3 rows end before the header does" in " ".join(dataset.facts.notes)


def test_years_as_names_are_a_header(tmp_path):
    frame = read_table(saved(tmp_path, "country,2019,2020\nChile,1.5,2\nPeru,3,4\n"))
    assert list(frame) == ["country", "2019", "2020"]


def test_a_dropped_column_cannot_stop_the_reading(tmp_path):
    dataset = load(tmp_path, respelled("{:,}".format), drop=["amount", "visits"])
    assert dataset.examples["visits"].tolist() == TABLE["visits"].tolist()


def test_options_that_would_do_nothing_are_refused(tmp_path):
    with pytest.raises(InputError, match="--sheet would do nothing"):
        load(tmp_path, CLEAN, read={"sheet": "Data"})
    with pytest.raises(InputError, match="--date-format would do nothing"):
        load(tmp_path, CLEAN, read={"date_format": "%d/%m/%Y"})


def test_files_that_cannot_be_tables_are_named(tmp_path, monkeypatch):
    for name, message in (
        ("t.parquet", "as Parquet"),
        ("t.xlsx", "as an Excel"),
        ("t.xls", "as an Excel 97"),
    ):
        with pytest.raises(InputError, match=message):
            read_table(saved(tmp_path, CLEAN, name))
    with pytest.raises(InputError, match="No such file"):
        read_table(tmp_path / "absent.csv")
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    with pytest.raises(InputError, match="above the limit"):
        read_table(saved(tmp_path, CLEAN))


def test_a_dataframe_keeps_its_meaning_through_parquet(tmp_path):
    frame = pd.DataFrame(
        {
            0: pd.Categorical([10, 20, None]),
            "mixed": [1.5, " ", "2"],
            "money": [decimal.Decimal("1.10"), None, decimal.Decimal(2)],
            "flag": [True, None, False],
            "day": [datetime.date(2024, 2, 1)] * 3,
            "name": pd.array(["a", None, "b"], dtype="string"),
            "churn": pd.array([1, 0, 1], dtype="Int64"),
        },
        index=pd.Index(["p", "p", "q"], name="patient"),
    )
    storable(frame).to_parquet(tmp_path / "t.parquet")
    dataset = TableFile(file=tmp_path / "t.parquet", target="churn", group="patient").load()
    kinds = {
        "0": "category",
        "mixed": "number",
        "money": "number",
        "flag": "number",
        "day": "date",
        "name": "category",
    }
    assert dataset.facts.features == kinds
    np.testing.assert_array_equal(
        dataset.examples[["mixed", "money", "flag"]], [[1.5, 1.1, 1], [np.nan] * 3, [2, 2, 0]]
    )
    assert dataset.rows["group"].tolist() == ["p", "p", "q"]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("line", ["Well, then, so.", "a; b", '| a "b" | c |', "a\tb"])
@pytest.mark.parametrize("first", ["id", "note"])
def test_prose_over_many_lines_does_not_hide_the_separator(tmp_path, separator, line, first):
    table = pd.DataFrame({"id": list("abc"), "note": "\n".join([line] * 80), "ward": list("xyz")})
    table = table.set_index(first).reset_index()
    table.to_csv(tmp_path / "notes.csv", index=False, sep=separator)
    assert read_table(tmp_path / "notes.csv").to_dict("list") == table.to_dict("list")


@pytest.mark.parametrize(
    "columns",
    [{"city": ["K\udcf6ln"]}, {"city": pd.Categorical(["K\udcf6ln"])}, {"K\udcf6ln": [1]}],
    ids=["text", "category", "name"],
)
def test_a_frame_with_undecoded_bytes_is_refused(columns):
    with pytest.raises(InputError, match=r"K\\udcf6ln.*not valid Unicode"):
        storable(pd.DataFrame(columns))
