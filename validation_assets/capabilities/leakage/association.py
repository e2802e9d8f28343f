"""How closely one column gives the target, in ways that a column with many levels cannot game."""

import numpy as np
import pandas as pd

from validation_assets.records.dataset import Array


def ranks(values: Array) -> Array:
    """From 1, with ties sharing their mean rank."""
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - (counts - 1) / 2)[level])


def codes_of(values: Array) -> Array:
    return np.asarray(pd.factorize(values, use_na_sentinel=False)[0])


def squared_correlation(first: Array, second: Array) -> float:
    first, second = first - first.mean(), second - second.mean()
    variance_product = float(first @ first) * float(second @ second)
    return float(first @ second) ** 2 / variance_product if 0 < variance_product < np.inf else 0.0


def two_sided_auc(values: Array, is_positive: Array) -> float:
    """The AUC of `values` or of their negative, whichever is higher, by Mann and Whitney's (1947) U."""
    positives = int(is_positive.sum())
    pairs = positives * (len(values) - positives)
    auc = (ranks(values)[is_positive].sum() - positives * (positives + 1) / 2) / pairs
    return float(max(auc, 1 - auc))


def binned(values: Array, bins: int, weights: Array | None = None) -> Array:
    """Codes in rising order: one a value if there are few, else for bins of equal weight."""
    distinct, level = np.unique(values, return_inverse=True)
    if len(distinct) <= bins:
        return np.asarray(level)
    mass = np.bincount(level, weights)
    return np.asarray(((np.cumsum(mass) - mass / 2) / mass.sum() * bins).astype(np.int64)[level])


def held_out_hits(levels: Array, y: Array, *, balanced: bool) -> Array:
    """For each class, its rows that the other rows of their level would vote right. Ties share the credit.

    With `balanced`, every class has the same total vote.
    """
    classes = int(y.max()) + 1
    table = np.bincount(levels * classes + y, minlength=(levels.max() + 1) * classes).reshape(-1, classes)
    weight = 1 / np.maximum(table.sum(axis=0), 1) if balanced else np.ones(classes)
    votes, held_out_votes = table * weight, (table - 1) * weight
    top = np.sort(votes, axis=1)[:, -2:]
    runner_up_votes = np.where(votes == top[:, -1:], top[:, :1], top[:, -1:])
    credit = np.where(
        held_out_votes > runner_up_votes,
        1.0,
        np.where(held_out_votes == runner_up_votes, np.where(held_out_votes > 0, 0.5, 1 / classes), 0.0),
    )
    return np.asarray((table * credit).sum(axis=0))


def held_out_r2(levels: Array, y: Array) -> float:
    """R² of predicting each row by the mean of the other rows of its level."""
    y = y - y.mean()
    others = np.bincount(levels)[levels] - 1
    predicted = (np.bincount(levels, y)[levels] - y) / np.maximum(others, 1)
    return float(1 - ((y - predicted) ** 2).sum() / (y @ y)) if y.any() else 0.0


def errors_in_order(values: Array, y: Array) -> int:
    """Rows misplaced if each class takes one stretch of the sorted values. Rows must be in random order."""
    order = np.argsort(values, kind="stable")
    sizes = np.bincount(y)
    by_position = np.argsort(np.bincount(y[order], np.arange(len(y))) / np.maximum(sizes, 1))
    return int((np.repeat(by_position, sizes[by_position]) != y[order]).sum())


def intraclass_correlation(levels: Array, values: Array) -> tuple[float, float]:
    """The share of variance that lies between levels, from one-way ANOVA, and the p-value of its being 0.

    This is ICC(1) of Shrout and Fleiss (1979), with the usual typical size for unequal levels.
    `levels` are codes without holes, each with two rows or more. Columns of `values` are pooled.
    """
    from scipy.special import fdtrc

    values = values.reshape(len(levels), -1)
    values = values - values.mean(axis=0)
    sizes = np.bincount(levels)
    count, groups, total = len(levels), len(sizes), float((values**2).sum())
    if groups < 2 or total == 0:
        return 0.0, 1.0
    explained = sum(float((np.bincount(levels, column) ** 2 / sizes).sum()) for column in values.T)
    between, within = explained / (groups - 1), max(total - explained, total * 1e-12) / (count - groups)
    typical_size = (count - (sizes**2).sum() / count) / (groups - 1)
    correlation = (between - within) / (between + (typical_size - 1) * within)
    return float(correlation), float(fdtrc(groups - 1, count - groups, between / within))
