"""Every format gives the clean file's table, and a file that is no table says what it is."""

import bz2
import gzip
import lzma
import pickle
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest

from tests.data.tables import assert_same, customers, dataset_of, saved
from validation_assets.data.table import TableFile
from validation_assets.records import limits
from validation_assets.records.errors import InputError
from validation_assets.tables.frames import arrow_bytes
from validation_assets.tables.read import read_source, read_table
from validation_assets.tables.sources import has_changed

TABLE = customers()
TABLE.loc[0, "visits"] = 0
CLEAN = TABLE.to_csv(index=False).encode()
ARFF = """% Customers
@RELATION customers
@attribute city string
@attribute amount integer
@attribute 'visits' numeric
@attribute churn {yes,no}
@data
""" + TABLE.to_csv(index=False, header=False, quoting=2)
WRITERS = {
    "t.csv.gz": lambda path: path.write_bytes(gzip.compress(CLEAN)),
    "t.csv.bz2": lambda path: path.write_bytes(bz2.compress(CLEAN)),
    "t.xz": lambda path: path.write_bytes(lzma.compress(CLEAN)),
    "t.csv.zst": lambda path: path.write_bytes(pa.compress(CLEAN, "zstd", asbytes=True)),
    "t.csv.zip": lambda path: TABLE.to_csv(path, index=False),
    "t.parq": TABLE.to_parquet,
    "t.parquet.gzip": lambda path: TABLE.to_parquet(path, compression="gzip"),
    "t.feather": TABLE.to_feather,
    "t.arrow": TABLE.to_feather,
    "t.ndjson": lambda path: TABLE.to_json(path, orient="records", lines=True),
    "t.jsonl.gz": lambda path: TABLE.to_json(path, orient="records", lines=True),
    "t.json": lambda path: TABLE.to_json(path, orient="records", indent=2),
    "t.dta": lambda path: TABLE.to_stata(path, write_index=False),
    "new.dta": lambda path: TABLE.to_stata(path, write_index=False, version=118),
    "t.xpt": lambda path: pyreadstat.write_xport(TABLE, path, file_format_version=5),
    "t.arff": lambda path: path.write_bytes(ARFF.encode()),
    "t.ods": lambda path: TABLE.to_excel(path, index=False),
    "workbook.csv": lambda path: (
        TABLE.to_excel(book := path.with_suffix(".xlsx"), index=False),
        book.rename(path),
    ),
}


def loaded(path):
    return TableFile(file=path, target="churn").load()


@pytest.mark.parametrize("name", WRITERS)
def test_a_format_gives_the_clean_table(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert_same(loaded(tmp_path / name), dataset_of(TABLE))
    assert read_source(tmp_path / name).given.shape == TABLE.shape


@pytest.mark.parametrize(
    ("content", "what"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "a PNG file .image/png"),
        (b"%PDF-1.7\n", "a PDF document"),
        (pickle.dumps(TABLE), "a Python pickle"),
        (b"<!DOCTYPE html>\n<html>", "a web page"),
        (b'{"a": {"0": 1}, "b": {"0": 2}}', "a JSON document"),
        (b'{"a": 1, "b": 2}\n{"a": 1,\n', "line 2 is not JSON"),
        (gzip.compress(CLEAN)[:200], "cannot be unpacked"),
        (b"SQLite format 3\0", "a SQLite database"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_table_says_what_it_is(tmp_path, content, what):
    with pytest.raises(InputError, match=f"table.csv: .*{what}"):
        read_table(saved(tmp_path, content))


def test_a_header_that_begins_like_a_signature_is_text(tmp_path):
    for name in ("BMI", "MZ", "PAR1", "ID3"):
        assert list(read_table(saved(tmp_path, f"{name},y\n1,2\n"))) == [name, "y"]


def test_an_archive_of_several_files_names_them(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        for name in ("train.csv", "test.csv"):
            archive.writestr(name, CLEAN)
    with pytest.raises(InputError, match=r"train\.csv, test\.csv"):
        read_table(tmp_path / "t.zip")


@pytest.mark.parametrize("name", ["t.csv.gz", "t.csv.xz", "t.csv.zip", "t.xlsx", "t.feather"])
def test_the_size_limit_counts_unpacked_bytes(tmp_path, monkeypatch, name):
    frame, path = pd.DataFrame({"a": ["x" * 50] * 1500, "b": 1}), tmp_path / name
    {".xlsx": frame.to_excel, ".feather": frame.to_feather}.get(path.suffix, frame.to_csv)(path)
    monkeypatch.setattr(limits, "FILE_BYTES", 50_000)
    with pytest.raises(InputError, match="unpacked bytes is above the limit"):
        read_table(path)


def test_nested_records_become_columns_and_long_integers_stay_whole(tmp_path):
    lines = '{"id": 9007199254740993, "x": {"age": 3}}\n{"x": {"age": 4}}\n'
    frame = read_table(saved(tmp_path, lines, "log.jsonl"), text_columns=["id"])
    assert frame.to_dict("list") == {"id": ["9007199254740993", None], "x.age": [3, 4]}


def test_a_dataframe_is_given_back_with_its_own_types(tmp_path):
    frame = pd.DataFrame({0: pd.Categorical([30, 10]), 1: np.float32([1, 2]), 2: pd.array([1, None], "Int8")})
    reading = read_source(saved(tmp_path, arrow_bytes(frame), "t.arrow"))
    pd.testing.assert_frame_equal(reading.given, frame)
    assert list(reading.table) == ["0", "1", "2"]


def test_partitioned_parquet_has_its_partitions_as_columns(tmp_path):
    frame = TABLE.assign(year=[2023, 2024] * 30)
    frame.to_parquet(tmp_path / "lake", partition_cols=["city", "year"], index=False)
    (tmp_path / "lake" / "_SUCCESS").touch()
    reading = read_source(tmp_path / "lake")
    for table in (reading.table, reading.given):
        found, wanted = (
            each[list(frame)].sort_values("amount", ignore_index=True) for each in (table, frame)
        )
        pd.testing.assert_frame_equal(found, wanted)


def test_daily_files_are_one_table_with_one_hash(tmp_path):
    saved(tmp_path, TABLE[:20], "01.csv")
    saved(tmp_path, TABLE[:0], "02.csv")
    TABLE[20:][TABLE.columns[::-1]].rename(columns=str.upper).to_csv(tmp_path / "03.csv.gz", index=False)
    dataset = loaded(tmp_path)
    assert_same(dataset, dataset_of(TABLE))
    assert "no rows: 02.csv" in dataset.facts.reading_notes[1]
    [source] = dataset.facts.sources.items()
    assert not has_changed(*source)
    saved(tmp_path, TABLE.drop(columns="city"), "04.csv")
    assert has_changed(*source)
    with pytest.raises(InputError, match=r"only one of 01\.csv and 04\.csv has the columns city"):
        loaded(tmp_path)


def test_a_delta_table_is_not_read_as_its_files(tmp_path):
    TABLE.to_parquet(tmp_path / "part-0.parquet")
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(InputError, match="Delta"):
        read_table(tmp_path)
