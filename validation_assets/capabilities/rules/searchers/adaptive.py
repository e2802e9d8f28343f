from functools import cache
from typing import Literal

import numpy as np

from validation_assets.capabilities.rules.searchers.base import Searcher, State, members
from validation_assets.records.dataset import Array

_FIRST_STEP, _PATIENCE = 0.2, 2
_CLIMBERS = 0.35  # of the population, for each of the two climbs
_WORTHWHILE = 1e-3  # of the first population's spread


class Adaptive(Searcher):
    """Covers the region evenly, corners first, and climbs only for as long as climbing pays.

    A model that mostly obeys a rule scores best where nothing has moved, which draws other searchers away
    from a dip elsewhere. So one climb follows the score, and another its excess over the linear trend.
    """

    searcher: Literal["adaptive"] = "adaptive"

    def first(self, state: State, shape: tuple[int, int, int], random: np.random.Generator) -> Array:
        rows, size, dimensions = shape
        state.update(shift=random.random((rows, 1, dimensions)), drawn=np.zeros((rows, 1)))
        corners = 2**dimensions if 2**dimensions <= 2 * size // 3 else size // 4
        units = _evenly(state, np.broadcast_to(np.arange(size) >= corners, (rows, size)))
        if corners == 2**dimensions:
            units[:, :corners] = np.arange(corners)[:, None] >> np.arange(dimensions) & 1
        else:
            units[:, :corners] = np.rint(random.random((rows, corners, dimensions)))
        return units

    def next(
        self, state: State, units: Array, scores: Array, progress: float, random: np.random.Generator
    ) -> Array:
        if "trend" not in state:
            _begin(state, units, scores)
        _follow(state, units, np.stack([scores, scores - (units @ state["trend"])[..., 0]], axis=1))

        rows, size, dimensions = units.shape
        climbers = int(_CLIMBERS * size)
        climbing = (state["failures"] < _PATIENCE) & np.isfinite(state["score"])
        exploring = np.ones((rows, size), dtype=bool)
        exploring[:, : 2 * climbers] = ~np.repeat(climbing, climbers, axis=1)
        units = _evenly(state, exploring)
        row, climb = np.nonzero(climbing)
        scale = state["step"][row, climb, None, None] * np.exp(
            0.7 * random.standard_normal((len(row), climbers, 1))
        )
        steps = scale * random.standard_normal((len(row), climbers, dimensions)) / np.sqrt(dimensions)
        steps += state["momentum"][row, climb, None] * random.uniform(0, 1.5, (len(row), climbers, 1))
        places = climb[:, None] * climbers + np.arange(climbers)
        units[row[:, None], places] = np.clip(state["best"][row, climb, None] + steps, 0, 1)
        return units


def _begin(state: State, units: Array, scores: Array) -> None:
    """Fits each row's trend by least squares, on the feasible members of the first population."""
    rows, _, dimensions = units.shape
    feasible = np.isfinite(scores)[..., None]

    def centred(values: Array) -> Array:
        values = np.where(feasible, values, 0)
        mean = values.sum(axis=1, keepdims=True) / np.maximum(feasible.sum(axis=1, keepdims=True), 1)
        return np.asarray((values - mean) * feasible)

    x, y = centred(units), centred(scores[..., None])
    state.update(
        trend=np.linalg.solve(x.mT @ x + 1e-6 * np.eye(dimensions), x.mT @ y),
        spread=np.ptp(y, axis=1),
        best=np.zeros((rows, 2, dimensions)),
        momentum=np.zeros((rows, 2, dimensions)),
        score=np.full((rows, 2), -np.inf),
        step=np.full((rows, 2), _FIRST_STEP),
        failures=np.zeros((rows, 2)),
    )


def _follow(state: State, units: Array, scores: Array) -> None:
    """Moves each climb to its best member, and takes the length of that step as the next."""
    top, candidates = scores.max(axis=2), members(units, scores.argmax(axis=2))
    better, worthwhile = top > state["score"], top > state["score"] + _WORTHWHILE * state["spread"]
    move = candidates - state["best"]
    length = np.linalg.norm(move, axis=2)
    elsewhere = np.isneginf(state["score"]) | (length > 4 * state["step"])
    step = np.where(elsewhere, _FIRST_STEP, np.sqrt(length * state["step"]))
    state["step"] = np.where(better, step, state["step"] / 3)
    state["momentum"] = np.where((better & ~elsewhere)[..., None], move, 0)
    # There is nothing to climb on level ground, and little reason to expect more beside a corner.
    level = top <= np.where(np.isfinite(scores), scores, np.inf).min(axis=2) + _WORTHWHILE * state["spread"]
    head_start = np.where(level, _PATIENCE, (candidates % 1 == 0).all(axis=2))
    state["failures"] = np.where(worthwhile, head_start, state["failures"] + 1)
    state["best"] = np.where(better[..., None], candidates, state["best"])
    state["score"] = np.maximum(top, state["score"])


def _evenly(state: State, wanted: Array) -> Array:
    """Each row's next points of an additive recurrence, which leaves smaller gaps than random points do."""
    number = state["drawn"] + np.cumsum(wanted, axis=1)
    state["drawn"] = number[:, -1:]
    points = state["shift"] + number[..., None] * _strides(state["shift"].shape[2])
    return np.asarray(points - np.floor(points))


@cache
def _strides(dimensions: int) -> Array:
    """Powers of the generalised golden ratio, the root of x ** (d + 1) = x + 1."""
    ratio = 2.0
    for _ in range(50):
        ratio = (1 + ratio) ** (1 / (dimensions + 1))
    return np.asarray(ratio ** -np.arange(1.0, dimensions + 1))
