"""Looks for the few columns that a score rests on, so that a contrast can leave them out."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from validation_assets.records.dataset import Array
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.hashing import stream

_FEWEST_ROWS = 250
_ROWS = 6_000
_CELLS = 300_000
_MOST_COLUMNS = 4
_MOST_CLASSES = 5
_LEAST_SKILL = 0.03
_SKILL_LEFT = 0.6
_FURTHER_FALL = 0.2
_TRIED = 4


class _Skill(NamedTuple):
    share: float
    """Of a constant's squared error, the share that the trees remove on held-out rows."""
    gains: Array
    """How much they used each column."""


def key_columns(
    evidence: Evidence, features_of: Callable[[Array], pd.DataFrame] | None = None
) -> tuple[tuple[str, ...], str]:
    """The columns, or none and the reason. `features_of` reads some rows, where the table is not loaded.

    Small boosted trees are fitted again and again, each time without the column that they miss most, because
    shuffling one column of a fitted model would miss those that can stand in for it. The search ends when
    much of the skill is gone and one more column takes little.
    """
    names = list(evidence.facts.features)
    if len(evidence.y) < _FEWEST_ROWS:
        return (), f"Telling which columns a score rests on takes {_FEWEST_ROWS} rows."
    if len(names) < 2:
        return (), f"The score rests on the only feature, {names[0]}."
    rows = stream(0, "key columns").permutation(len(evidence.y))
    if evidence.facts.classes:  # Large classes are thinned first, so that a rare one keeps its rows.
        rows = rows[
            np.argsort(pd.Series(rows).groupby(evidence.y[rows]).cumcount().to_numpy(), kind="stable")
        ]
    rows = rows[: int(np.clip(_CELLS // len(names), 1_000, _ROWS))]
    table = features_of(rows) if features_of else evidence.examples.take(rows)[names]
    outcomes = _outcomes(evidence, rows)
    units = rows if evidence.groups is None else evidence.groups[rows] + 1
    is_test = (stream(0, "key columns", "sides").random(len(evidence.y) + 1) < 1 / 3)[units]
    if min(is_test.sum(), (~is_test).sum()) < _FEWEST_ROWS / 10:
        return (), "There are too few groups to tell which columns the score rests on."
    values = np.column_stack([_as_numbers(column) for _, column in table.items()])
    is_category = np.array([column.dtype.kind == "O" for _, column in table.items()])

    def skill_of(columns: list[int]) -> _Skill:
        return _skill(values[:, columns], is_category[columns], outcomes, is_test)

    kept = list(range(len(names)))
    steps, removed = [skill_of(kept)], list[str]()
    if (whole := steps[0].share) < _LEAST_SKILL:
        return (), "The features say too little about the target for a score to rest on any."
    while len(kept) > 1 and len(removed) < _MOST_COLUMNS:
        gains = steps[-1].gains
        most_used = [kept[at] for at in np.argsort(-gains)[:_TRIED] if gains[at] >= gains.max() / _TRIED]
        trials = {column: skill_of([other for other in kept if other != column]) for column in most_used}
        column = min(trials, key=lambda column: trials[column].share)
        is_enough = steps[-1].share <= _SKILL_LEFT * whole
        if is_enough and steps[-1].share - max(trials[column].share, 0) < _FURTHER_FALL * whole:
            break
        kept.remove(column)
        removed.append(names[column])
        steps.append(trials[column])
    if steps[-1].share > _SKILL_LEFT * whole:
        return (), f"Most of the score outlasts the loss of its strongest columns ({listed(removed)})."
    return tuple(removed), ""


def _outcomes(evidence: Evidence, rows: Array) -> Array:
    """The target's ranks, or an indicator for each of the largest classes, as columns."""
    y = evidence.y[rows]
    if not evidence.facts.classes:
        return np.asarray(pd.Series(y).rank(pct=True))[:, None]
    largest = np.argsort(-np.bincount(y))[: 1 if evidence.facts.task == "binary" else _MOST_CLASSES]
    return np.asarray(y[:, None] == largest, dtype=np.float64)


def _as_numbers(column: pd.Series) -> Array:
    codes = pd.factorize(column, sort=column.dtype.kind != "O")[0]
    return np.where(codes < 0, np.nan, codes)


def _skill(values: Array, is_category: Array, outcomes: Array, is_test: Array) -> _Skill:
    import lightgbm

    settings = {"learning_rate": 0.25, "num_leaves": 15, "max_bin": 63, "num_threads": 1, "verbose": -1}
    categories, errors, gains = np.flatnonzero(is_category).tolist(), 0.0, np.zeros(values.shape[1])
    for y in outcomes.T:
        training = lightgbm.Dataset(values[~is_test], y[~is_test], categorical_feature=categories)
        trees = lightgbm.train(settings, training, int(np.clip(len(y) // 100, 10, 50)))
        errors += float(((trees.predict(values[is_test], num_threads=1) - y[is_test]) ** 2).sum())
        gains += trees.feature_importance("gain")
    constant = float(((outcomes[is_test] - outcomes[~is_test].mean(axis=0)) ** 2).sum())
    return _Skill(1 - errors / constant if constant else 0.0, gains)
