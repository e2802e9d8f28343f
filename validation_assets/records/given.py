"""A table as the user gave it, which models from elsewhere get in place of the typed one."""

import pickle
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import cloudpickle
import pandas as pd
from numpy.typing import NDArray

OwnColumns = Mapping[str, Literal["given", "typed"]]
"""The columns that a model reads, features or not, each with the table to take it from."""


@dataclass(frozen=True)
class Given:
    """It holds neither the target nor a dropped column."""

    frame: pd.DataFrame
    """The user's own types and values, under the typed table's names and with a plain index."""
    labels: Mapping[str, Hashable] = field(default_factory=dict)
    """The user's own name for a column, where the typed table's differs."""
    exact: bool = False
    """Its source kept types, as a DataFrame or a Parquet file does and a text file does not."""
    categorical: tuple[str, ...] = ()
    """Columns that are declared to be categories, whatever their type in `frame`."""
    gapped: tuple[str, ...] = ()
    """Columns that have a gap in any row of the whole table."""
    from_file: bool = False
    """A file does not say whether a gap in text was NaN or None."""

    @classmethod
    def of_typed(cls, features: pd.DataFrame) -> Self:
        """For a table that Assay made itself: what pandas would read from its file."""
        worded = {name: object for name, kind in features.dtypes.items() if kind == "category"}
        return cls(features.astype(worded), gapped=tuple(features.columns[features.isna().any()]))

    def take(self, rows: NDArray[Any]) -> Self:
        return replace(self, frame=self.frame.take(rows).reset_index(drop=True))

    def without(self, names: Collection[str]) -> Self:
        return replace(self, frame=self.frame[[name for name in self.frame if name not in names]])

    def packed(self) -> pd.DataFrame:
        """For the store. Parquet alone would turn NaN into None, and categories of numbers into numbers."""
        parts = [replace(self, frame=self.frame[[]]), *(column for _, column in self.frame.items())]
        return pd.DataFrame({"pickle": [cloudpickle.dumps(part) for part in parts]})

    @staticmethod
    def unpacked(table: pd.DataFrame) -> "Given":
        head, *columns = map(pickle.loads, table["pickle"])
        given: Given = head
        return replace(given, frame=pd.concat([given.frame, *columns], axis=1))
