"""Slices and groups: a column cut as the reference cuts it, so that a part means the same in every period."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from validation_assets.records.dataset import Array
from validation_assets.records.grouping import spelled
from validation_assets.stats.slices import MISSING, RARE, cut


@dataclass(frozen=True)
class Partition:
    """`labels` names the parts that hold enough rows of the reference."""

    labels: tuple[str, ...]
    edges: Array | None
    """Where the column is a quantity, the greatest value of each part but the last."""

    @classmethod
    def of(cls, column: pd.Series, fewest_rows: int) -> "Partition":
        everything = np.arange(len(column))
        parts = cut(column, everything, 1)
        if not parts.by_quantile:
            return cls(tuple(cut(column, everything, fewest_rows).labels), None)
        tops = column.groupby(parts.codes).max().dropna().to_numpy()
        return cls(tuple(parts.labels), tops[:-1])

    def codes(self, column: pd.Series) -> Array:
        """Each row's position in `labels`, or -1."""
        positions = {label: at for at, label in enumerate(self.labels)}
        if self.edges is not None:
            codes = self.edges.searchsorted(column.to_numpy())
            return np.asarray(np.where(column.isna(), positions.get(MISSING, -1), codes))
        codes, values = pd.factorize(column)
        lookup = [positions.get(spelled(value), positions.get(RARE, -1)) for value in values]
        return np.asarray(np.array([*lookup, positions.get(MISSING, -1)])[codes])
