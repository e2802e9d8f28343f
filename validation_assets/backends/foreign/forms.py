"""Writes a column in the type and spelling that a model takes, as when a probe has changed its values."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from validation_assets.backends.common.columns import levels_of, spellings
from validation_assets.records.errors import InputError
from validation_assets.records.grouping import spelled

_NUMBERS = "biuf"


@dataclass(frozen=True)
class ColumnForm:
    dtype: Any
    values: dict[str, object]
    """The model's value for each spelling of a level, where that is not the spelling itself."""
    gap: object = np.nan
    new_level: Literal["text", "number", "unknown"] = "text"
    """How to write a level that the table does not have."""

    @classmethod
    def of(cls, column: pd.Series, *others: pd.Series) -> Self:
        """From the column as the model takes it, and the same rows in the forms in which they may arrive."""
        values: dict[str, object] = {}
        others = tuple(other for other in others if not _is_cast(other.dtype, column.dtype))
        with suppress(TypeError):  # lists and mappings have no levels, and pass only as they are
            for other in others:
                first = np.flatnonzero(other.notna() & ~other.duplicated())
                own = column.iloc[first].astype(object)
                values |= dict(zip(map(spelled, other.iloc[first]), own, strict=True))
        values = {key: value for key, value in values.items() if not _is_same_text(key, value)}
        new_level = _new_level(column)
        # Text such as "12%" stands for a number or a date in a notation that only its writer knows.
        in_notation = any(other.dtype.kind in "fM" for other in others) and any(
            isinstance(value, str) and not _is_same_number(key, value) for key, value in values.items()
        )
        gaps = column[column.isna()] if column.dtype == object else ()
        return cls(column.dtype, values, next(iter(gaps), np.nan), "unknown" if in_notation else new_level)

    @classmethod
    def like(cls, trained: pd.Series) -> Self:
        """From other rows, on which the model was trained."""
        levels = levels_of(trained)[1] if trained.dtype.kind == "O" else []
        if trained.dtype == "category":
            levels = list(trained.cat.categories)
        values = {str(level).lstrip("0"): level for level in levels if str(level).isdigit()}
        values |= {text: level for level in levels for text in spellings(level)}
        return cls(
            trained.dtype, values | {str(level): level for level in levels}, np.nan, _new_level(trained)
        )

    def conform(self, column: pd.Series) -> pd.Series:
        """A column that already has the type is not touched."""
        if column.dtype == self.dtype and (
            self.dtype != "category" or column.cat.categories.equals(self.dtype.categories)
        ):
            return column
        if _is_cast(column.dtype, self.dtype):
            return self._cast(column)
        positions, levels = levels_of(column)
        values = pd.Series([*(self._value(level, column.name) for level in levels), self.gap], dtype=object)
        written = pd.Series(values.to_numpy()[positions], column.index, dtype=object, name=column.name)
        if self.dtype == "category":
            known = self.dtype.categories
            new = [level for level in written.dropna().unique() if level not in known]
            return written.astype(
                pd.CategoricalDtype([*known, *new], self.dtype.ordered) if new else self.dtype
            )
        if self.dtype.kind in _NUMBERS:
            return self._cast(pd.to_numeric(written))
        return written.astype(self.dtype)

    def _value(self, level: object, name: object) -> object:
        if (text := spelled(level)) in self.values:
            return self.values[text]
        if self.new_level == "unknown":
            raise InputError(f'"{name}" is text in a notation of its own, in which {text} cannot be written.')
        if self.new_level == "number":
            with suppress(ValueError):
                return pd.to_numeric(text)
        return text

    def _cast(self, column: pd.Series) -> pd.Series:
        if isinstance(self.dtype, pd.PeriodDtype):
            return column.dt.to_period(self.dtype.freq)
        if self.dtype.kind == "m":
            return pd.to_timedelta(column, unit="s").astype(self.dtype)
        if self.dtype.kind == "M":
            zone = pd.Series([], dtype=self.dtype).dt.tz
            return pd.to_datetime(column, utc=True).dt.tz_convert(zone).astype(self.dtype)
        # A fraction or a gap stays what it is, where the type has no room for it.
        with suppress(TypeError, ValueError):
            cast = column.astype(self.dtype)
            before, after = (each.to_numpy(np.float64, na_value=np.nan) for each in (column, cast))
            if self.dtype.kind == "f" or np.array_equal(before, after, equal_nan=True):
                return cast
        return column


def _is_cast(source: Any, target: Any) -> bool:
    """Whether the one type becomes the other without a list of levels."""
    if target.kind == "M" or isinstance(target, pd.PeriodDtype):
        return bool(source.kind == "M" or source == target)
    return bool(target.kind in _NUMBERS + "m" and source.kind in _NUMBERS + "m")


def _new_level(column: pd.Series) -> Literal["text", "number"]:
    levels = column.cat.categories if column.dtype == "category" else column.dropna().head(100)
    kind = pd.api.types.infer_dtype(levels)
    return "number" if kind in ("integer", "floating", "mixed-integer-float", "decimal") else "text"


def _is_same_text(key: str, value: object) -> bool:
    return isinstance(value, str) and key == value


def _is_same_number(key: str, text: str) -> bool:
    try:
        return float(key) == float(text)
    except ValueError:
        return False
