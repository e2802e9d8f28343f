"""Formats that know the types of their columns, each parsed by its own library."""

import json
import re
from collections.abc import Callable
from io import BytesIO
from typing import Any

import arff
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet

from validation_assets.records import limits
from validation_assets.records.errors import InputError
from validation_assets.tables.contents import TypedTable
from validation_assets.tables.formats import decoded
from validation_assets.tables.frames import plainly_indexed
from validation_assets.tables.read_options import ReadOptions

_XPORT_ZERO = 16.0**-65
"""What pandas makes of a zero in a SAS transport file."""


def _from_arrow(read: Callable[[], pa.Table]) -> TypedTable:
    """Few callers want the table as given, so it is read again for them and not held twice."""
    frame = read().to_pandas(integer_object_nulls=True, split_blocks=True, self_destruct=True)
    return TypedTable(plainly_indexed(frame, copy=False), lambda: plainly_indexed(read().to_pandas()))


def _parquet(content: bytes, _: ReadOptions) -> TypedTable:
    file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
    about = file.metadata
    limits.refuse_above(limits.ROWS, about.num_rows, "rows")
    limits.refuse_above(limits.COLUMNS, about.num_columns, "columns")
    size = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
    limits.refuse_above(limits.FILE_BYTES, size, "unpacked bytes")
    return _from_arrow(file.read)


def _arrow(content: bytes, _: ReadOptions) -> TypedTable:
    if content.startswith(b"FEA1"):  # the first Feather, which is never compressed
        return _from_arrow(lambda: pyarrow.feather.read_table(pa.BufferReader(content)))
    is_file = content.startswith(b"ARROW1")
    reader = pa.ipc.open_file(content) if is_file else pa.ipc.open_stream(content)
    batches, size = [], 0
    for batch in map(reader.get_batch, range(reader.num_record_batches)) if is_file else reader:
        limits.refuse_above(limits.FILE_BYTES, size := size + batch.nbytes, "unpacked bytes")
        batches.append(batch)
    return _from_arrow(lambda: pa.Table.from_batches(batches, reader.schema))


def _json(content: bytes, options: ReadOptions) -> TypedTable:
    """One record a line, or a list of records."""
    text = decoded(content, options)
    limits.refuse_above(limits.ROWS, text.count("\n") - 1, "lines")
    records: list[Any] = []
    if text.lstrip().startswith("["):
        records = json.loads(text)
    elif not re.match(r"\s*\{\s*\n", text):
        records = [_record(line, at) for at, line in enumerate(text.split("\n"), 1) if line.strip()]
    is_document = len(records) == 1 and any(isinstance(each, dict | list) for each in _values(records[0]))
    if is_document or not all(isinstance(each, dict) for each in records) or (not records and "{" in text):
        raise InputError("is a JSON document and not a table. A table has one record a line, or lists them.")
    frame = pd.DataFrame([_flat(record) for record in records], dtype=object)
    return TypedTable(frame, lambda: pd.DataFrame([_flat(record) for record in records]))


def _values(record: Any) -> list[Any]:
    return list(record.values()) if isinstance(record, dict) else []


def _record(line: str, number: int) -> Any:
    try:
        return json.loads(line)
    except json.JSONDecodeError as error:
        raise InputError(f"line {number} is not JSON: {error.msg} (character {error.colno}).") from None


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """As `pandas.json_normalize` names them. It would round long integers that stand beside gaps."""
    flat: dict[str, Any] = {}
    for key, value in record.items():
        flat |= _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat


def _stata(content: bytes, _: ReadOptions) -> TypedTable:
    given = pd.read_stata(BytesIO(content))
    # A quantity with a label for "refused" comes as a category, and must be judged as text is.
    partly_labelled = [
        name
        for name in given.select_dtypes("category")
        if not all(isinstance(level, str) for level in given[name].cat.categories)
    ]
    return TypedTable(given.astype(dict.fromkeys(partly_labelled, object)), given.copy)


def _sas(content: bytes, options: ReadOptions) -> TypedTable:
    given = pd.read_sas(BytesIO(content), format="sas7bdat", encoding=options.encoding or "infer")
    return TypedTable(given, given.copy)


def _sas_transport(content: bytes, options: ReadOptions) -> TypedTable:
    given = pd.read_sas(BytesIO(content), format="xport", encoding=options.encoding or "utf-8")
    return TypedTable(given.replace(_XPORT_ZERO, 0.0), given.copy)


def _arff(content: bytes, options: ReadOptions) -> TypedTable:
    text = decoded(content, options)
    # The library knows no dates, and would cut the fraction off a value that is declared an integer.
    attribute = r"""(?im)^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)"""
    text = re.sub(
        attribute + r"integer\b.*", r"\1numeric", re.sub(attribute + r"date\b.*", r"\1string", text)
    )
    parsed = arff.loads(text)
    given = pd.DataFrame(parsed["data"], columns=[name for name, _ in parsed["attributes"]])
    given = given.astype({name: "category" for name, kind in parsed["attributes"] if isinstance(kind, list)})
    return TypedTable(given, given.copy)


TYPED_READERS: dict[str, Callable[[bytes, ReadOptions], TypedTable]] = {
    "Parquet": _parquet,
    "Arrow": _arrow,
    "JSON": _json,
    "Stata": _stata,
    "SAS": _sas,
    "SAS transport": _sas_transport,
    "ARFF": _arff,
}
