"""Scores from the highest down, sorted once for all that ranks them."""

import threading
import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import DTypeLike

from validation_assets.records import long_arrays
from validation_assets.records.dataset import Array
from validation_assets.records.long_arrays import blocks, gathered, rowwise, where_true


@dataclass(frozen=True)
class Ordering:
    order: Array
    opens_run: Array
    """In that order, whether a row's score differs from the one before. A run is rows that tie."""
    starts: Array

    @classmethod
    def of(cls, scores: Array) -> "Ordering":
        if (kept := _KEPT.get(id(scores))) is None:
            return cls._sorted(scores)
        with kept.lock:
            kept.ordering = kept.ordering or cls._sorted(scores)
            return kept.ordering

    @classmethod
    def _sorted(cls, scores: Array) -> "Ordering":
        order = np.argsort(falling := -scores)

        def changes() -> Iterator[Array]:
            yield np.ones(1, bool)
            for block in blocks(len(order) - 1):
                ordered = falling[order[block.start : block.stop + 1]]
                yield ordered[1:] != ordered[:-1]

        opens_run = gathered(changes(), len(order))
        order, starts = (rowwise(_compact, each) for each in (order, where_true(opens_run)))
        return cls(order, opens_run, starts)

    def sizes(self) -> Array:
        """The rows in each run."""
        parts = (
            np.diff(self.starts[block], append=self._start_of(block.stop)).astype(np.int32)
            for block in blocks(len(self.starts))
        )
        return gathered(parts, len(self.starts))

    def counts(self, marked: Array) -> Array:
        """The marked rows in each run. `marked` is in sorted order."""
        return self.sums(marked, np.int32)

    def sums(self, values: Array, dtype: DTypeLike = np.float64) -> Array:
        """For each run. `values` are in sorted order."""
        parts = (
            np.add.reduceat(
                values[self.starts[block.start] : self._start_of(block.stop)],
                self.starts[block] - self.starts[block.start],
                dtype=dtype,
            )
            for block in blocks(len(self.starts))
        )
        return gathered(parts, len(self.starts))

    def by_row(self, value: Callable[[slice, Array | slice], Array]) -> Array:
        """In the rows' own order, the `value` of each block of sorted rows and of the run of each."""
        values, opened, tied = np.empty(len(self.order)), 0, len(self.starts) < len(self.order)
        for block in blocks(len(values)):
            runs: Array | slice = block
            if tied:
                runs = np.cumsum(self.opens_run[block]) + (opened - 1)
                opened = int(runs[-1]) + 1
            values[self.order[block]] = value(block, runs)
        return values

    def _start_of(self, run: int) -> int:
        return int(self.starts[run]) if run < len(self.starts) else len(self.order)


def largest(values: Array, count: int) -> Array:
    """Their positions, largest first. Of equal ones, the earlier comes first."""
    if len(values) <= count:
        return np.argsort(-values, kind="stable")
    least = np.partition(values, -count)[-count]
    kept = np.concatenate([np.flatnonzero(values > least), where_true(values == least)[:count]])[:count]
    return np.asarray(kept[np.argsort(-values[kept], kind="stable")])


def _compact(positions: Array) -> Array:
    return positions.astype(np.int32)


@dataclass
class _Kept:
    ordering: Ordering | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)


_KEPT: dict[int, _Kept] = {}


def keep_ordering_of(scores: Array) -> None:
    """For as long as they live. They must not change meanwhile."""
    if scores.ndim == 1 and len(scores) > long_arrays.BLOCK and id(scores) not in _KEPT:
        _KEPT[id(scores)] = _Kept()
        weakref.finalize(scores, _KEPT.pop, id(scores))
