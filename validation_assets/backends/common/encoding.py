"""Turns the user's columns into a matrix, having learned from the training rows alone."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from validation_assets.backends.common import columns
from validation_assets.records.dataset import Array, Schema

HUGE = 1e30
"""Stands in for infinity: it keeps the order of values, and fits a 32-bit float."""
ONE_HOT_LEVELS = 50


class OrdinalEncoder:
    """For trees: numbers as they are, a code a category, and NaN for what is blank or was never seen.

    A date gives its day, weekday and hour. Beyond the `most_levels - 1` commonest, levels share one code.
    What does not vary in the training rows is left out. No column name reaches a library.
    """

    def __init__(self, schema: Schema, features: pd.DataFrame, most_levels: int | None = None) -> None:
        self.kinds = dict(schema.features)
        columns.require(features, self.kinds)
        self.codes = {
            name: _codes_by_frequency(features[name], most_levels)
            for name, kind in self.kinds.items()
            if kind in ("category", "text")
        }
        self.sources: list[str] = []
        """The user's column behind each column of the matrix."""
        self._kept: dict[str, list[int]] = {}
        for name in self.kinds:
            if kept := [at for at, part in enumerate(self._parts(name, features[name])) if _varies(part)]:
                self._kept[name] = kept
                self.sources += [name] * len(kept)

    @property
    def categorical(self) -> list[int]:
        return [position for position, name in enumerate(self.sources) if name in self.codes]

    @property
    def width(self) -> int:
        return len(self.sources)

    def transform(self, features: pd.DataFrame) -> Array:
        matrix = np.empty((len(features), len(self.sources)), order="F")
        for position, part in enumerate(self._kept_parts(features)):
            matrix[:, position] = part
        return np.clip(matrix, -HUGE, HUGE, out=matrix)

    def _kept_parts(self, features: pd.DataFrame) -> Iterator[Array]:
        columns.require(features, self.kinds)
        for name, kept in self._kept.items():
            parts = self._parts(name, features[name])
            yield from (parts[at] for at in kept)

    def _parts(self, name: str, column: pd.Series) -> list[Array]:
        if name in self.codes:
            return [columns.codes(column, self.codes[name])]
        if self.kinds[name] == "number":
            return [columns.numbers(column)]
        days = columns.days(column)
        whole = np.floor(days)
        return [days, (whole + 3) % 7, np.round((days - whole) * 24, 4)]


class DenseEncoder:
    """For models that need finite, scaled input: standardised numbers and one column a level.

    A blank or infinite number takes the training median, and a flag if training had any such value.
    """

    def __init__(self, schema: Schema, features: pd.DataFrame) -> None:
        self._ordinal = OrdinalEncoder(schema, features, ONE_HOT_LEVELS)
        matrix = self._ordinal.transform(features)
        categorical = self._ordinal.categorical
        self._numeric = np.setdiff1d(np.arange(matrix.shape[1]), categorical)
        values = matrix[:, self._numeric]
        usable = np.abs(values) < HUGE
        pairs = zip(values.T, usable.T, strict=True)
        self._median = np.array([np.median(column[ok]) if ok.any() else 0.0 for column, ok in pairs])
        values = np.where(usable, values, self._median)
        self._mean = values.mean(axis=0)
        self._scale = np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 1.0)
        self._flagged = np.flatnonzero(~usable.all(axis=0))
        counts = [int(np.nanmax(matrix[:, position])) + 1 for position in categorical]
        self._level_column = np.repeat(categorical, counts).astype(np.intp)
        self._level_code = np.array([code for count in counts for code in range(count)], dtype=np.float64)
        self.width = len(self._numeric) + len(self._flagged) + len(self._level_code)

    def transform(self, features: pd.DataFrame) -> Array:
        matrix = self._ordinal.transform(features)
        values = matrix[:, self._numeric]
        unusable = ~(np.abs(values) < HUGE)
        np.copyto(values, self._median, where=unusable)
        values -= self._mean
        values /= self._scale
        hot = matrix[:, self._level_column] == self._level_code
        return np.hstack([values, unusable[:, self._flagged], hot])


class TableEncoder:
    """For an estimator that prepares its own input: the user's columns, with the training rows' levels."""

    def __init__(self, schema: Schema, features: pd.DataFrame) -> None:
        self.kinds = dict(schema.features)
        self.width = len(self.kinds)
        columns.require(features, self.kinds)
        self.levels = {
            name: columns.Levels(sorted(map(str, features[name].dropna().unique())))
            for name, kind in self.kinds.items()
            if kind == "category"
        }

    def transform(self, features: pd.DataFrame) -> pd.DataFrame:
        columns.require(features, self.kinds)
        return pd.DataFrame(
            {
                name: self.levels[name].categorical(features[name])
                if name in self.levels
                else features[name].to_numpy()
                for name in self.kinds
            }
        )


Encoder = OrdinalEncoder | DenseEncoder | TableEncoder


def _codes_by_frequency(column: pd.Series, most: int | None) -> dict[str, int]:
    positions, levels = columns.levels_of(column)
    counts: dict[str, int] = {}
    for level, count in zip(
        levels, np.bincount(positions[positions >= 0], minlength=len(levels)), strict=True
    ):
        if count:
            counts[str(level)] = counts.get(str(level), 0) + count
    # Ties go by name, so that neither the order of rows nor a level of the test rows moves a code.
    ranked = sorted(counts, key=lambda level: (-counts[level], level))
    return {level: min(rank, most - 1) if most else rank for rank, level in enumerate(ranked)}


def _varies(values: Array) -> bool:
    blank = np.isnan(values)
    return bool(not blank.all() and (blank.any() or values.min() < values.max()))
