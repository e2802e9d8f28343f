"""What the reader hands back."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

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
