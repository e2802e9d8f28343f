"""A log's cells in the reference's types. What does not fit is marked, never refused: it is the finding."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from validation_assets.records.dataset import Array
from validation_assets.records.errors import InputError
from validation_assets.records.grouping import spelled
from validation_assets.tables.cells import as_text, as_values
from validation_assets.tables.dates import as_dates
from validation_assets.tables.read import ReadOptions

UNREADABLE = np.inf
NO_KEY = np.iinfo(np.int64).min
_WHOLE_NUMBER = r"^(0|-?[1-9]\d{0,18})$"
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d\d?$)")
_TRUTHS = {"true": "1", "false": "0"}


def _distinct(column: pd.Series, options: ReadOptions) -> tuple[Array, pd.Series]:
    """Each row's position among the different values, and those as text, the last being a gap."""
    try:
        codes, values = pd.factorize(column)
    except TypeError:  # lists or mappings
        codes, values = pd.factorize(column.map(str, na_action="ignore"))
    values = np.asarray(values, dtype=object)
    texts = values if pd.api.types.infer_dtype(values) == "string" else [spelled(each) for each in values]
    return codes, as_text(pa.chunked_array([pa.array(texts, pa.string()), pa.nulls(1, pa.string())]), options)


def as_levels(column: pd.Series, options: ReadOptions) -> pd.Categorical:
    codes, texts = _distinct(column, options)
    merged, levels = pd.factorize(texts)
    return pd.Categorical.from_codes(merged[codes], pd.Index(levels, dtype=object))


def as_numbers(column: pd.Series, options: ReadOptions) -> Array:
    """NaN for a gap, and `UNREADABLE` for anything else that is no finite number."""
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    if column.dtype.kind in "biuf" and not options.missing:
        values = column.to_numpy(np.float64, na_value=np.nan)
        return np.asarray(np.where(np.isinf(values), UNREADABLE, values))
    codes, texts = _distinct(column, options)
    # Numbers that came typed were spelled by us, with a point.
    ours = column.dtype.kind in "biuf" or pd.api.types.infer_dtype(column) != "string"
    marks = ReadOptions() if ours else options
    numbers = None
    with suppress(InputError):
        numbers = as_values(str(column.name), pa.chunked_array([pa.array(texts, pa.string())]), marks)
    if numbers is None:
        plain = texts.str.replace(marks.thousands or "\0", "").str.replace(marks.decimal_mark, ".")
        words = plain.str.casefold()
        numbers = pd.to_numeric(words.map(_TRUTHS).where(words.isin(_TRUTHS), plain), errors="coerce")
        numbers = numbers.mask(numbers.isna() & texts.notna(), UNREADABLE)
    values = numbers.to_numpy(np.float64, na_value=np.nan)
    return np.asarray(np.where(np.isinf(values), UNREADABLE, values)[codes])


def as_moments(column: pd.Series, options: ReadOptions) -> Array:
    """Dates as datetime64. Raises `InputError`."""
    if column.dtype.kind == "M":
        return np.asarray(as_dates(column))
    codes, texts = _distinct(column, options)
    if not texts.count():
        return np.full(len(column), "NaT", "datetime64[us]")
    return np.asarray(as_dates(texts.rename(column.name), options.date_format, options.latest_year))[codes]


def as_keys(column: pd.Series, options: ReadOptions) -> Array:
    """A number for each id, the same for 7, 7.0 and "7". `NO_KEY` for a gap."""
    if column.dtype.kind == "i":
        return np.asarray(column.to_numpy(np.int64, na_value=NO_KEY))
    codes, texts = _distinct(column, options)
    written = pa.array(texts, pa.string())
    is_whole = np.array(pc.match_substring_regex(written, _WHOLE_NUMBER).fill_null(False))
    # Of the numbers with 19 digits, only some fit 64 bits.
    longest = np.flatnonzero(is_whole & np.asarray(pc.greater(pc.utf8_length(written), 18).fill_null(False)))
    is_whole[longest] = [abs(int(text)) < 2**63 for text in texts.take(longest)]
    keys = np.empty(len(texts), np.int64)
    keys[is_whole] = written.filter(is_whole).cast(pa.int64())
    keys[~is_whole] = pd.util.hash_array(texts[~is_whole].fillna("").to_numpy(), categorize=False).view(
        np.int64
    )
    keys[texts.isna().to_numpy()] = NO_KEY
    return np.asarray(keys[codes])


def as_class_positions(column: pd.Series, classes: tuple[str, ...], options: ReadOptions) -> Array:
    """NaN for a gap, and `UNREADABLE` for a label that the reference lacks."""

    def plain(label: str) -> str:
        label = _TRUTHS.get(label.strip().casefold(), label.strip())
        with suppress(ValueError):
            return spelled(float(_DECIMAL_COMMA.sub(".", label)))
        return label.casefold()

    codes, texts = _distinct(column, options)
    loosely = {plain(label): at for at, label in enumerate(classes)}
    exactly = {label.strip(): at for at, label in enumerate(classes)}
    positions = [
        np.nan if text is None else exactly.get(text, loosely.get(plain(text), UNREADABLE)) for text in texts
    ]
    return np.asarray(np.array(positions, dtype=np.float64)[codes])
