"""A table of any length, a batch of rows at a time."""

import glob
from collections.abc import Collection, Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from validation_assets.records.errors import InputError
from validation_assets.tables.contents import NoRowsError
from validation_assets.tables.folders import is_companion, partition_keys, refuse_versioned
from validation_assets.tables.layout import tidy_name
from validation_assets.tables.read import ReadOptions, read_source
from validation_assets.tables.sources import files_in, is_query

BATCH_ROWS = 250_000
WHOLE_BYTES = 32 * 1024**2
"""A file up to this size is read whole, with all that the reader knows of layouts and marks."""
_PACKED_RATIO = 5
_DELIMITED, _JSON_LINES, _PACKED = (".csv", ".tsv", ".txt"), (".jsonl", ".ndjson"), (".gz", ".zst")


def parts_of(source: Path) -> dict[Path, dict[str, str]]:
    """Its files in order, each with the columns that its folders give it. Raises `InputError`."""
    if not source.exists():
        raise InputError(f"{source}: cannot be read: there is no such file or folder.")
    if not source.is_dir():
        return {source: {}}
    try:
        refuse_versioned(source)
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from error
    files = (file for file in files_in(source) if not is_companion(file))
    return {file: partition_keys(file.relative_to(source).as_posix()) for file in files}


def read_batches(
    file: Path, options: ReadOptions, names: Collection[str], text: Collection[str]
) -> Iterator[pd.DataFrame]:
    """Those of the columns `names` that a file or a query has, in any letter case. Raises `InputError`.

    No column is refused for what it holds, so any may come as text. The `text` columns are never parsed.
    """
    try:
        for batch in _batches(file, options, names, text):
            if len(batch):
                own = _matched(batch.columns, names)
                yield batch[list(own)].set_axis(list(own.values()), axis=1)
    except NoRowsError:
        return
    except InputError as error:
        named = (each if each.startswith(file.name) else f"{file.name}: {each}" for each in error.problems)
        raise InputError(*named) from error
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{file.name}: cannot be read: {error}") from error


def _matched(found: Collection[str], names: Collection[str]) -> dict[str, str]:
    """The name that is asked for, by the file's own."""
    folded = {tidy_name(str(name)).casefold(): name for name in found if name not in names}
    own = {name: name if name in found else folded.get(tidy_name(name).casefold()) for name in names}
    return {theirs: ours for ours, theirs in own.items() if theirs is not None}


def _batches(
    file: Path, options: ReadOptions, names: Collection[str], text: Collection[str]
) -> Iterator[pd.DataFrame]:
    if is_query(file):
        from validation_assets.tables.query import query_batches

        for header, rows in query_batches(file, options):
            yield pd.DataFrame(rows, columns=header, dtype=object)
        return
    with file.open("rb") as opened:
        head = opened.read(6)
    is_packed = file.suffix.lower() in _PACKED
    suffix = Path(file.stem).suffix.lower() if is_packed else file.suffix.lower()
    is_long = file.stat().st_size * (_PACKED_RATIO if is_packed else 1) > WHOLE_BYTES
    if head.startswith(b"PAR1"):
        with pyarrow.parquet.ParquetFile(file, pre_buffer=False, buffer_size=1 << 20) as parquet:
            columns = list(_matched(parquet.schema_arrow.names, names))
            yield from map(_frame, parquet.iter_batches(BATCH_ROWS, columns=columns, use_threads=False))
    elif head == b"ARROW1":
        with pa.OSFile(str(file)) as source:
            reader = pa.ipc.open_file(source)
            yield from (_frame(reader.get_batch(at)) for at in range(reader.num_record_batches))
    elif is_long and suffix in (*_DELIMITED, *_JSON_LINES):
        yield from _streamed(file, options, is_json=suffix in _JSON_LINES)
    else:
        yield read_source(file, options, text, unused=names, names=names).table


def _frame(batch: pa.RecordBatch) -> pd.DataFrame:
    # As a float, a long id beside a gap would lose digits.
    whole = {pa.int64(): pd.Int64Dtype()}
    return batch.to_pandas(
        ignore_metadata=True, types_mapper=whole.get, date_as_object=False, use_threads=False
    )


def _streamed(file: Path, options: ReadOptions, *, is_json: bool) -> Iterator[pd.DataFrame]:
    import duckdb

    if options.units_rows or options.skip_footer or options.columns:
        raise InputError(
            f"is above {WHOLE_BYTES >> 20} MiB, so it needs a header and no units or footer. Split it into a "
            "folder of smaller files, or save it as Parquet."
        )
    given = {"sep": options.separator, "encoding": options.encoding, "skiprows": options.skip_rows or None}
    # DuckDB takes a path as a pattern.
    pattern = glob.escape(str(file))
    try:
        with duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False}) as database:
            if is_json:
                rows = database.read_json(pattern, format="newline_delimited", sample_size=-1)
            else:
                layout = {key: value for key, value in given.items() if value}
                rows = database.read_csv(pattern, header=True, all_varchar=True, quotechar='"', **layout)  # type: ignore[arg-type]
            yield from map(_frame, rows.to_arrow_reader(BATCH_ROWS))
    except duckdb.Error as error:
        raise InputError(f"cannot be read: {str(error).splitlines()[0]}") from error
