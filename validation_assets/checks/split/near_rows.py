"""Rows that are far nearer to each other than the table's density explains."""

import numpy as np
import pandas as pd

from validation_assets.records.dataset import Array

FEWEST_ROWS = 100
_MOST_COLUMNS = 60
_NEIGHBOURS = 40
_ORDINARY, _DISTANT = 5, 20
"""A row may have four near copies, so its neighbours from the fifth on show what is ordinary."""
_CHANCE = 0.001
_LEAST_SCALE = 1.5
_DISTANCES_AT_ONCE = 4_000_000


class Neighbourhoods:
    """Two rows are as near in a column as the share of rows from the one's value to the other's is small.

    That needs no scale, and makes a shared common value count for little. The sum of the negative logarithms
    of these shares is a pair's surprise, which falls off about exponentially among a row's neighbours.
    """

    def __init__(self, table: pd.DataFrame) -> None:
        """`table` holds features, and no two equal rows."""
        columns = [column for _, column in table.items()][:: table.shape[1] // _MOST_COLUMNS + 1]
        self.is_category = np.array([column.dtype.kind == "O" for column in columns])
        starts, ends = [], []
        for column in columns:
            codes = pd.factorize(column, sort=column.dtype.kind != "O")[0] + 1
            sizes = np.bincount(codes) / len(codes)
            ends.append(np.cumsum(sizes)[codes])
            starts.append(ends[-1] - sizes[codes])
        self.starts, self.ends = np.column_stack(starts), np.column_stack(ends)

    def twins(self, rows: Array) -> tuple[Array, Array]:
        """For each of `rows`, its near copy or -1, and some of its ordinary neighbours."""
        from scipy.spatial.distance import cdist

        places, step = (self.starts + self.ends) / 2, max(_DISTANCES_AT_ONCE // len(self.starts), 1)
        twins, ordinary = [], []
        for start in range(0, len(rows), step):
            own = rows[start : start + step]
            distances = cdist(places[own], places, "cityblock")
            distances[np.arange(len(own)), own] = np.inf
            near = np.argpartition(distances, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS]
            surprise = self._surprise(own, near)
            near = np.take_along_axis(near, np.argsort(-surprise, axis=1), axis=1)
            surprise = -np.sort(-surprise, axis=1)
            usual = surprise[:, _ORDINARY - 1]
            # Columns that repeat one another make the surprise fall off more slowly.
            scale = np.maximum(
                (usual - surprise[:, _DISTANT - 1]) / np.log(_DISTANT / _ORDINARY), _LEAST_SCALE
            )
            twins.append(
                np.where(surprise[:, 0] - usual > scale * np.log(_ORDINARY / _CHANCE), near[:, 0], -1)
            )
            ordinary.append(near[:, _ORDINARY - 1 : 2 * _ORDINARY])
        return np.concatenate(twins), np.concatenate(ordinary)

    def _surprise(self, rows: Array, others: Array) -> Array:
        start, end = self.starts[rows, None], self.ends[rows, None]
        share = np.maximum(end, self.ends[others]) - np.minimum(start, self.starts[others])
        share[self.is_category & (start != self.starts[others])] = 1
        return np.asarray(-np.log(share).sum(axis=2))
