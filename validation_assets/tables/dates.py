"""Dates written as text. Their order and century are proved by the values, given, or asked for."""

import datetime
import re
from collections import Counter
from contextlib import suppress

import numpy as np
import pandas as pd

from validation_assets.records.errors import InputError, listed
from validation_assets.records.grouping import derive_group, spelled
from validation_assets.tables.read_options import AS_NUMBERS

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]*"
_LOOKS_LIKE_A_DATE = (
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d[-.]\d\d[-.]\d\d"
    rf"|\d\d?[-/ ]?{_MONTH}[-/ ]?\d\d(?:\d\d)?|{_MONTH}[- ]\d\d?[- ]\d{{4}}|\d{{4}}-{_MONTH}-\d\d?)"
    rf"(?:[ T:]+\d\d?:.*)?|(?:19|20)\d\d(?:-(?:0[1-9]|1[0-2])| {_MONTH})"
)
_ORNAMENTS = {
    r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ": "",
    r"(?<=\d)(st|nd|rd|th)\b| ?(UTC|GMT)$|日": "",
    r"(?i)\bsept\b": "Sep",
    r"[年月]": "-",
    r"(?<=[a-z])\.,? |, +| at | {2,}": " ",
}
_ORDERS = ("%d/%m/%Y", "%m/%d/%Y", "%Y/%m/%d", "%d/%m/%y", "%m/%d/%y", "%y/%m/%d")
_AROUND_A_NAME = ("%d/%b/%Y", "%d/%b/%y", "%y/%b/%d")
_WITH_NAMES = (
    *(order.replace("/", mark) for mark in (" ", "-", "/", "") for order in _AROUND_A_NAME),
    *("%b %d %Y", "%b-%d-%Y", "%Y-%b-%d", "%b %Y", "%b-%Y", "%Y %b"),
)
_DAYS = (
    *(order.replace("/", mark) for mark in "/-." for order in _ORDERS),
    *("%m/%Y", "%m-%Y"),
    *(form.replace("%b", month) for form in _WITH_NAMES for month in ("%b", "%B")),
)
_TIMES = (
    *(" %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p"),
    *(" %H:%M:%S%z", " %H:%M:%S %z", ":%H:%M:%S"),
)
_OPEN_ENDS = re.compile(r"(?<!\d)(9999|2999|3000|4712|0001)\b")
"""Years that databases write for "never" and "always". They lie outside what pandas parses."""
_BIRTH = re.compile(r"(?i:birth|geburt|naissance|nacimiento|(?<![a-z])(born|dob)(?![a-z]))|DOB")


def looks_like_dates(column: pd.Series) -> bool:
    return _mostly(column, _LOOKS_LIKE_A_DATE)


def looks_like_iso(column: pd.Series) -> bool:
    return _mostly(column, r"\d{4}-\d\d(?:-\d\d.*)?")


def as_dates(column: pd.Series, date_format: str | None = None, latest_year: int | None = None) -> pd.Series:
    """datetime64 without a zone; times with an offset are moved to UTC. Raises `InputError`."""
    if column.dtype.kind == "M":
        return pd.to_datetime(column, utc=True).dt.tz_localize(None).dt.as_unit("us")
    codes, distinct = pd.factorize(column)
    texts = pd.Series(np.asarray(distinct), dtype=str)
    readings = _readings(texts, None if date_format == AS_NUMBERS else date_format)
    complete = _different({form: dates for form, dates in readings.items() if dates.notna().all()})
    if not complete:
        best = max(readings.values(), key=lambda dates: int(dates.count()))
        rows = np.flatnonzero(np.isin(codes, np.flatnonzero(best.isna())))
        raise InputError(
            f'Column "{column.name}" holds "{column.iloc[rows[0]]}", which cannot be read as a date like its '
            f"others (rows {listed(rows + 1)}). Write all its dates one way and, if need be, give that way "
            "with --date-format. Name a value that stands for no date with --missing."
        )
    if len(complete) > 1:
        complete = {form: dates for form, dates in complete.items() if not _far_fetched(form, dates)}
    if len(complete) > 1:
        raise order_question(column.name, texts, complete)
    [(form, dates)] = complete.items()
    if form.startswith("%y") and form != date_format:
        # One impossible day, as in 31-02-23, must not turn all the days into years.
        likely = {each: found for each, found in readings.items() if found.notna().mean() >= 0.9}
        if len(_different(likely)) > 1:
            raise order_question(column.name, texts, likely)
    if "%y" in form:
        dates = _in_their_century(column.name, texts, dates, latest_year)
    return pd.Series(dates.array.take(codes, allow_fill=True), column.index, name=column.name)


def _far_fetched(form: str, dates: pd.Series) -> bool:
    """Excel and Oracle write 31-May-24. The rare year-first form is no rival where it needs years to come."""
    return form.startswith("%y") and "%m" not in form and dates.max().year > datetime.date.today().year


def order_question(
    name: object, texts: pd.Series, readings: dict[str, pd.Series], more: str = ""
) -> InputError:
    at = pd.DataFrame(readings).dropna().head(1000).nunique(axis=1).idxmax()
    days = " or ".join(f"{dates[at].day} {dates[at]:%B %Y}" for dates in readings.values())
    options = " or ".join(f"--date-format {form}" for form in readings)
    return InputError(
        f'Column "{name}" holds dates such as "{texts[at]}", which may be {days}. Say which with '
        f"{options}.{more}"
    )


def reading_note(written: pd.Series, dates: pd.Series) -> str:
    """With a day above 12 if there is one, since that shows the order."""
    at = int(np.argmax(dates.notna().to_numpy() * 1 + (dates.dt.day > 12).to_numpy()))
    return f'read dates such as "{spelled(written.iloc[at])}" as {dates.iloc[at]:%Y-%m-%d} in {written.name}.'


def padded(numbers: pd.Series, form: str | None) -> pd.Series:
    """As text of the form's width: as a number, 01022024 has lost its first digit."""
    return derive_group(numbers, None).str.zfill(len(pd.Timestamp(2000, 1, 1).strftime(form or "")))


def parsed(texts: pd.Series, form: str) -> pd.Series:
    """Missing where a text is not in this form, with or without a time of day."""
    dates = pd.Series(pd.NaT, texts.index, dtype="datetime64[us]")
    for time in ("",) if form == "ISO8601" or "%M" in form else ("", *_TIMES):
        unread = texts[dates.isna()]
        if unread.empty or (time and not any(":" in text for text in unread)):
            break
        try:
            found = pd.to_datetime(unread, format=form + time, errors="coerce", utc=True)
        except (ValueError, re.error) as error:
            raise InputError(f'"{form}" is not a date format: {error}') from error
        dates[unread.index] = found.dt.tz_localize(None).dt.as_unit("us")
        for at, text in unread[found.isna()].items():
            if _OPEN_ENDS.search(text):
                with suppress(ValueError):
                    dates[at] = _far_date(text, form + time)
    return dates


def _far_date(text: str, form: str) -> np.datetime64:
    moment = (
        datetime.datetime.fromisoformat(text) if form == "ISO8601" else datetime.datetime.strptime(text, form)
    )
    return np.datetime64(moment.replace(tzinfo=None), "us")


def _mostly(column: pd.Series, pattern: str) -> bool:
    head = column.head(1000)
    sample = Counter(map(str, (head if head.count() >= 200 else column).dropna().head(200)))
    fitting = sum(count for text, count in sample.items() if re.fullmatch(pattern, _plain(text)))
    return bool(fitting >= 0.9 * sample.total() > 0)


def _plain(text: str) -> str:
    """Without weekdays, ordinals, commas and the name of UTC."""
    for ornament, replacement in _ORNAMENTS.items():
        text = re.sub(ornament, replacement, text)
    return text


def _shape(text: str) -> str:
    """Of a date or of its form, with 9 for each number and a for each word."""
    words = re.sub(r"%[bB]|(?<!%)[A-Za-z]+", "a", text)
    return re.sub(r"%[dmyY]|\d+", "9", words)


def _readings(texts: pd.Series, given: str | None) -> dict[str, pd.Series]:
    """Under the given form if it fits, else ISO 8601 if it does, else each form that may."""
    tried = {}
    for form in filter(None, (given, "ISO8601")):
        dates = parsed(texts, form)
        unread = texts[dates.isna()]
        if any(text != _plain(text) for text in unread.head(100)):
            dates[unread.index] = parsed(unread.map(_plain), form)
        if dates.notna().all():
            return {form: dates}
        tried[form] = dates
    if given and tried[given].notna().any():
        return tried
    plain = texts.map(_plain)
    shapes = set(map(_shape, plain.head(5)))
    forms = [form for form in _DAYS if any(shape.startswith(_shape(form)) for shape in shapes)]
    return tried | {form: parsed(plain, form) for form in forms if parsed(plain.head(5), form).notna().any()}


def _different(readings: dict[str, pd.Series]) -> dict[str, pd.Series]:
    kept: dict[str, pd.Series] = {}
    for form, dates in readings.items():
        if not any(dates.equals(other) for other in kept.values()):
            kept[form] = dates
    return kept


def _in_their_century(name: object, texts: pd.Series, dates: pd.Series, latest_year: int | None) -> pd.Series:
    """Two digits are parsed as 1969 to 2068. That stands only for past dates of one century, births aside.

    Such dates have the same order in any century. With 98 beside 05, the order depends on it.
    """
    if latest_year is None:
        this_year, year = datetime.date.today().year, dates.max().year
        is_birth = _BIRTH.search(str(name))
        if year > this_year or dates.min().year // 100 != year // 100 or (year >= 2000 and is_birth):
            earlier, later = (this_year, year) if year > this_year else (year // 100 * 100 - 1, this_year)
            raise InputError(
                f'Column "{name}" holds "{texts[dates.idxmax()]}", which may be in {year - 100} or {year}. '
                f"Say which with --latest-year {earlier} or --latest-year {later}."
            )
        return dates
    centuries = (latest_year - dates.dt.year) // 100
    for shift in set(centuries) - {0}:
        dates = dates.mask(centuries == shift, dates + pd.DateOffset(years=100 * int(shift)))
    return dates
