"""The record of every point tried for one rule, and the worst found from each starting row."""

from collections import Counter

import numpy as np

from validation_assets.capabilities.rules.search.region import Region
from validation_assets.records.dataset import Array


class Hunt:
    def __init__(self, region: Region) -> None:
        self.region, rows = region, len(region.starts)
        self.counts = {
            name: np.zeros(rows, np.int64)
            for name in ("evaluations", "violations", "infeasible", "unanswered")
        }
        self.refusals = Counter[str]()
        """Points that each constraint refused."""
        self.moved = np.zeros(rows, dtype=bool)
        """Whether the model answered for a point other than the starting row itself."""
        self.deviation = np.zeros(rows)
        self.worst = np.full((rows, len(region.axes)), np.nan)

    @property
    def found(self) -> Array:
        return self.deviation > 0

    def attempt(self, rows: Array, points: Array) -> Array:
        """Tries and counts the points. Gives their deviations, with -inf for those that have none."""
        deviation = self.region.measure(rows, points, self.refusals)
        infeasible, unanswered, violates = np.isneginf(deviation), np.isnan(deviation), deviation > 0
        masks = ~(infeasible | unanswered), violates, infeasible, unanswered
        for count, mask in zip(self.counts.values(), masks, strict=True):
            np.add.at(count, rows[mask], 1)
        new = np.flatnonzero(masks[0] & ~self.moved[rows])
        self.moved[rows[new[(np.abs(points[new] - self.region.origin[rows[new]]) > 0).any(axis=1)]]] = True
        hits = np.flatnonzero(violates)
        np.maximum.at(self.deviation, rows[hits], deviation[hits])
        best = hits[deviation[hits] == self.deviation[rows[hits]]]
        owners, first = np.unique(rows[best], return_index=True)
        self.worst[owners] = points[best[first]]
        return np.where(unanswered, -np.inf, deviation)
