"""Evidence tables that are read only when something asks for them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd
import pyarrow.parquet

from validation_assets.records.dataset import Array
from validation_assets.records.long_arrays import is_long

TableSource = Path | Callable[[], pd.DataFrame]
_VALUES_AT_ONCE = 2**21
_ROW_GROUP = 2**20
_UNIQUE_TEXT = "rows.parquet"
"""Searching its ids for repeats would take most of the time of reading it."""


def is_litter(name: str) -> bool:
    """A file that Finder or Explorer leaves in a folder that was only looked at. Assay never reads one."""
    last = name.rpartition("/")[2]
    return last in (".DS_Store", "Thumbs.db", "desktop.ini") or last.startswith("._")


class LazyTables(Mapping[str, pd.DataFrame]):
    def __init__(
        self, sources: Mapping[str, TableSource], loaded: dict[str, pd.DataFrame] | None = None
    ) -> None:
        """`loaded` holds what has been read, and may be shared with others of the same sources."""
        self.sources = dict(sources)
        self._loaded = {} if loaded is None else loaded

    @classmethod
    def in_folder(cls, folder: Path) -> "LazyTables":
        return cls({path.stem: path for path in sorted(folder.glob("*.parquet")) if not is_litter(path.name)})

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._loaded:
            source = self.sources[name]
            self._loaded[name] = read_whole(source) if isinstance(source, Path) else source()
        return self._loaded[name]

    def __contains__(self, name: object) -> bool:
        return name in self.sources

    def __iter__(self) -> Iterator[str]:
        return iter(self.sources)

    def __len__(self) -> int:
        return len(self.sources)


def read_whole(path: Path) -> pd.DataFrame:
    """As `pandas.read_parquet`, but Arrow's copy is let go column by column."""
    with pyarrow.parquet.ParquetFile(path) as file:
        is_large = file.metadata.num_rows * file.metadata.num_columns > _VALUES_AT_ONCE
        table = file.read(use_threads=is_large, use_pandas_metadata=True).to_pandas(
            use_threads=is_large, self_destruct=True, deduplicate_objects=path.name != _UNIQUE_TEXT
        )
    if is_large:
        pyarrow.default_memory_pool().release_unused()
    return table


def read_rows(path: Path, columns: Sequence[str], selections: Sequence[Array]) -> list[pd.DataFrame]:
    """A table for each selection of rows. A few columns are read at a time, so the whole is never held."""
    if not columns:
        return [pd.DataFrame(index=pd.RangeIndex(len(rows))) for rows in selections]
    parts: list[list[pd.DataFrame]] = [[] for _ in selections]
    step = max(1, _VALUES_AT_ONCE // max(pyarrow.parquet.read_metadata(path).num_rows, 1))
    for start in range(0, len(columns), step):
        some = pd.read_parquet(path, columns=list(columns[start : start + step]))
        for own, rows in zip(parts, selections, strict=True):
            own.append(some.take(rows))
            own[-1].index = pd.RangeIndex(len(rows))
    pyarrow.default_memory_pool().release_unused()
    return [_side_by_side(own) for own in parts]


def _side_by_side(parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """`pandas.concat` would copy every value twice."""
    if len(parts) == 1:
        return parts[0]
    return pd.DataFrame({name: column for part in parts for name, column in part.items()}, copy=False)


def write_table(table: pd.DataFrame, path: Path) -> None:
    # Trying a dictionary on measurements costs more than the rest of the write.
    repeating = [str(name) for name, kind in table.dtypes.items() if kind.kind != "f"]
    compact = [name for name, kind in table.dtypes.items() if isinstance(kind, pd.StringDtype)]
    if not compact and not is_long(len(table)):
        table.to_parquet(path, index=False, use_dictionary=repeating)
        return
    # How text was held in memory must not show in the evidence: it is read back as any other.
    usual = pyarrow.Schema.from_pandas(
        table.head(1).astype(dict.fromkeys(compact, object)), preserve_index=False
    )
    # Only the type of a column of objects depends on its values.
    typical = table if any(map(pd.api.types.is_object_dtype, table.dtypes)) else table.head(1)
    schema = pyarrow.Schema.from_pandas(typical, preserve_index=False).with_metadata(usual.metadata)
    repeating = [name for name in repeating if name not in compact]  # They are ids.
    with pyarrow.parquet.ParquetWriter(path, schema, use_dictionary=repeating) as writer:
        # A row group at a time, since the table may be on disk.
        for start in range(0, len(table), _ROW_GROUP):
            part = table.iloc[start : start + _ROW_GROUP]
            writer.write_table(pyarrow.Table.from_pandas(part, schema, preserve_index=False, nthreads=1))
