"""Dates written as text. The order of day and month is proved by the values, given, or asked for."""

import numpy as np
import pandas as pd

from validation_assets.records.errors import InputError, listed

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]*"
_LOOKS_LIKE_A_DATE = (
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d[-.]\d\d[-.]\d\d"
    rf"|\d\d?[- ]{_MONTH}[- ]\d\d(?:\d\d)?|{_MONTH} \d\d?,? \d{{4}})(?:[ T,]+\d\d?:.*)?"
    r"|(?:19|20)\d\d-(?:0[1-9]|1[0-2])"
)
_DAYS = (
    *(
        f"{a}{mark}{b}{mark}{year}"
        for a, b in (("%d", "%m"), ("%m", "%d"))
        for mark in "/-"
        for year in ("%Y", "%y")
    ),
    *("%d.%m.%Y", "%d.%m.%y", "%Y/%m/%d", "%Y.%m.%d", "%Y-%m-%d", "%m/%Y"),
    *(
        form.replace("%b", month)
        for form in ("%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%b %d %Y", "%b %Y")
        for month in ("%b", "%B")
    ),
)
_TIMES = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p", " %H:%M:%S%z")


def looks_like_dates(column: pd.Series) -> bool:
    sample = (
        (column.head(1000) if column.head(1000).count() >= 200 else column).dropna().head(200).astype(str)
    )
    return bool(len(sample) and sample.str.fullmatch(_LOOKS_LIKE_A_DATE).mean() >= 0.9)


def as_dates(column: pd.Series, date_format: str | None = None) -> pd.Series:
    """datetime64 without a zone; times with an offset are moved to UTC. Raises `InputError`."""
    if column.dtype.kind == "M":
        return pd.to_datetime(column, utc=True).dt.tz_localize(None).dt.as_unit("us")
    codes, distinct = pd.factorize(column)
    texts = pd.Series(np.asarray(distinct), dtype=str)
    given = {date_format: _parsed(texts, date_format)} if date_format else {}
    readings = given | {"ISO8601": _parsed(texts, "ISO8601")}
    complete = [form for form, dates in readings.items() if dates.notna().all()][:1]
    if not complete and not (date_format and readings[date_format].notna().any()):
        readings |= {
            form: _parsed(texts, form) for form in _DAYS if _parsed(texts.head(5), form).notna().any()
        }
        complete = [form for form, dates in readings.items() if dates.notna().all()]
    if not complete:
        best = max(readings.values(), key=lambda dates: int(dates.count()))
        rows = np.flatnonzero(np.isin(codes, np.flatnonzero(best.isna())))
        raise InputError(
            f'Column "{column.name}" holds "{column.iloc[rows[0]]}", which cannot be read as a date like its '
            f"others (rows {listed(rows + 1)}). Write all its dates one way and, if need be, give that way "
            "with --date-format. Name a value that stands for no date with --missing."
        )
    first, last = complete[0], complete[-1]
    if (differs := readings[first] != readings[last]).any():
        raise InputError(
            f'Column "{column.name}" holds dates such as "{texts[differs].iloc[0]}", in which the day or the '
            f"month may come first. Say which with --date-format {first} or --date-format {last}."
        )
    return pd.Series(readings[first].array.take(codes, allow_fill=True), column.index, name=column.name)


def _parsed(texts: pd.Series, form: str) -> pd.Series:
    """Missing where a text is not in this form, with or without a time of day."""
    dates = pd.Series(pd.NaT, texts.index, dtype="datetime64[us]")
    for time in _TIMES[:1] if form == "ISO8601" or "%M" in form else _TIMES:
        if (unread := dates.isna()).any():
            try:
                found = pd.to_datetime(texts[unread], format=form + time, errors="coerce", utc=True)
            except ValueError as error:
                raise InputError(f'"{form}" is not a date format: {error}') from error
            dates[unread] = found.dt.tz_localize(None).dt.as_unit("us")
    return dates
