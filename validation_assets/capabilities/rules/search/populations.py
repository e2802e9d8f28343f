"""Runs a searcher from many starting rows at once, and passes what one row finds to the others."""

import numpy as np

from validation_assets.capabilities.rules.search.hunt import Hunt
from validation_assets.capabilities.rules.search.settings import Search
from validation_assets.capabilities.rules.searchers.base import State
from validation_assets.records.dataset import Array

_BORROWED_SHARE = 8
_BATCH_COORDINATES = 2**19


def search(hunt: Hunt, rows: Array, settings: Search, random: np.random.Generator) -> None:
    """Tries at most the budget from each of `rows`, and leaves a row once it has a counterexample."""
    size, dimensions = settings.pop_size, len(hunt.region.axes)
    step = max(1, min(hunt.region.starts.batch, _BATCH_COORDINATES // dimensions) // size)
    # The last iteration waits until all rows have had their turn, so that the first can learn from the last.
    closing = settings.share and settings.max_iters > 1
    for first in range(0, len(rows), step):
        _evolve(hunt, rows[first : first + step], settings, settings.max_iters - closing, random)
    rows = rows[~hunt.found[rows]]
    for first in range(0, len(rows) if closing else 0, step):
        own = rows[first : first + step]
        units = (
            _borrowed(hunt, own, size, random)
            if hunt.found.any()
            else random.random((len(own), size, dimensions))
        )
        _attempt(hunt, own, units)


def _evolve(hunt: Hunt, rows: Array, settings: Search, iterations: int, random: np.random.Generator) -> None:
    searcher, state = settings.searcher, State()
    units = searcher.first(state, (len(rows), settings.pop_size, len(hunt.region.axes)), random)
    borrowed = settings.pop_size // _BORROWED_SHARE * settings.share
    for iteration in range(iterations):
        # Borrowing that has not helped a row at once is unlikely to, so it becomes ever rarer.
        if borrowed and iteration & (iteration - 1) == 0 and hunt.found.any():
            units[:, -borrowed:] = _borrowed(hunt, rows, borrowed, random)
        scores = _attempt(hunt, rows, units)
        if not (open_ := ~hunt.found[rows]).all():
            rows, units, scores = rows[open_], units[open_], scores[open_]
            state = State({name: values[open_] for name, values in state.items()})
        if not len(rows) or iteration + 1 == iterations:
            return
        units = searcher.next(state, units, scores, (iteration + 1) / iterations, random)


def _attempt(hunt: Hunt, rows: Array, units: Array) -> Array:
    points = np.stack(
        [axis.at(rows[:, None], units[..., at]).ravel() for at, axis in enumerate(hunt.region.axes)]
    )
    return hunt.attempt(np.repeat(rows, units.shape[1]), points.T).reshape(units.shape[:2])


def _borrowed(hunt: Hunt, rows: Array, count: int, random: np.random.Generator) -> Array:
    """Other rows' counterexamples: mostly the same values, and now and then the same move."""
    donors = random.choice(np.flatnonzero(hunt.found), (len(rows), count))
    same_move = np.arange(count) % 4 == 3
    units = []
    for at, axis in enumerate(hunt.region.axes):
        values = hunt.worst[donors, at]
        if axis.ordered:
            shifted = axis.start[rows, None] + values - axis.start[donors]
            values = np.where(same_move | (not axis.is_premise), shifted, values)
        units.append(axis.unit(rows[:, None], values))
    return np.stack(units, axis=-1)
