"""Searches all pairs of columns at once for those that may give the target together."""

import numpy as np

from validation_assets.capabilities.leakage.association import binned
from validation_assets.records.dataset import Array

_GRID = 128


def standardized(columns: Array) -> Array:
    """Each column with mean 0 and deviation 1 over its finite values. The others are NaN."""
    present = np.isfinite(columns)
    counts = np.maximum(present.sum(axis=0), 1)
    centred = np.where(present, columns - np.where(present, columns, 0).sum(axis=0) / counts, 0)
    deviation = np.sqrt((centred**2).sum(axis=0) / counts)
    return np.where(present, centred / np.where(deviation > 0, deviation, 1), np.nan)


def additive_gain(columns: Array, y: Array) -> Array:
    """For each pair, the share that it explains of what the better of the two leaves unexplained.

    By least squares, on the rows where both columns have a value.
    """
    x = standardized(columns)
    present = np.isfinite(x).astype(np.float64)
    x, y = np.nan_to_num(x), (y - y.mean())[:, None]
    # Without gaps, one column of ones stands for all of them.
    partner_present = present[:, :1] if present.all() else present
    count, sum_x, sum_y = (
        present.T @ partner_present,
        x.T @ partner_present,
        (present * y).T @ partner_present,
    )
    with np.errstate(all="ignore"):
        var_x = (x * x).T @ partner_present - sum_x**2 / count
        var_y = (present * y * y).T @ partner_present - sum_y**2 / count
        target_correlation = ((x * y).T @ partner_present - sum_x * sum_y / count) / np.sqrt(var_x * var_y)
        pair_correlation = (x.T @ x - sum_x * sum_x.T / count) / np.sqrt(var_x * var_x.T)
        joint_r2 = (
            target_correlation**2
            + target_correlation.T**2
            - 2 * target_correlation * target_correlation.T * pair_correlation
        ) / (1 - pair_correlation**2)
        gain = 1 - (1 - joint_r2) / (1 - np.maximum(target_correlation**2, target_correlation.T**2))
    return np.where(np.isfinite(gain) & (count >= len(x) / 4) & (pair_correlation**2 < 1 - 1e-9), gain, 0)


def interaction(columns: Array, y: Array) -> Array:
    """For each pair, how far the product of its centred columns moves with `y`, in standard errors."""
    x, y = np.nan_to_num(standardized(columns)), (y - y.mean())[:, None]
    return np.asarray(np.abs((x * y).T @ x) / np.sqrt((x * x * y * y).T @ (x * x) + 1e-12))


def best_pairs(scores: Array, count: int) -> list[tuple[int, int]]:
    first, second = np.triu_indices(len(scores), 1)
    best = np.argsort(-scores[first, second], kind="stable")[:count]
    return list(zip(first[best].tolist(), second[best].tolist(), strict=True))


def weighted_sum(pair: Array, y: Array, *, logistic: bool) -> Array:
    """The sum of two columns, with the weights that best give `y`."""
    design = np.column_stack([standardized(pair), np.ones(len(y))])
    if not logistic:
        return np.asarray(design @ np.linalg.lstsq(design, y)[0])
    weights, ridge = np.zeros(3), 1e-4
    for _ in range(12):
        probability = 0.5 + np.tanh(design @ weights / 2) / 2
        hessian = (design.T * (probability * (1 - probability))) @ design + ridge * np.eye(3)
        weights += np.linalg.solve(hessian, design.T @ (y - probability) - ridge * weights)
    return np.asarray(design @ weights)


def quadrants(pair: Array, y: Array) -> Array:
    """Each row's quadrant, under the one cut in each column that leaves the classes purest."""
    first, second = (binned(column, _GRID) for column in pair.T)
    classes = int(y.max()) + 1
    cells = np.bincount((y * _GRID + first) * _GRID + second, minlength=classes * _GRID**2)
    low = cells.reshape(classes, _GRID, _GRID).cumsum(axis=1).cumsum(axis=2)
    left, below, everything = low[:, :, -1:], low[:, -1:, :], low[:, -1:, -1:]
    parts = (low, left - low, below - low, everything - left - below + low)
    hits = np.sum([part.max(axis=0) for part in parts], axis=0)
    cut_first, cut_second = np.unravel_index(hits.argmax(), hits.shape)
    return np.asarray(2 * (first > cut_first) + (second > cut_second))
