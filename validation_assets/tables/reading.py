"""What the reader hands back."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path

import pandas as pd
import pyarrow.csv

from validation_assets.tables.contents import CellGrid
from validation_assets.tables.sources import source_hash


@dataclass(frozen=True)
class Reading:
    path: Path
    table: pd.DataFrame
    """Typed, with a plain index. It carries the notes too, in `attrs["notes"]`."""
    notes: tuple[str, ...]
    """What was done to read it, each naming the file."""
    load_given: Callable[[], pd.DataFrame]
    digest: str | None = None
    """The hash of a query's result."""

    @cached_property
    def given(self) -> pd.DataFrame:
        """The same rows and columns in the same order, with the names, types and values that pandas gives."""
        return self.load_given()

    @cached_property
    def sources(self) -> dict[str, str]:
        """For `Facts.sources`."""
        return {str(self.path): self.digest or source_hash(self.path)}


def as_pandas_reads(grid: CellGrid, numbers: Mapping[int, pd.Series]) -> pd.DataFrame:
    """With pandas' default types. `numbers` are the columns, by position, that needed their marks."""
    text = BytesIO()
    pyarrow.csv.write_csv(grid.cells, text, pyarrow.csv.WriteOptions(include_header=False))
    text.seek(0)
    frame = pd.read_csv(text, header=None, skip_blank_lines=False, low_memory=False)
    for at, name in enumerate(grid.cells.column_names):
        if at in numbers:
            frame[at] = numbers[at]
        elif name in grid.stored_dates:
            with suppress(ValueError):  # a word among them leaves them as they are
                frame[at] = pd.to_datetime(frame[at], format="ISO8601")
    return frame.set_axis(grid.cells.column_names, axis=1)
