"""A time column of numbers, which may be dates without their marks: 20092023 is not later than 01012024."""

import numpy as np
import pandas as pd

from validation_assets.records.errors import InputError
from validation_assets.records.grouping import spelled
from validation_assets.tables import dates
from validation_assets.tables.read_options import AS_NUMBERS

_DAYS = ("%Y%m%d", "%d%m%Y", "%m%d%Y")
_FORMS = {
    6: ("%y%m%d", "%d%m%y", "%m%d%y", "%m%Y", "%Y%m"),
    8: _DAYS,
    12: tuple(f"{day}%H%M" for day in _DAYS),
    14: tuple(f"{day}%H%M%S" for day in _DAYS),
}
_YEARS = (1900, 2100)
_SAMPLE = 2000
_YEAR, _MONTH, _WEEK = r"(?P<year>(?:19|20)\d\d)", "(?P<part>[1-9]|1[0-2])", r"(?P<part>[1-9]|[1-4]\d|5[0-3])"
_PERIODS = (_YEAR + _WEEK, _WEEK + _YEAR, rf"{_YEAR}\.{_MONTH}", _MONTH + r"(?P<year>[0-3]\d)")
"""A year with its month or week, as in 20239, 522023, 2023.11 and 923."""
_OR_NUMBERS = f" If they are plain numbers, use --date-format {AS_NUMBERS}."


def dates_in_digits(column: pd.Series, date_format: str | None) -> pd.Series | None:
    """None where the numbers themselves give the order. `column` has no gaps. Raises `InputError`."""
    if date_format == AS_NUMBERS or column.empty:
        return None
    numbers = pd.Series(np.unique(column.to_numpy(np.float64)))
    is_whole = bool((numbers % 1 == 0).all())
    if date_format == "%m.%Y" and not is_whole:
        return dates.as_dates(column.map("{:07.4f}".format), date_format)
    if date_format and all(mark in "%YymdHMSj" for mark in date_format):
        return dates.as_dates(dates.padded(column, date_format), date_format)
    numbers = numbers.iloc[:: len(numbers) // _SAMPLE + 1].reset_index(drop=True)
    digits = len(f"{numbers.max():.0f}")
    width = digits + digits % 2
    texts = numbers.map(f"{{:0{width}.0f}}".format if is_whole else "{:07.4f}".format)
    forms = (
        _FORMS.get(width, ()) if is_whole else ("%m.%Y",) * bool(np.allclose(numbers, numbers.round(4), 0))
    )
    readings = {form: dates.parsed(texts, form) for form in forms}
    shares = {form: found.dt.year.between(*_YEARS).mean() for form, found in readings.items()}
    fitting = {form: readings[form] for form in forms if shares[form] == 1}
    if width >= 8 and is_whole and len(fitting) < 2:
        # A few impossible days among dates must not turn them all into numbers in the wrong order.
        form = next(iter(fitting or [form for form in forms[1:] if shares[form] >= 0.9]), None)
        return dates.as_dates(dates.padded(column, form), form) if form else None
    # A counter or a spreadsheet's day number may fit a short form by chance, so the order is asked for.
    fitting = fitting or {form: readings[form] for form in forms if shares[form] >= 0.98}
    if not all(found.dropna().is_monotonic_increasing for found in fitting.values()):
        raise dates.order_question(column.name, texts, fitting, _OR_NUMBERS)
    _refuse_periods(column.name, numbers.map(spelled))
    return None


def _refuse_periods(name: object, rising: pd.Series) -> None:
    for pattern in _PERIODS:
        if rising.str.fullmatch(pattern).all():
            periods = rising.str.extract(f"^{pattern}$").astype(int)
            if (falls := (periods["year"] * 100 + periods["part"]).diff() < 0).any():
                at = int(falls.argmax())
                raise InputError(
                    f'Column "{name}" holds {rising[at - 1]} and {rising[at]}. As years with a month or a '
                    f"week, the second is the earlier. Write them as dates, such as 2023-09.{_OR_NUMBERS}"
                )
