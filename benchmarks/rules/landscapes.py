"""Faults of several shapes, on which Assay's searchers are compared with one another.

Each lies at a place that depends on `f`, which no rule moves, and can be reached from every starting row.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from benchmarks.rules import planted
from benchmarks.rules.ours import searched


def _centre(x: np.ndarray) -> np.ndarray:
    return 0.5 + 0.4 * x[:, 5]


def _distance(x: np.ndarray, moved: int) -> np.ndarray:
    return np.linalg.norm(x[:, :moved] - _centre(x)[:, None], axis=1)


def _trend(x: np.ndarray) -> np.ndarray:
    return x[:, :5].sum(axis=1) / 2


SHAPES: dict[str, tuple[int, Callable[[np.ndarray], np.ndarray]]] = {
    "pit in a plain": (2, lambda x: -1.0 * planted.in_pit(x, _centre(x))),
    "pit in a slope": (2, lambda x: _trend(x) - 3 * planted.in_pit(x, _centre(x))),
    "pit in a curved slope": (2, lambda x: _trend(x) ** 2 - 6 * planted.in_pit(x, _centre(x))),
    "funnel in a slope, 3 variables": (3, lambda x: _trend(x) - 2 / (1 + _distance(x, 3) / 0.015)),
    "funnel in a slope, 5 variables": (5, lambda x: _trend(x) - 4 / (1 + _distance(x, 5) / 0.02)),
    "bowl with a trapdoor, 5 variables": (5, lambda x: 0.005 * _distance(x, 5) - (_distance(x, 5) < 0.02)),
    "far corner, 5 variables": (5, lambda x: _trend(x) - 3.0 * (x[:, :5].min(axis=1) > 0.9)),
}


def share_found(shape: str, rows: int, **search: object) -> float:
    moved, function = SHAPES[shape]
    table = planted.starting_rows(rows)
    table[planted.COLUMNS[:moved]] *= 0.4

    def model(features: pd.DataFrame) -> np.ndarray:
        return function(features.to_numpy())

    return float((searched(model, table, planted.COLUMNS[:moved], **search)["outcome"] == "violated").mean())
