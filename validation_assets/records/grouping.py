"""The independent unit of each row, from a column that names it."""

import re
from typing import Annotated

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import AfterValidator


def _valid_pattern(pattern: str) -> str:
    try:
        brackets = re.compile(pattern).groups
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f'"{pattern}" is not a regular expression: {error}.') from error
    if brackets > 1:
        raise ValueError(f'"{pattern}" may have one pair of brackets, around the part that names the group.')
    return pattern


GroupPattern = Annotated[str, AfterValidator(_valid_pattern)]


def spelled(value: object) -> str:
    """A value as a person would write it, so that 7, 7.0 and "7" are one name."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def derive_group(column: pd.Series, pattern: str | None) -> pd.Series:
    """Group names as text: each value, or the part of it that `pattern` finds (its bracket, if it has one).

    A value that is blank, or in which the pattern finds nothing, gives a missing name.
    """
    codes, values = pd.factorize(column)
    is_plain = values.inferred_type in ("string", "integer")
    names = list(map(str.strip, map(str, values.tolist()) if is_plain else map(spelled, values)))
    if pattern is not None:
        finder = re.compile(pattern)
        names = [found[finder.groups] if (found := finder.search(name)) else "" for name in names]
    lookup = np.array([name or None for name in names] + [None], dtype=object)
    return pd.Series(lookup[codes], index=column.index, name=column.name)


def is_numbered(column: pd.Series) -> bool:
    """Whole numbers without gaps, which are equal exactly where their names are."""
    return isinstance(column.dtype, np.dtype) and column.dtype.kind in "iu"


def compact_text(column: pd.Series) -> pd.Series:
    """Text or whole numbers as Arrow's text, which takes a fifth of the memory of Python's."""
    text = pa.array(column.to_numpy()).cast(pa.large_string())
    return pd.Series(pd.arrays.ArrowStringArray(text), index=column.index, name=column.name)


def row_contents(table: pd.DataFrame) -> pd.Series:
    """A number for each row, equal where the rows are equal."""
    return pd.util.hash_pandas_object(table, index=False)
