"""The groups that protected columns make, alone and together. No group is merged or dropped."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np
import pandas as pd

from validation_assets.records.dataset import Array
from validation_assets.records.grouping import spelled
from validation_assets.stats.slices import MISSING, cut

_MOST_CODES = 24
"""So few whole numbers may well name groups, as a census numbers ethnicities."""


@dataclass(frozen=True)
class ProtectedGroups:
    """`codes` holds each row's group as a position in `labels`, for all rows of the dataset."""

    columns: tuple[str, ...]
    codes: Array
    labels: Sequence[str]
    by_quantile: bool = False

    @property
    def name(self) -> str:
        return " and ".join(self.columns)


def protected_groups(
    examples: pd.DataFrame, columns: Sequence[str], bands: Mapping[str, Sequence[float]]
) -> list[ProtectedGroups]:
    """Each column, each pair of columns, and all of them together."""
    alone = [
        _banded(examples[name], bands[name]) if name in bands else _by_value(examples[name])
        for name in columns
    ]
    together = [*combinations(alone, 2), *([alone] if len(alone) > 2 else [])]
    return [*alone, *map(_intersection, together)]


def _by_value(column: pd.Series) -> ProtectedGroups:
    if column.dtype.kind in "iuf" and column.nunique() <= _MOST_CODES and not (column.dropna() % 1).any():
        column = column.astype(object)
    found = cut(column, np.arange(len(column)), 1)
    order = sorted(range(len(found.labels)), key=lambda at: _reading_order(found.labels[at]))
    found = found if found.by_quantile else found.only(order)
    return ProtectedGroups((found.column,), found.codes.astype(np.intp), found.labels, found.by_quantile)


def _reading_order(label: str) -> tuple[bool, int, str]:
    return label == MISSING, len(label) if label.isdecimal() else 0, label


def _banded(column: pd.Series, edges: Sequence[float]) -> ProtectedGroups:
    values, shown = column.to_numpy(np.float64, na_value=np.nan), list(map(spelled, edges))
    between = [f"{low} to under {high}" for low, high in pairwise(shown)]
    labels = [f"under {shown[0]}", *between, f"{shown[-1]} and over", MISSING]
    bands = np.where(np.isnan(values), len(labels) - 1, np.searchsorted(edges, values, side="right"))
    present, codes = np.unique(bands, return_inverse=True)
    return ProtectedGroups((str(column.name),), codes, [labels[band] for band in present])


def _intersection(parts: Sequence[ProtectedGroups]) -> ProtectedGroups:
    codes = parts[0].codes
    for part in parts[1:]:
        _, first_rows, codes = np.unique(
            codes * len(part.labels) + part.codes, return_index=True, return_inverse=True
        )
    labels = [" & ".join(part.labels[part.codes[row]] for part in parts) for row in first_rows]
    return ProtectedGroups(tuple(part.columns[0] for part in parts), codes, labels)
