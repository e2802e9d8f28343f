"""Evidence tables that are read only when something asks for them."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import pandas as pd

TableSource = Path | Callable[[], pd.DataFrame]


def is_litter(name: str) -> bool:
    """A file that Finder or Explorer leaves in a folder that was only looked at. Assay never reads one."""
    last = name.rpartition("/")[2]
    return last in (".DS_Store", "Thumbs.db", "desktop.ini") or last.startswith("._")


class LazyTables(Mapping[str, pd.DataFrame]):
    def __init__(self, sources: Mapping[str, TableSource]) -> None:
        self.sources = dict(sources)
        self._loaded: dict[str, pd.DataFrame] = {}

    @classmethod
    def in_folder(cls, folder: Path) -> "LazyTables":
        return cls({path.stem: path for path in sorted(folder.glob("*.parquet")) if not is_litter(path.name)})

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._loaded:
            source = self.sources[name]
            self._loaded[name] = pd.read_parquet(source) if isinstance(source, Path) else source()
        return self._loaded[name]

    def __contains__(self, name: object) -> bool:
        return name in self.sources

    def __iter__(self) -> Iterator[str]:
        return iter(self.sources)

    def __len__(self) -> int:
        return len(self.sources)


def write_table(table: pd.DataFrame, path: Path) -> None:
    # Trying a dictionary on measurements costs more than the rest of the write.
    repeating = [str(name) for name, kind in table.dtypes.items() if kind.kind != "f"]
    table.to_parquet(path, index=False, use_dictionary=repeating)
