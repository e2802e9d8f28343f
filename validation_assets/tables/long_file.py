"""A Parquet file with more rows than memory may hold, read a column at a time into `long_arrays`."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from validation_assets.records import limits, long_arrays
from validation_assets.records.errors import InputError
from validation_assets.records.long_arrays import Array, Spill, gathered, rowwise
from validation_assets.tables.cells import as_text
from validation_assets.tables.columns import Uses, typed_columns
from validation_assets.tables.frames import storable
from validation_assets.tables.read import ReadOptions, as_stored

_QUANTITIES = (pa.types.is_floating, pa.types.is_integer, pa.types.is_decimal, pa.types.is_timestamp)
_PLAIN_ID = r"^[!-~].{4,}[!-~]$|^[0-9]+$"
"""Too long to be a word for a gap, and with nothing to trim."""


@dataclass(frozen=True)
class LongColumn:
    arrays: tuple[Array, ...]
    """Each has an entry a row."""
    build: Callable[..., Any]
    """From the arrays to the column's values, without a copy."""

    @property
    def series(self) -> pd.Series:
        return pd.Series(self.build(*self.arrays), copy=False)

    def take(self, rows: Array) -> "LongColumn":
        return replace(self, arrays=tuple(long_arrays.reordered(own, rows) for own in self.arrays))


def parquet_rows(path: Path) -> int:
    """0 for anything but one sound Parquet file, which the usual reader then judges."""
    try:
        return int(pyarrow.parquet.read_metadata(path).num_rows) if path.is_file() else 0
    except (pa.ArrowException, OSError):
        return 0


class LongFile:
    """Its methods raise `InputError`."""

    def __init__(self, path: Path) -> None:
        self.path, self.rows = path, parquet_rows(path)
        self.schema = pyarrow.parquet.read_schema(path)
        # pandas saves an index without a name as a column, and never shows it as one.
        self.names = [name for name in self.schema.names if not name.startswith("__index_level_")]
        if len(set(self.names)) < len(self.names):
            raise InputError(f"{path.name}: has two columns of one name.")

    def ids(self, name: str) -> tuple[pa.Array, Array | None]:
        """As text, and as whole numbers if they are stored so."""
        kind = self.schema.field(name).type
        kind = kind.value_type if pa.types.is_dictionary(kind) else kind
        if pa.types.is_integer(kind):
            parts = (part.cast(kind).to_numpy() for part in self._without_gaps(name, self._batches(name)))
            numbers = gathered(parts, self.rows)
            return text_on_disk(long_arrays.by_block(pa.array, numbers)), numbers
        if not (pa.types.is_string(kind) or pa.types.is_large_string(kind)):
            raise InputError(f'{self.path.name}: "{name}" is of type {kind}. Save ids as integers or text.')
        return text_on_disk(self._without_gaps(name, map(_tidy_ids, self._batches(name)))), None

    def columns(self, names: Iterable[str], uses: Uses) -> tuple[dict[str, LongColumn], list[str]]:
        """With the types and notes that `read_source` gives. Text becomes categories."""
        columns, codes, levels = {}, {}, {}
        for name in (names := list(names)):
            kind = self.schema.field(name).type
            if any(is_kind(kind) for is_kind in _QUANTITIES) and name not in uses.text:
                columns[name] = self._quantities(name)
            else:
                codes[name], levels[name] = self._coded(name)
        # What a text means depends on the column's other values, and not on how often each occurs.
        options = ReadOptions()
        stored = {name: as_stored(name, own, options, uses) for name, own in levels.items()}
        typed = typed_columns(stored, options, uses)
        if typed.problems:
            said = "(The rows are those of a list of the column's different values.)"
            raise InputError(*(f"{self.path.name}: {problem} {said}" for problem in typed.problems[:10]))
        for name, values in typed.columns.items():
            columns[name] = _looked_up(values, codes.pop(name))
        return {name: columns[name] for name in names}, [f"{self.path.name}: {note}" for note in typed.notes]

    def _batches(self, name: str) -> Iterator[pa.Array]:
        try:
            with pyarrow.parquet.ParquetFile(self.path, pre_buffer=False, buffer_size=1 << 20) as file:
                for batch in file.iter_batches(4 * long_arrays.BLOCK, columns=[name], use_threads=False):
                    yield batch.column(name)
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{self.path.name}: cannot be read as Parquet: {error}") from error

    def _without_gaps(self, name: str, parts: Iterable[pa.Array]) -> Iterator[pa.Array]:
        seen = 0
        for part in parts:
            if part.null_count:
                row = seen + pc.index(part.is_null(), True).as_py() + 1
                raise InputError(f'{self.path.name}: "{name}" is missing, first in row {row}.')
            seen += len(part)
            yield part

    def _quantities(self, name: str) -> LongColumn:
        kind, gaps = self.schema.field(name).type, 0

        def values() -> Iterator[Array]:
            nonlocal gaps
            for part in self._batches(name):
                gaps += part.null_count
                if pa.types.is_decimal(kind):  # Arrow's direct cast can miss the nearest float
                    part = part.cast(pa.string()).cast(pa.float64())
                own = (part.fill_null(0) if pa.types.is_integer(kind) else part).to_numpy(False)
                yield own.astype(np.float32) if own.dtype == np.float16 else own

        found = gathered(values(), self.rows)
        if pa.types.is_timestamp(kind) and kind.tz:
            dtype = pa.array([], kind).to_pandas().dtype
            return LongColumn((found,), lambda own: pd.DatetimeIndex(own.view(np.int64), dtype=dtype).array)
        if gaps and pa.types.is_integer(kind):
            missing = gathered((part.is_null().to_numpy(False) for part in self._batches(name)), self.rows)
            return LongColumn((found, missing), pd.arrays.IntegerArray)
        return LongColumn((found,), np.asarray)

    def _coded(self, name: str) -> tuple[Array, pd.Series]:
        """Each row's position among the column's different values, and those values."""
        kind = self.schema.field(name).type
        if pa.types.is_nested(kind):
            raise InputError(f'{self.path.name}: "{name}" holds lists or records. Leave the column out.')
        is_category = pa.types.is_dictionary(kind)
        known = pa.array([], kind.value_type if is_category else kind)

        def codes() -> Iterator[Array]:
            nonlocal known
            for part in self._batches(name):
                coded = part.cast(known.type).dictionary_encode(null_encoding="encode")
                if (places := pc.index_in(coded.dictionary, known)).null_count:
                    known = pa.concat_arrays([known, coded.dictionary.filter(places.is_null())])
                    places = pc.index_in(coded.dictionary, known)
                if len(known) > limits.LONG_LEVELS:
                    raise InputError(
                        f'{self.path.name}: "{name}" has more than {limits.LONG_LEVELS:,} different values, '
                        "which is the limit for text in so long a file. Save it as numbers, or leave it out."
                    )
                yield places.to_numpy()[coded.indices.to_numpy()]

        found = gathered(codes(), self.rows)
        values = known.to_pandas(integer_object_nulls=True)
        return found, storable(pd.DataFrame({name: values.astype("category") if is_category else values}))[
            name
        ]


def _looked_up(values: pd.Series, codes: Array) -> LongColumn:
    def spread(lookup: Array) -> Array:
        return rowwise(lookup.take, codes)

    if isinstance(values.dtype, np.dtype) and values.dtype != object:
        return LongColumn((spread(values.to_numpy()),), np.asarray)
    if values.dtype.kind in "biuf":
        kind, plain = type(values.array), values.to_numpy(values.dtype.numpy_dtype, na_value=0)
        return LongColumn((spread(plain), spread(values.isna().to_numpy())), kind)
    levels = pd.Categorical(values)
    return LongColumn(
        (spread(levels.codes),),
        lambda own: pd.Categorical.from_codes(own, dtype=levels.dtype, validate=False),
    )


def _tidy_ids(part: pa.Array) -> pa.Array:
    part = part.cast(pa.string())
    if pc.all(pc.and_(pc.string_is_ascii(part), pc.match_substring_regex(part, _PLAIN_ID))).as_py():
        return part
    return pa.array(as_text(pa.chunked_array([part]), ReadOptions()), pa.string(), from_pandas=True)


def text_on_disk(parts: Iterable[pa.Array]) -> pa.Array:
    """One array, since Arrow would copy the whole of a chunked one to take some rows."""
    with Spill() as ends, Spill() as letters:
        ends.add(np.zeros(1, np.int64))
        rows = size = 0
        for part in (part.cast(pa.large_string()) for part in parts):
            _, offsets, content = part.buffers()
            own = np.frombuffer(offsets, np.int64)[part.offset :][: len(part) + 1]
            letters.add(np.frombuffer(content, np.uint8)[own[0] : own[-1]])
            ends.add(own[1:] + (size - own[0]))
            rows, size = rows + len(part), size + own[-1] - own[0]
        buffers = [None, pa.py_buffer(ends.array()), pa.py_buffer(letters.array())]
    return pa.Array.from_buffers(pa.large_string(), rows, buffers, null_count=0)
