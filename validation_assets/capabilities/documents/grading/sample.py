"""Which outputs people are asked to grade."""

import math

import numpy as np
import pandas as pd

from validation_assets.records.dataset import Array
from validation_assets.records.hashing import stream
from validation_assets.stats.kappa import grades_needed

_GOLDEN = (5**0.5 - 1) / 2
_ENOUGH_CASES = 30
_STARTS = 512
"""Evenly spaced starts of the draw, over which each output's chance is counted."""


def sample_size(graded: pd.DataFrame, kappa_min: float, fraction: float) -> int:
    """Outputs enough to decide, which may be more than there are. `graded` is as for `Draw`."""
    distinct = graded.drop_duplicates(["output", "item"])
    outputs = distinct["output"].nunique()
    items = grades_needed(kappa_min, distinct["share"].to_numpy())
    cases = min(graded["case"].nunique(), _ENOUGH_CASES)
    return int(max(math.ceil(items * outputs / len(distinct)), math.ceil(fraction * outputs), cases))


class Draw:
    """An order of the outputs, any first part of which is spread over cases, the judge's scores and models.

    Kappa depends on how common each score is, so oversampling the rare ones would flatter the judge.
    `graded` has `output`, `case`, `backend` and `share`.
    """

    def __init__(self, graded: pd.DataFrame) -> None:
        outputs = graded.groupby("output").agg({"case": "first", "backend": "first", "share": "mean"})
        outputs = outputs.sort_values(["share", "backend", "case"], kind="stable")
        # Steps of the golden ratio spread any number of first picks evenly along the sorted list.
        start = stream(0, "calibration", list(outputs.index)).random()
        outputs = outputs.assign(turn=(start + _GOLDEN * np.arange(len(outputs))) % 1).sort_values("turn")
        self._keys, self._turns = outputs.index, outputs["turn"].to_numpy()
        # The outputs form a ring, which another start would only have entered elsewhere.
        places = pd.Series(np.arange(len(outputs))).groupby(outputs["case"].to_numpy())
        self._previous_of_case = places.shift().fillna(places.transform("last") - len(outputs)).to_numpy()
        self.order: pd.Index = self._keys[self._order_from(0)]
        self._chances: dict[int, pd.Series] = {}

    def sample(self, size: int) -> list[str]:
        """Keys of outputs. They are hashes, so their sorted order tells a grader nothing."""
        return sorted(self.order[:size])

    def chances(self, size: int) -> pd.Series:
        """For each output of the sample, its chance of being in one of that size."""
        return self.every_chance(size)[self.order[:size]]

    def every_chance(self, size: int) -> pd.Series:
        """The chances differ, since each case gives one output before any gives a second."""
        if size not in self._chances:
            count = len(self._keys)
            entries = np.searchsorted(self._turns, np.arange(_STARTS) / _STARTS) % count
            hits = np.zeros(count)
            for entry, times in zip(*np.unique(entries, return_counts=True), strict=True):
                hits[self._order_from(entry)[:size]] += times
            self._chances[size] = pd.Series(np.maximum(hits, 1) / _STARTS, self._keys)
        return self._chances[size]

    def _order_from(self, entry: int) -> Array:
        steps = np.arange(len(self._keys))
        ring = (entry + steps) % len(steps)
        first_of_case = ring - self._previous_of_case[ring] > steps
        return np.concatenate([ring[first_of_case], ring[~first_of_case]])
