"""Reads a table's columns by name, whichever pandas type they arrive in."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from validation_assets.records.dataset import Array
from validation_assets.records.errors import InputError, listed
from validation_assets.records.grouping import spelled


def require(table: pd.DataFrame, names: Iterable[str]) -> None:
    if absent := [f'"{name}"' for name in names if name not in table.columns]:
        raise InputError(f"The model needs columns that the table lacks: {listed(absent)}.")


def numbers(column: pd.Series) -> Array:
    if column.dtype == np.float64:
        return np.asarray(column.to_numpy())
    try:
        return np.asarray(column.to_numpy(np.float64, na_value=np.nan))
    except (TypeError, ValueError) as error:
        raise InputError(f'The model needs numbers in "{column.name}": {error}.') from error


def days(column: pd.Series) -> Array:
    """Days since 1970, with NaN where blank."""
    dates = column if column.dtype.kind == "M" else pd.to_datetime(column, format="ISO8601")
    return np.asarray((dates.to_numpy("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "D"))


def levels_of(column: pd.Series) -> tuple[Array, list[object]]:
    """Each row's position in a list of levels (-1 where blank), and that list."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        positions, levels = column.array.codes, column.dtype.categories.to_numpy()
        if len(positions) < len(levels):
            return np.where(positions < 0, -1, np.arange(len(positions))), list(levels[positions])
        return positions, list(levels)
    positions, levels = pd.factorize(column)
    return positions, list(levels)


def codes(column: pd.Series, known: Mapping[str, int]) -> Array:
    """Each row's code in `known`, as floats with NaN for a blank or unknown level."""
    positions, levels = levels_of(column)
    found = [known.get(str(level), known.get(spelled(level), np.nan)) for level in levels]
    return np.asarray(np.array([*found, np.nan], dtype=np.float64)[positions])


def spellings(value: object) -> list[str]:
    """The texts that a table may hold for a level or label, the plainest first."""
    text = spelled(value)
    if text.casefold() in ("true", "false"):
        return [text, text.title(), text.lower(), text.upper(), str(int(text.casefold() == "true"))]
    return [str(value), text, text.strip()]


class Levels:
    """The levels that a model was trained on, of whatever type, found by how a table spells them."""

    def __init__(self, levels: Iterable[object]) -> None:
        self.dtype = pd.CategoricalDtype([level for level in levels if not pd.isna(level)])
        trained = list(enumerate(self.dtype.categories))
        self._known = {text: code for code, level in trained for text in spellings(level)}
        self._known |= {str(level): code for code, level in trained}

    def codes(self, column: pd.Series) -> Array:
        return codes(column, self._known)

    def categorical(self, column: pd.Series) -> pd.Categorical:
        """A level that the model never saw is blank."""
        return pd.Categorical.from_codes(
            np.nan_to_num(self.codes(column), nan=-1).astype(int), dtype=self.dtype
        )

    def values(self, column: pd.Series) -> Array:
        """A level that the model never saw stays as it is, for the model's own encoder to deal with."""
        positions, levels = levels_of(column)
        trained = self.dtype.categories.to_numpy(object)
        found = [self._known.get(str(level), self._known.get(spelled(level))) for level in levels]
        values = [level if code is None else trained[code] for level, code in zip(levels, found, strict=True)]
        table = pd.Series([*values, np.nan] if (positions < 0).any() else values, dtype=object)
        return np.asarray(table.infer_objects().to_numpy()[positions])


BOOLEAN = Levels([False, True])
