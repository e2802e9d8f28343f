"""The signs by which a column's values are units, and neither measurements nor ordinary categories."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from validation_assets.capabilities.leakage.association import binned, codes_of, intraclass_correlation, ranks
from validation_assets.capabilities.leakage.screening import as_floats
from validation_assets.records.dataset import Array

_COLUMNS_COMPARED = 30
_BINS = 16
_FEWEST_CHANCE_REPEATS = 15
_FEWEST_RUNS = 20
_LEAST_KAPPA = 0.95
_MOST_COUNTS = 30
"""A column named `school` or `family` with fewer values than this may count years or members."""


@dataclass(frozen=True)
class Columns:
    """Some rows of a table as arrays, converted once for all candidates."""

    table: pd.DataFrame
    features: tuple[str, ...]
    """Those that a candidate is compared with."""

    @classmethod
    def of(cls, table: pd.DataFrame, features: list[str]) -> "Columns":
        return cls(table, tuple(features[:: len(features) // _COLUMNS_COMPARED + 1]))

    @cached_property
    def codes(self) -> dict[str, Array]:
        return {name: codes_of(self.table[name]) for name in self.features}

    @cached_property
    def numbers(self) -> dict[str, Array]:
        """Ranks. A category counts by its commonest value."""
        found = {}
        for name, codes in self.codes.items():
            is_category = self.table[name].dtype.kind == "O"
            values = codes == np.bincount(codes).argmax() if is_category else as_floats(self.table[name])
            found[name] = ranks(np.nan_to_num(values, nan=-np.inf))
        return found

    @cached_property
    def levels(self) -> dict[str, Array]:
        return {
            name: codes if self.table[name].dtype.kind == "O" else binned(self.numbers[name], _BINS)
            for name, codes in self.codes.items()
        }


@dataclass(frozen=True)
class Candidate:
    """The rows whose value of one column is repeated."""

    name: str
    columns: Columns
    rows: Array
    """Positions in `columns`."""
    units: Array
    """Codes without holes."""
    outcome: Array
    """The target's ranks, or an indicator for each class, as columns."""
    in_file_order: pd.Series
    """The column's first rows as the table has them."""

    @property
    def others(self) -> list[str]:
        return [name for name in self.columns.features if name != self.name]

    @cached_property
    def likeness(self) -> tuple[float, float]:
        """The target's intraclass correlation, and the p-value of its being 0."""
        return intraclass_correlation(self.units, self.outcome)

    @cached_property
    def adjusted_likeness(self) -> tuple[float, float]:
        """The same after allowing for the strongest feature, since growth can hide a unit's own level."""
        residuals = self.outcome
        for name in self.others:
            levels = codes_of(self.columns.levels[name][self.rows])
            if levels.max() < len(levels) / 8 and name not in self.attributes:
                means = np.column_stack([np.bincount(levels, y) for y in self.outcome.T])
                left = self.outcome - (means / np.bincount(levels)[:, None])[levels]
                # A copy of the target leaves nothing to be alike in.
                if (
                    0.02 * self.outcome.var(axis=0).sum()
                    < left.var(axis=0).sum()
                    < residuals.var(axis=0).sum()
                ):
                    residuals = left
        return intraclass_correlation(self.units, residuals)

    @cached_property
    def attributes(self) -> list[str]:
        """Columns that are fixed for each value, as a person's sex is. Recodings and dummies do not count."""
        order = np.argsort(self.units, kind="stable")
        together = np.diff(self.units[order]) == 0
        first, second = self.rows[order][:-1][together], self.rows[order][1:][together]
        found = []
        for name in self.others:
            codes = self.columns.codes[name]
            shares = np.bincount(codes[self.rows]) / len(self.rows)
            expected = (1 - shares @ shares) * len(first)
            is_fixed = (codes[first] != codes[second]).sum() <= (1 - _LEAST_KAPPA) * expected
            if (
                is_fixed
                and expected >= _FEWEST_CHANCE_REPEATS
                and np.count_nonzero(shares) <= self.units.max()
            ):
                is_dummy = len(np.unique(self.units[codes[self.rows] != shares.argmax()])) == 1
                found += [] if is_dummy else [name]
        return found

    @cached_property
    def occasion(self) -> str | None:
        """A column whose every value comes once to a unit, as the year does in a panel."""
        sizes = np.bincount(self.units)
        pairs = float(sizes @ (sizes - 1)) / 2
        for name in self.others:
            codes = self.columns.codes[name][self.rows]
            counts = np.bincount(codes)
            expected = pairs * float(counts @ (counts - 1)) / (len(codes) * (len(codes) - 1))
            # A unit must have a fair share of the occasions.
            if expected >= max(_FEWEST_CHANCE_REPEATS, len(codes) / 20):
                cells = np.bincount(codes_of(self.units * len(counts) + codes))
                if float(cells @ (cells - 1)) / 2 <= 0.05 * expected:
                    return name
        return None

    @cached_property
    def lies_in_runs(self) -> bool:
        """Whether the table lists each value's rows together, as data that was collected by unit does."""
        codes = codes_of(self.in_file_order.dropna())
        values = int(codes.max(initial=0)) + 1
        return values >= _FEWEST_RUNS and bool((np.diff(codes) == 0).sum() > 0.8 * (len(codes) - values))

    @cached_property
    def feature_likeness(self) -> float:
        """The median intraclass correlation of the features."""
        varying = (x for name in self.others if np.ptp(x := self.columns.numbers[name][self.rows]))
        found = [intraclass_correlation(self.units, values)[0] for values in varying]
        return float(np.median(found)) if len(found) >= 2 else 0.0

    def is_code(self, numbers: Array, *, named: bool) -> bool:
        """Whether whole numbers stand for units, and measure or count nothing. `named`: the name says so."""
        distinct, level, sizes = np.unique(numbers, return_inverse=True, return_counts=True)
        if not named and np.median(np.diff(distinct)) > 2:
            return self.in_file_order.is_monotonic_increasing and len(self.attributes) >= 3
        # A quantity has a histogram: some values are common, and so are their neighbours.
        if sizes.std() > sizes.mean() / 2 and _is_smooth(np.log(sizes)[:, None]):
            return named and len(distinct) > _MOST_COUNTS
        if len(distinct) <= _MOST_COUNTS and sizes.std() > 0.75 * sizes.mean() and not self.attributes:
            return False
        if not _is_smooth(np.column_stack([np.bincount(level, y) / sizes for y in self.outcome.T])):
            return True
        # Units are often numbered by size or by region. In a panel they outnumber the occasions.
        if self.occasion:
            return named or len(distinct) > self.columns.codes[self.occasion].max() + 1
        return (named and len(distinct) > _MOST_COUNTS) or len(self.attributes) >= 3


def _is_smooth(series: Array) -> bool:
    """Whether neighbours are alike, by von Neumann's (1941) ratio, which is 2 for independent values."""
    limit = max(1, 2 - 8 / np.sqrt(len(series)))  # four standard errors, in a long series
    return bool((np.diff(series, axis=0) ** 2).mean(axis=0).sum() < limit * series.var(axis=0).sum())
