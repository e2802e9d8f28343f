"""Searches for a short condition on the columns under which some value is high."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from validation_assets.records.dataset import Array, ColumnKind
from validation_assets.records.grouping import spelled

_FEWEST_ROWS, _LARGEST_SHARE = 15, 0.9
_MOST_EDGES, _MOST_CATEGORIES, _MOST_PARTNERS, _BEAM = 100, 50, 30, 4
_LEAST_SCORE, _LEAST_GAIN, _LEAST_GROWTH = 12, 10, 1.1
"""In squared standard errors: what a condition must score, and what a second clause must add to be kept."""


@dataclass(frozen=True)
class Clause:
    column: str
    relation: Literal["<", ">=", "=", "is missing"]
    value: Any = None

    def holds(self, table: pd.DataFrame) -> Array:
        column = table[self.column]
        if self.relation == "is missing":
            return np.asarray(column.isna())
        compare = {"<": column.lt, ">=": column.ge, "=": column.eq}[self.relation]
        return np.asarray(compare(self.value).to_numpy(bool, na_value=False))

    def __str__(self) -> str:
        value = "" if self.value is None else spelled(self.value)
        value = value.removesuffix(" 00:00:00") if isinstance(self.value, pd.Timestamp) else value
        return f"{self.column} {self.relation} {value}".rstrip()


@dataclass(frozen=True)
class _Binned:
    """`covers` is clauses by bins, and `bins` has each row's. The last bin holds the gaps."""

    clauses: Sequence[Clause]
    covers: Array
    bins: Array


@dataclass(frozen=True)
class _Scored:
    score: float
    clause: Clause
    member: Array


class ConditionSearch:
    """A beam search over one or two clauses, scored by how far their rows' mean stands above the rest."""

    def __init__(self, table: pd.DataFrame, kinds: Mapping[str, ColumnKind], weights: Array | None) -> None:
        self._columns = [_binned(table[name], kind) for name, kind in kinds.items()]
        self._weights = np.ones(len(table)) if weights is None else weights / weights.mean()

    def best(self, values: Array, among: Array) -> tuple[Clause, ...]:
        """Empty where nothing stands out `among` these rows."""
        if among.sum() < 2 * _FEWEST_ROWS or not self._columns:
            return ()
        # A few extreme rows would otherwise choose the condition, and not recur.
        values = values.clip(*np.quantile(values[among], [0.002, 0.998]))
        weights = self._weights * among
        residuals = values - np.average(values, weights=weights)
        if (variance := np.average(residuals**2, weights=weights)) < 1e-20:
            return ()
        terms = np.array([among, weights / weights.sum(), weights**2, weights * residuals / variance**0.5])

        def best_of(columns: Sequence[_Binned], within: Array) -> _Scored:
            kept = np.flatnonzero(within)
            own = terms[:, kept]
            scores = [_scores(column, own, kept) for column in columns]
            at = int(np.argmax([each.max() for each in scores]))
            column, clause = columns[at], int(scores[at].argmax())
            return _Scored(scores[at][clause], column.clauses[clause], column.covers[clause][column.bins])

        everyone = np.arange(len(among))
        ranked = sorted(self._columns, key=lambda column: -_scores(column, terms, everyone).max())
        singles = [best_of([column], among) for column in ranked[:_BEAM]]
        partners, pairs = ranked[:_MOST_PARTNERS], []
        for single in singles:
            second = best_of(partners, among & single.member)
            first = best_of(partners, among & second.member)  # Alone, its edge was blurred by the other rows.
            pairs.append((first.score, (first.clause, second.clause)))
        score, pair = max(pairs, key=lambda each: each[0])
        alone = singles[0].score
        if score >= max(alone + _LEAST_GAIN, alone * _LEAST_GROWTH):
            return tuple(sorted(pair, key=lambda clause: (clause.column, clause.relation != ">=")))
        return (singles[0].clause,) if alone >= _LEAST_SCORE else ()


def _scores(column: _Binned, terms: Array, rows: Array) -> Array:
    bins, count = column.bins[rows], column.covers.shape[1]
    size, share, squares, excess = (column.covers @ np.bincount(bins, own, count) for own in terms)
    fits = (size >= _FEWEST_ROWS) & (share <= _LARGEST_SHARE) & (excess > 0)
    return np.asarray(np.divide(excess**2, squares * (1 - share), out=np.zeros(len(size)), where=fits))


def _binned(column: pd.Series, kind: ColumnKind) -> _Binned:
    name, present = str(column.name), column.notna().to_numpy()
    if kind == "category" or column.dtype.kind not in "iufM" or column.nunique() <= 2:
        counts = column.value_counts()
        values = list(counts.index[counts > 0][:_MOST_CATEGORIES])
        found = pd.Index(values, dtype=object).get_indexer(pd.Index(column[present], dtype=object))
        bins = np.where(found < 0, len(values), found)
        clauses = [Clause(name, "=", value) for value in values]
        covers = np.eye(len(values), len(values) + 2, dtype=bool)
    else:
        edges = _edges(column[present])
        bins = np.asarray(edges.searchsorted(column[present], side="right"))
        clauses = [Clause(name, "<", edge) for edge in edges] + [Clause(name, ">=", edge) for edge in edges]
        below = np.tri(len(edges), len(edges) + 1, dtype=bool)
        covers = np.pad(np.vstack([below, ~below]), ((0, 0), (0, 1)))
    gap = covers.shape[1] - 1
    all_bins = np.full(len(column), gap, dtype=np.uint8)
    all_bins[present] = bins
    return _Binned(
        [*clauses, Clause(name, "is missing")], np.vstack([covers, np.arange(gap + 1) == gap]), all_bins
    )


def _edges(values: pd.Series) -> pd.Index:
    """Every value where there are few, else quantiles with no more digits than a reader needs."""
    if values.nunique() <= _MOST_EDGES:
        return pd.Index(values.unique()).sort_values()[1:]
    edges = values.quantile(np.linspace(0.01, 0.99, _MOST_EDGES // 2), interpolation="lower")
    if values.dtype.kind == "M":
        return pd.Index(
            edges.dt.floor("D" if values.max() - values.min() > pd.Timedelta(days=20) else "min").unique()
        )
    span = float(edges.iloc[-1] - edges.iloc[0]) or 1.0
    digits = [3 + max(int(np.log10(abs(edge) / span + 1e-300)), 0) for edge in edges]
    return pd.Index(np.unique([float(f"{edge:.{own}g}") for edge, own in zip(edges, digits, strict=True)]))
