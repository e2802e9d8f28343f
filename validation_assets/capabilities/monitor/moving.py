"""Columns that are expected to move, because they follow the calendar or the clock."""

import re

import numpy as np
import pandas as pd

from validation_assets.records.dataset import Array, ColumnKind

_CALENDAR_NAME = re.compile(
    r"(is |\w+ (?<!per )(?<!last )(?<!this ))?"
    r"(date|datetime|timestamp|year|yr|quarter|qtr|season|month|mnth|week|day|hour|hr|weekday|weekend|wday|"
    r"yday|dow|doy|holiday|workday|working ?day|day ?of ?(the )?(week|month|year)|week ?of ?year)"
    r"( (sin|cos|name|num|number|index))?"
)
_WITH_TIME = 0.95
_FEWEST_ROWS = 30


def follows_time(name: str, kind: ColumnKind, column: pd.Series, times: Array | None) -> bool:
    """By its type, its name, or its order. Without `times`, only a column that counts the rows does."""
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).strip().casefold()
    if kind == "date" or _CALENDAR_NAME.fullmatch(words):
        return True
    if kind != "number" or column.count() < _FEWEST_ROWS or column.nunique() < 2:
        return False
    if times is None:
        return bool(column.is_monotonic_increasing and column.nunique() > len(column) / 2)
    ranks = pd.DataFrame({"column": column.to_numpy(), "time": times}).dropna().rank()
    return bool(ranks["time"].nunique() > 1 and abs(np.corrcoef(ranks.T)[0, 1]) > _WITH_TIME)
