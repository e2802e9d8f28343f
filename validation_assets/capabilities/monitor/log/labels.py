"""Labels that arrive in a table of their own, joined to the log by id."""

import glob
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from validation_assets.capabilities.monitor.log.cells import NO_KEY, as_keys
from validation_assets.capabilities.monitor.log.layout import KEY, Y
from validation_assets.capabilities.monitor.log.scan import KEYS_FILE, LogScan, file_state, hash_of_parts
from validation_assets.records.errors import InputError
from validation_assets.records.hashing import file_hash, fingerprint
from validation_assets.records.storage import FinishedWork
from validation_assets.tables.batches import parts_of, read_batches
from validation_assets.tables.sources import is_query

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_LABELS_FILE = "labels.parquet"
_SCHEMA = pa.schema({"key": pa.int64(), "y": pa.float64(), "line": pa.int64()})
_JOIN_MEMORY = "500MB"
_JOIN = """
    FROM read_parquet($logs) AS logs JOIN read_parquet($labels) AS labels USING (key)
"""
_ORIGINS = "logs.file_index::INTEGER AS log, labels.file_index::INTEGER AS part"


@dataclass
class LabelJoin:
    """Of several labels for one id the last counts, so a later file corrects an earlier one."""

    source: Path
    scan: LogScan

    def __post_init__(self) -> None:
        self.files = {file: self._indexed(file) for file in parts_of(self.source)}
        # Named by content, so that a query's unchanged result is not joined again.
        self.parts = {each.record["hash"]: each.path / _LABELS_FILE for each in self.files.values()}
        self.logs = {
            each.record["hash"] + fingerprint(self.scan.parts[file])[:8]: each.path / KEYS_FILE
            for file, each in self.scan.indexes.items()
        }
        self.matches = self._matches()

    @property
    def digest(self) -> str:
        return hash_of_parts(self.source, {file: each.record["hash"] for file, each in self.files.items()})

    @property
    def count(self) -> int:
        return sum(each.record["labels"] for each in self.files.values())

    def contents(self) -> dict[int, list[int]]:
        """By period, the sum of its labels' hashes in each file that holds some."""
        sums: dict[int, dict[str, int]] = defaultdict(lambda: defaultdict(int))
        for _, part, period, digest in self.matches:
            sums[period][part] += digest
        order = {part: at for at, part in enumerate(self.parts)}
        return {day: [own[part] for part in sorted(own, key=order.__getitem__)] for day, own in sums.items()}

    def fetch(self, periods: Collection[int]) -> None:
        wanted = set(periods)
        if not (found := [match for match in self.matches if match[2] in wanted]):
            return
        logs, parts = ({match[at] for match in found} for at in (0, 1))
        files = self._files([log for log in self.logs if log in logs], [p for p in self.parts if p in parts])
        with self._database() as database:
            database.execute(
                f"COPY (SELECT period, key, y, line, labels.file_index::INTEGER AS part {_JOIN} "
                "WHERE period IN (SELECT unnest($periods))) TO $folder (FORMAT parquet, PARTITION_BY period)",
                files | {"periods": sorted(wanted), "folder": str(self.scan.spill.folder / "labels")},
            )

    def labelled(self, rows: pd.DataFrame, period: int) -> pd.DataFrame:
        """After `fetch`. A label of the table replaces one in the log."""
        files = sorted((self.scan.spill.folder / "labels" / f"period={period}").glob("*.parquet"))
        if not files:
            return rows
        labels = pa.concat_tables(pyarrow.parquet.ParquetFile(file).read() for file in files).to_pandas()
        latest = labels.sort_values(["part", "line"]).drop_duplicates("key", keep="last")
        found = pd.Index(latest["key"]).get_indexer(rows[KEY])
        rows[Y] = np.where(found >= 0, latest["y"].to_numpy()[found], rows[Y])
        return rows

    def _indexed(self, file: Path) -> FinishedWork:
        layout, cache = self.scan.layout, self.scan.cache
        name = fingerprint("label file", self.scan.basis, state := file_state(file))
        if state and (found := cache.find(name)):
            return found
        needed, count = [str(layout.id), layout.target], 0
        with cache.staging() as folder:
            with pyarrow.parquet.ParquetWriter(
                folder / _LABELS_FILE, _SCHEMA, use_dictionary=False
            ) as writer:
                for batch in read_batches(file, layout.read, needed, layout.text_names):
                    if absent := [column for column in needed if column not in batch]:
                        raise InputError(f'{file.name}: a table of labels needs the column "{absent[0]}".')
                    keys, y = as_keys(batch[layout.id], layout.read), layout.labels_in(batch)
                    kept = (keys != NO_KEY) & ~np.isnan(y)
                    lines = np.arange(count, count := count + int(kept.sum()))
                    writer.write_table(pa.table([keys[kept], y[kept], lines], _SCHEMA))
            digest = file_hash(folder / _LABELS_FILE if is_query(file) else file)
            return cache.commit(folder, name, {"hash": digest, "labels": count})

    def _matches(self) -> list[Any]:
        """For each log file, file of labels and period, the sum of the hashes of the labels that match.

        Only the pairs of files that the last run did not see are joined.
        """
        cache = self.scan.cache
        name = fingerprint("label matches", self.scan.basis, str(self.scan.source), str(self.source))
        last = found.record if (found := cache.find(name)) else {"logs": [], "parts": [], "matches": []}
        if (last["logs"], last["parts"]) == (list(self.logs), list(self.parts)):
            return list(last["matches"])
        old_logs, old_parts = self.logs.keys() & set(last["logs"]), self.parts.keys() & set(last["parts"])
        matches = [match for match in last["matches"] if match[0] in old_logs and match[1] in old_parts]
        matches += self._joined([log for log in self.logs if log not in old_logs], list(self.parts))
        matches += self._joined(list(old_logs), [part for part in self.parts if part not in old_parts])
        with cache.staging() as folder:
            cache.commit(
                folder, name, {"logs": list(self.logs), "parts": list(self.parts), "matches": matches}
            )
        return matches

    def _joined(self, logs: Sequence[str], parts: Sequence[str]) -> list[Any]:
        if not logs or not parts:
            return []
        # A label's line counts, because it decides between two for one id. Appending moves no line.
        query = f"SELECT {_ORIGINS}, period, sum(hash(key, y, line)) {_JOIN} GROUP BY ALL"
        with self._database() as database:
            found = database.execute(query, self._files(logs, parts)).fetchall()
        return [[logs[log], parts[part], period, digest] for log, part, period, digest in found]

    def _files(self, logs: Sequence[str], parts: Sequence[str]) -> dict[str, Any]:
        return {
            "logs": [glob.escape(str(self.logs[log])) for log in logs],
            "labels": [glob.escape(str(self.parts[part])) for part in parts],
        }

    def _database(self) -> "DuckDBPyConnection":
        import duckdb

        return duckdb.connect(
            config={
                "memory_limit": _JOIN_MEMORY,
                "temp_directory": str(self.scan.spill.folder / "join"),
                "threads": 1,
                "preserve_insertion_order": False,
            }
        )
