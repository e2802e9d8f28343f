"""What is usual for a column of the reference, and a period's tally against it."""

from dataclasses import dataclass
from typing import TypedDict

import numpy as np
import pandas as pd

from validation_assets.records.dataset import Array, ColumnKind
from validation_assets.records.grouping import spelled

_BINS = 10
_MOST_CODES = 6
"""A column with no more different numbers than this holds codes, so a new number is a new category."""
_FAR_SPANS = 0.5
"""A value is far out of range once it lies this many times the usual range beyond either end."""


class Tally(TypedDict):
    """Counts of rows in one column. Its bins begin with the gaps."""

    rows: int
    gaps: int
    unreadable: int
    novel: int
    far: int
    nonzero: int
    small: int
    large: int
    magnitude: float
    """The median size of the numbers other than 0."""
    only: str | None
    """The one value that all filled rows hold, if there is one."""
    example: str
    """The commonest new category, or the farthest value."""
    bins: list[int]


@dataclass(frozen=True)
class ColumnProfile:
    """Numbers are floats, infinite where unreadable. Categories are pandas categoricals of text."""

    kind: ColumnKind
    levels: pd.Index
    """Of a category or of codes, the commonest first."""
    singletons: int
    """Levels that the reference holds once, by which Good (1953) estimates the share of unseen ones."""
    commonest: int
    """Rows that hold the commonest value."""
    edges: Array
    near: tuple[float, float] = (-np.inf, np.inf)
    magnitudes: tuple[float, float] = (0.0, np.inf)
    """The sizes between which 98% of the numbers other than 0 lie."""

    @classmethod
    def of(cls, column: pd.Series, kind: ColumnKind, bins: int = _BINS) -> "ColumnProfile":
        counts = column.value_counts()
        counts = counts[counts > 0].sort_index().sort_values(ascending=False, kind="stable")
        singletons, commonest = int((counts == 1).sum()), int(counts.max()) if len(counts) else 0
        if kind != "number" or not len(counts):
            levels = pd.Index(np.asarray(counts.index) if kind == "category" else [])
            return cls(kind, levels, singletons, commonest, np.empty(0))
        values = column.dropna().to_numpy(np.float64)
        low, high = np.quantile(values, 0.001, method="lower"), np.quantile(values, 0.999, method="higher")
        sizes, are_codes = np.abs(values[values != 0]), len(counts) <= _MOST_CODES
        cuts = counts.index if are_codes else np.quantile(values, np.arange(1, bins) / bins, method="lower")
        return cls(
            kind,
            counts.index if are_codes else pd.Index([]),
            singletons,
            commonest,
            np.unique(cuts),
            (low - _FAR_SPANS * (high - low), high + _FAR_SPANS * (high - low)),
            tuple(np.quantile(sizes, [0.01, 0.99])) if len(sizes) else (0.0, np.inf),
        )

    @property
    def bin_count(self) -> int:
        return 2 + (min(len(self.levels), _BINS) if self.kind == "category" else len(self.edges))

    def bins(self, column: pd.Series) -> Array:
        """Each row's bin: 0 for a gap, then deciles, or the commonest levels and all others."""
        if self.kind == "category":
            known, other = self.levels.get_indexer(column.cat.categories), self.bin_count - 1
            lookup = np.where((known < 0) | (known >= other), other, known + 1)
            return np.asarray(np.append(lookup, 0)[column.array.codes])
        if self.kind == "date":
            return np.asarray(column.notna(), dtype=np.intp)
        values = column.to_numpy()
        return np.asarray(np.where(np.isfinite(values), 1 + self.edges.searchsorted(values), 0))

    def tally(self, column: pd.Series) -> Tally:
        bins = np.bincount(self.bins(column), minlength=self.bin_count)
        tally = Tally(
            rows=len(column),
            gaps=int(bins[0]),
            unreadable=0,
            novel=0,
            far=0,
            nonzero=0,
            small=0,
            large=0,
            magnitude=0.0,
            only=None,
            example="",
            bins=bins.tolist(),
        )
        if self.kind == "category":
            self._count_levels(tally, column)
        elif self.kind == "number":
            self._count_numbers(tally, column.to_numpy())
        return tally

    def _count_levels(self, tally: Tally, column: pd.Series) -> None:
        names = column.cat.categories
        counts = np.bincount(column.array.codes.astype(np.intp) + 1, minlength=len(names) + 1)[1:]
        if (novel := counts * (self.levels.get_indexer(names) < 0)).any():
            tally["novel"], tally["example"] = int(novel.sum()), str(names[novel.argmax()])
        if np.count_nonzero(counts) == 1:
            tally["only"] = str(names[counts.argmax()])

    def _count_numbers(self, tally: Tally, values: Array) -> None:
        tally["unreadable"] = int(np.isinf(values).sum())
        tally["gaps"] -= tally["unreadable"]
        if not len(values := values[np.isfinite(values)]):
            return
        if (least := values.min()) == (most := values.max()):
            tally["only"] = spelled(least)
        if len(self.levels):
            # Single precision moves the last digits of a code such as 0.1.
            known = np.isin(values.astype(np.float32), self.levels.to_numpy(np.float32))
            if novel := int(len(values) - known.sum()):
                tally["novel"], tally["example"] = novel, f"{values[known.argmin()]:g}"
            return
        if far := int(np.count_nonzero((values < self.near[0]) | (values > self.near[1]))):
            tally["far"], tally["example"] = far, f"{most if most > self.near[1] else least:g}"
        if len(sizes := np.abs(values[values != 0])):
            tally["nonzero"] = len(sizes)
            tally["small"] = int(np.count_nonzero(sizes < self.magnitudes[0]))
            tally["large"] = int(np.count_nonzero(sizes > self.magnitudes[1]))
            tally["magnitude"] = float(np.median(sizes[:: len(sizes) // 2000 + 1]))
