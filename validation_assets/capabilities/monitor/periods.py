"""Periods of the calendar. Each is known by its first day, counted from 1970. A week begins on Monday."""

from datetime import date, timedelta
from typing import Literal

import numpy as np

from validation_assets.records import limits
from validation_assets.records.dataset import Array
from validation_assets.records.errors import InputError

Period = Literal["day", "week", "month"]

_EPOCH = date(1970, 1, 1)
_MOST_PERIODS = limits.CELLS


def day_number(day: date) -> int:
    return (day - _EPOCH).days


def iso_date(day: int) -> str:
    return (_EPOCH + timedelta(int(day))).isoformat()


def weekday(days: Array) -> Array:
    """0 is Monday."""
    return np.asarray((days + _EPOCH.weekday()) % 7)


def days_of(times: Array) -> Array:
    return times.astype("datetime64[D]").astype(np.int64)


def first_days(days: Array, period: Period) -> Array:
    if period == "month":
        return days_of(days.astype("datetime64[D]").astype("datetime64[M]"))
    return days - weekday(days) if period == "week" else days


def refuse_crowded(first_day: int, rows: int, period: Period) -> None:
    """One period's rows are held in memory."""
    if rows > limits.ROWS:
        way = "Log a sample of whole units" if period == "day" else "Use a shorter --period"
        raise InputError(
            f"The {period} from {iso_date(first_day)} has {rows:,} rows, which is above the limit of "
            f"{limits.ROWS:,}. {way}."
        )


def calendar(first: int, last: int, period: Period) -> Array:
    """Every period from that of the day `first` to that of the day `last`."""
    periods = np.unique(first_days(np.arange(first, last + 1), period))
    if len(periods) > _MOST_PERIODS:
        raise InputError(
            f"The log runs from {iso_date(first)} to {iso_date(last)}, which is above the limit of "
            f"{_MOST_PERIODS:,} periods. Leave out stray dates with --start and --as-of."
        )
    return periods
