"""Which periods each file of a log holds. A file is read once, and again only for a period that changed."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from validation_assets.capabilities.monitor.log.layout import KEY, TIME, LogLayout
from validation_assets.capabilities.monitor.periods import days_of, first_days
from validation_assets.records.errors import InputError
from validation_assets.records.hashing import file_hash, fingerprint
from validation_assets.records.storage import FinishedWork, WorkCache
from validation_assets.tables.batches import parts_of, read_batches
from validation_assets.tables.sources import files_in, is_query

KEYS_FILE = "keys.parquet"
KEYS_SCHEMA = pa.schema({"key": pa.int64(), "period": pa.int32()})


def file_state(file: Path) -> object:
    """Changes with every write, even one that restores the file's size and time. None for a query."""
    state = file.stat()
    return None if is_query(file) else (str(file), state.st_size, state.st_mtime_ns, state.st_ctime_ns)


def hash_of_parts(source: Path, hashes: dict[Path, str]) -> str:
    """As `source_hash`, without reading again the files that are known."""
    if not source.is_dir():
        return hashes[source]
    files = files_in(source)
    return fingerprint([(f.relative_to(source).as_posix(), hashes.get(f) or file_hash(f)) for f in files])


@dataclass
class PeriodSpill:
    """Rows on disk, from which one period at a time comes back."""

    folder: Path
    places: dict[int, list[tuple[Path, Path, int]]] = field(default_factory=lambda: defaultdict(list))
    """By period: the log's file, ours, and the position of the batch in ours."""
    written: int = 0

    def add(self, origin: Path, rows: pd.DataFrame, spans: dict[int, slice]) -> None:
        batch = pa.RecordBatch.from_pandas(rows, preserve_index=False, nthreads=1)
        # A column of gaps alone has no type, and the width of a category's codes varies.
        levels = pa.dictionary(pa.int32(), pa.string())
        schema = pa.schema(
            [(each.name, levels if pa.types.is_dictionary(each.type) else each.type) for each in batch.schema]
        )
        self.written += 1
        batch, path = batch.cast(schema), self.folder / f"{self.written}.arrow"
        with pa.ipc.new_file(str(path), schema) as writer:
            for position, (period, span) in enumerate(spans.items()):
                writer.write_batch(batch[span])
                self.places[period].append((origin, path, position))

    def take(self, period: int) -> pd.DataFrame:
        """In the order of the log's files."""
        batches = []
        for _, path, position in sorted(self.places.pop(period), key=lambda place: place[0]):
            with pa.OSFile(str(path)) as source:
                batches.append(pa.ipc.open_file(source).get_batch(position))
        table = pa.Table.from_batches(batches)
        del batches
        return table.to_pandas(ignore_metadata=True, use_threads=False, split_blocks=True, self_destruct=True)


@dataclass
class LogScan:
    """`indexes` holds each file's `periods`: by first day, its count of rows and the sum of their hashes."""

    source: Path
    layout: LogLayout
    cache: WorkCache
    spill: PeriodSpill
    basis: str
    """Covers the code and `layout`."""
    keeps_keys: bool
    """Whether each index also holds its ids, for a table of labels to be joined on."""
    indexes: dict[Path, FinishedWork] = field(default_factory=dict)
    files_read: set[Path] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.parts = parts_of(self.source)
        for file, keys in self.parts.items():
            name = fingerprint("log file", self.basis, self.keeps_keys, keys, state := file_state(file))
            self.indexes[file] = (self.cache.find(name) if state else None) or self._index(file, name)

    def contents(self) -> dict[int, tuple[int, int]]:
        """By period, its count of rows and the sum of their hashes, however the files divide them."""
        contents: dict[int, tuple[int, int]] = {}
        for index in self.indexes.values():
            for period, (rows, digest) in index.record["periods"].items():
                before = contents.get(int(period), (0, 0))
                contents[int(period)] = before[0] + rows, (before[1] + digest) % 2**64
        return dict(sorted(contents.items()))

    def fetch(self, periods: Collection[int]) -> None:
        """Makes sure that the spill holds all rows of these periods."""
        wanted = set(periods)
        for file, index in self.indexes.items():
            if file not in self.files_read and wanted & set(map(int, index.record["periods"])):
                for _, rows, spans in self._batches(file):
                    self.spill.add(file, rows, {day: span for day, span in spans.items() if day in wanted})

    def _index(self, file: Path, name: str) -> FinishedWork:
        periods: dict[str, list[int]] = defaultdict(lambda: [0, 0])
        record: dict[str, Any] = {"periods": periods, "undated": 0, "columns": []}
        with self.cache.staging() as folder:
            with ExitStack() as stack:
                if self.keeps_keys:
                    writer = pyarrow.parquet.ParquetWriter(
                        folder / KEYS_FILE, KEYS_SCHEMA, use_dictionary=["period"]
                    )
                    stack.enter_context(writer)
                for batch, rows, spans in self._batches(file):
                    self.spill.add(file, rows, spans)
                    record["undated"] += len(batch) - len(rows)
                    record["columns"] = sorted({*record["columns"], *batch.columns})
                    hashes = pd.util.hash_pandas_object(rows, index=False).to_numpy()
                    for period, span in spans.items():
                        count, digest = periods[str(period)]
                        periods[str(period)] = [
                            count + len(hashes[span]),
                            (digest + int(hashes[span].sum())) % 2**64,
                        ]
                    if self.keeps_keys:
                        days = np.repeat(list(spans), [span.stop - span.start for span in spans.values()])
                        writer.write_table(
                            pa.table([rows[KEY].to_numpy(), days.astype(np.int32)], KEYS_SCHEMA)
                        )
            record["hash"] = fingerprint(periods) if is_query(file) else file_hash(file)
            return self.cache.commit(folder, name, record)

    def _batches(self, file: Path) -> Iterator[tuple[pd.DataFrame, pd.DataFrame, dict[int, slice]]]:
        """Each batch as read, its dated rows in order of period, and where each period lies among them."""
        layout = self.layout
        self.files_read.add(file)
        for batch in read_batches(file, layout.read, layout.names, layout.text_names):
            keys = {key: value for key, value in self.parts[file].items() if key in layout.names}
            batch = batch.assign(**{key: value for key, value in keys.items() if key not in batch})
            try:
                rows = layout.conform(batch)
            except InputError as error:
                raise InputError(*(f"{file.name}: {problem}" for problem in error.problems)) from error
            dated = np.flatnonzero(rows[TIME].notna())
            periods = first_days(days_of(rows[TIME].to_numpy()[dated]), layout.period)
            if len(dated) < len(rows) or (np.diff(periods) < 0).any():
                order = np.argsort(periods, kind="stable")
                rows, periods = rows.take(dated[order]), periods[order]
            starts = np.flatnonzero(np.diff(periods, prepend=periods[:1] - 1)).tolist()
            ends = [*starts[1:], len(periods)]
            yield batch, rows, {int(periods[a]): slice(a, b) for a, b in zip(starts, ends, strict=False)}
