"""What identifies a row, the unit that it belongs to, and its place in time."""

import numpy as np
import pandas as pd

from validation_assets.records.errors import InputError, listed
from validation_assets.records.grouping import GroupPattern, derive_group
from validation_assets.records.model import Model
from validation_assets.tables.dates import as_dates
from validation_assets.tables.digit_dates import dates_in_digits


class Group(Model):
    column: str
    pattern: GroupPattern | None = None
    """A regular expression whose bracket finds the group's name in a value, such as `(.+)_\\d+`."""


def row_ids(frame: pd.DataFrame, column: str | None) -> pd.Series:
    if column is None:
        return pd.Series((frame.index + 1).astype(str), frame.index)
    ids = derive_group(frame[column], None)
    _refuse_gaps(ids, "id")
    if (repeated := ids.duplicated(keep=False)).any():
        example = ids[repeated].iloc[0]
        raise InputError(
            f'The id "{column}" must name one row, but "{example}" is in rows '
            f"{listed(ids.index[ids == example] + 1)}. If a unit has several rows, make it the group."
        )
    return ids


def group_names(frame: pd.DataFrame, group: Group) -> pd.Series:
    """Blank names are let through, because a check reports them as an invalid partition."""
    column = frame[group.column]
    names = derive_group(column, group.pattern)
    if group.pattern and (unmatched := names.isna() & derive_group(column, None).notna()).any():
        raise InputError(
            f'The pattern {group.pattern} finds no group in "{column[unmatched].iloc[0]}" '
            f'(column "{group.column}", rows {listed(column.index[unmatched] + 1)}).'
        )
    return names


def times(column: pd.Series, date_format: str | None) -> pd.Series:
    """Dates, or floats where the column holds numbers such as years."""
    _refuse_gaps(column, "time")
    if column.dtype.kind == "m":
        return column.dt.total_seconds()
    if column.dtype.kind in "iuf":
        _refuse_gaps(column.mask(np.isinf(column.astype(np.float64))), "time")
        dates = dates_in_digits(column, date_format)
        return column.astype(np.float64) if dates is None else dates
    return as_dates(column, date_format)


def _refuse_gaps(column: pd.Series, role: str) -> None:
    if (gaps := column.isna()).any():
        raise InputError(f'The {role} "{column.name}" is missing in rows {listed(column.index[gaps] + 1)}.')
