"""Recognises generated features in a training table by their values, whatever they are called."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from validation_assets.capabilities.truth.planted import Window
from validation_assets.records.dataset import Array

_ROWS = 5_000
_BINS = 40
_DERIVED = 0.8
"""The share of a column's variation that a feature must explain."""
_SLACK = 1e-6
_TURNS = 20
"""How often a function of a feature may change direction, as the codes of unordered bins do."""


def lineage(table: pd.DataFrame, features: pd.DataFrame) -> dict[str, str]:
    """For each column that is a function of one feature, that feature. The rows of both correspond."""
    step = max(len(table) // _ROWS, 1)
    table, features = table.iloc[::step], features.iloc[::step]
    found = {name: name for name in table if name in features and table[name].equals(features[name])}
    others = [name for name in table if name not in found]
    sources = {name: (_bins(column), _ranks(column)) for name, column in features.items()} if others else {}
    for name in others:
        parts = _as_numbers(table[name])
        fits = {source: _fit(parts, *about) for source, about in sources.items()}
        # Where two features both determine it, the one in the same order is its source.
        best = max(fits, key=lambda source: fits[source][0] + fits[source][1] / 10)
        if fits[best][0] >= _DERIVED:
            found[name] = best
    return found


def windows(
    table: pd.DataFrame,
    features: pd.DataFrame,
    near_misses: Mapping[str, Mapping[str, Array]],
    sources: Mapping[str, str],
) -> list[Window]:
    """For each aggregate, the column that is exactly it or a near miss, or else one derived from it."""
    columns = {name: column.to_numpy() for name, column in table.items() if column.dtype.kind == "f"}
    found = []
    for feature, misses in near_misses.items():
        matches = (
            Window(feature=feature, column=name, fault=fault)
            for fault, values in {"": features[feature].to_numpy(), **misses}.items()
            for order in [np.argsort(values, kind="stable")]
            for name, column in columns.items()
            if _same_order(values[order], column[order])
        )
        derived = table[[name for name, source in sources.items() if source == feature]]
        found.append(next(matches, None) or _coarse_window(features[feature], derived))
    return found


def _coarse_window(true: pd.Series, derived: pd.DataFrame) -> Window:
    """A binned, clipped or imputed aggregate is still a function of the true one. A wrong one is not."""
    feature, order = str(true.name), np.argsort(true.to_numpy(), kind="stable")
    tied = ~_rises(true.to_numpy()[order])
    for name, column in derived.items():
        values = column.cat.codes if column.dtype == "category" else column.fillna(column.min() - 1)
        steps = np.diff(values.to_numpy(np.float64)[order])
        moves = np.abs(steps) > _SLACK * values.abs().max()
        turns = np.count_nonzero(np.diff(np.sign(steps[moves])))
        if not moves[tied].any() and turns <= _TURNS:
            return Window(feature=feature, column=str(name))
    if derived.columns.empty:
        return Window(feature=feature)
    fault = f"takes in other events than {feature}: the two are alike, but some rows differ"
    return Window(feature=feature, column=derived.columns[0], fault=fault)


def _rises(ascending: Array) -> Array:
    return np.asarray(np.diff(ascending) > _SLACK * np.ptp(ascending) / 1000)


def _same_order(ascending: Array, column: Array) -> bool:
    """Whether `column` rises, or falls, exactly where `ascending` rises. A gap may stand for its lowest."""
    present = np.isfinite(column)
    if not present.any() or (ascending[~present] > ascending[0]).any():
        return False
    ascending, column = ascending[present], column[present]
    rises, steps = _rises(ascending), np.diff(column)
    steps = steps * np.sign(column[-1] - column[0])
    slack = _SLACK * np.abs(column).max()
    tied = (np.abs(steps[~rises]) <= slack).all() and (steps >= -slack).all()
    return bool(rises.any() and tied and (steps[rises] > 0).mean() > 0.95)


def _ranks(column: pd.Series) -> Array:
    ordered = column.cat.codes.where(column.notna()) if column.dtype == "category" else column
    return np.asarray(ordered.rank(pct=True).to_numpy(np.float64))


def _bins(column: pd.Series) -> Array:
    """-1 where it is missing."""
    if column.dtype == "category" or column.nunique() <= _BINS:
        return np.asarray(pd.factorize(column)[0])
    return np.asarray(np.nan_to_num(_ranks(column) * min(_BINS, len(column) // 8 + 2), nan=-1).astype(int))


def _as_numbers(column: pd.Series) -> Array:
    """One row of ranks, or one row of indicators for each of the commonest categories."""
    if column.dtype != "category":
        return _ranks(column)[np.newaxis]
    levels = column.value_counts().index[:_BINS]
    return np.array([np.where(column.isna(), np.nan, column == level) for level in levels], ndmin=2)


def _fit(parts: Array, bins: Array, ranks: Array) -> tuple[float, float]:
    """The share of variance that the bins explain, and the size of the rank correlation."""
    if not parts.size or (both := (bins >= 0) & np.isfinite(parts[0])).sum() < 10:
        return 0, 0
    parts, bins, ranks = parts[:, both], bins[both], ranks[both]
    parts, sizes = parts - parts.mean(axis=1, keepdims=True), np.maximum(np.bincount(bins), 1)
    if (total := (parts**2).sum()) < 1e-12 or not np.ptp(ranks):
        return 0, 0
    explained = sum((np.bincount(bins, part) ** 2 / sizes).sum() for part in parts)
    return explained / total, abs(np.corrcoef(parts[0], ranks)[0, 1]) if len(parts) == 1 else 0
