"""A column of text, to the numbers, truth values or text that it holds."""

import re
import unicodedata

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from validation_assets.records.errors import InputError, listed
from validation_assets.tables.read_options import ReadOptions

_TEXT_GAPS = ("", "?", "n/a", "#n/a", "nan", "null", "<na>", "\\n")
GAPS = (
    *_TEXT_GAPS,
    *("na", "n.a.", "none", "nil", "nat", "missing", "-", "--", "–", "—", "."),
    *("#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
)
"""Among numbers these are gaps, in any case. Among words, "None" or "-" may be a value."""

FEW_LEVELS = 20
"""A column with no more distinct values than this makes a fair category, whatever they look like."""

_PLAIN = r"^[-+]?((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|(?i:inf|infinity))$"
_SPACES = " \xa0\u202f"
_UNITS = rf"[$€£¥₹%]|[{_SPACES}](USD|EUR|GBP|CHF)$|^(USD|EUR|GBP|CHF)[{_SPACES}]"
_QUANTITY = r"^[-+<>~≤≥$€£¥₹]* ?\d[\d,]*(\.\d+)?( ?[%$€£¥₹]| [\pL°/²³]{1,6}|\.\d+[\pL°/]{1,3})?$"
_SPELLINGS = ((",", None), (".", ","), (",", "."), (".", " "), (",", " "), (".", "'"))


def as_text(cells: pa.ChunkedArray, options: ReadOptions, *, trim: bool = True) -> pd.Series:
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        # Text that looks the same must be one category, however its accents and spaces are stored.
        texts = [
            text and unicodedata.normalize("NFC", text).replace("\xa0", " ") for text in cells.to_pylist()
        ]
        cells = pa.chunked_array([texts], pa.string())
    trimmed = _without(pc.utf8_trim_whitespace(cells), options.missing)
    present = pc.is_valid(_without(trimmed, _TEXT_GAPS))
    # "NA" is how R writes a gap, but beside "EU" or "US" it is a place.
    if not pc.any(pc.match_substring_regex(_without(trimmed, ("na",)), "^[A-Z]{2}$")).as_py():
        present = pc.and_kleene(present, pc.not_equal(trimmed, "NA"))
    return pc.if_else(present, trimmed if trim else cells, None).to_pandas()


def as_values(name: str, cells: pa.ChunkedArray, options: ReadOptions) -> pd.Series | None:
    """Numbers or truth values where all cells are, else None. Refuses text that is nearly all numbers."""
    marks = options.decimal_mark, options.thousands
    if marks == (".", None) and not options.missing:
        # Most columns are plain numbers and blanks, and need none of the work below.
        filled = pc.if_else(blank, None, cells) if pc.any(blank := pc.equal(cells, "")).as_py() else cells
        if (numbers := _cast(filled)) is not None:
            return _unambiguous(name, filled, numbers, options)
    filled = _without(pc.utf8_trim_whitespace(cells), (*GAPS, *options.missing))
    distinct = pc.unique(filled).drop_null()
    if 0 < len(distinct) <= 6 and set(pc.utf8_lower(distinct).to_pylist()) <= {"true", "false"}:
        truths = pc.equal(pc.utf8_lower(filled), "true").to_pandas()
        return truths.astype("boolean" if filled.null_count else bool)
    if not len(distinct):
        return pd.Series(np.full(len(cells), np.nan))
    if not pc.any(pc.match_substring_regex(distinct, r"^[^\pL]*\d|\d[^\pL]*$")).as_py():
        return None
    bare, scale = _without_unit(filled, distinct)
    plain = _respelled(bare, *marks)
    if plain.null_count == filled.null_count and (numbers := _cast(plain)) is not None:
        numbers = _without_coded_gaps(_unambiguous(name, bare, numbers, options), options)
        return numbers if scale == 1 else numbers / scale
    _refuse_near_numbers(name, filled, bare, plain)
    return None


def _without(cells: pa.ChunkedArray, gaps: tuple[str, ...]) -> pa.ChunkedArray:
    if not gaps:
        return cells
    return pc.if_else(pc.is_in(pc.utf8_lower(cells), pa.array([gap.lower() for gap in gaps])), None, cells)


def _cast(cells: pa.ChunkedArray) -> pd.Series | None:
    try:
        pc.cast(cells[:100], pa.float64())  # A failing cast is slow, so fail on a few cells.
        numbers = pc.cast(cells, pa.float64()).to_pandas()
    except pa.ArrowInvalid:
        return None
    if (numbers == np.floor(numbers)).all() and pc.all(
        pc.match_substring_regex(cells, r"^-?\d{1,18}$")
    ).as_py():
        return pc.cast(cells, pa.int64()).to_pandas()
    return numbers


def _without_coded_gaps(numbers: pd.Series, options: ReadOptions) -> pd.Series:
    """A gap declared as -999 may be written -999.0."""
    codes = [float(text) for text in options.missing if re.match(_PLAIN, text)]
    return numbers.mask(numbers.isin(codes)) if codes else numbers


def _without_unit(cells: pa.ChunkedArray, distinct: pa.Array) -> tuple[pa.ChunkedArray, int]:
    """Without the one currency or percent sign that they share, and what to divide them by."""
    units = pc.extract_regex(distinct, f"(?P<unit>{_UNITS.replace('(', '(?:')})").drop_null().field("unit")
    shared = pc.unique(units).to_pylist()
    if len(shared) != 1 or (shared == ["%"] and len(units) < len(distinct)):
        return cells, 1
    return pc.utf8_trim(pc.replace_substring(cells, shared[0], ""), _SPACES), 100 if shared == ["%"] else 1


def _respelled(cells: pa.ChunkedArray, decimal: str, thousands: str | None) -> pa.ChunkedArray:
    """Each cell as a plain number, or null where it is not a number with these marks."""
    cells = pc.replace_substring(cells, "−", "-")
    if pc.any(pc.or_(pc.starts_with(cells, "("), pc.ends_with(cells, "-"))).as_py():
        cells = pc.replace_substring_regex(cells, r"^\(([\d.,]+)\)$|^([\d.,]+)-$", r"-\1\2")
    if thousands:
        mark = (
            f"[{_SPACES}]" if thousands in _SPACES else "['’]" if thousands == "'" else re.escape(thousands)
        )
        grouped = rf"^[-+]?[1-9]\d{{0,2}}({mark}\d{{2,3}})*{mark}\d{{3}}({re.escape(decimal)}\d*)?$"
        ungrouped = pc.replace_substring_regex(cells, mark, "")
        cells = pc.if_else(pc.match_substring_regex(cells, grouped), ungrouped, cells)
    if decimal != ".":
        cells = pc.if_else(pc.match_substring(cells, "."), None, pc.replace_substring(cells, decimal, "."))
    return pc.if_else(pc.match_substring_regex(cells, _PLAIN), cells, None)


def _unambiguous(name: str, cells: pa.ChunkedArray, numbers: pd.Series, options: ReadOptions) -> pd.Series:
    """Refuses 980 beside 1.250, where every point has three digits after it and may mark thousands."""
    if options.decimal or options.thousands or numbers.dtype.kind != "f":
        return numbers
    for part in (cells[:100], cells):
        if not pc.all(pc.match_substring_regex(part, r"^-?(0|[1-9]\d{0,2}(\.\d{3})?)$")).as_py():
            return numbers
    pointed = pc.match_substring(cells, ".")
    with_point, without = pc.filter(cells, pointed), pc.filter(cells, pc.invert(pointed))
    if len(with_point) and pc.any(pc.match_substring_regex(without, r"\d{3}")).as_py():
        raise InputError(
            f'column "{name}" holds {with_point[0]}, where the point may mark decimals or thousands. '
            'Say which with --decimal "." or --thousands ".".'
        )
    return numbers


def _refuse_near_numbers(
    name: str, filled: pa.ChunkedArray, bare: pa.ChunkedArray, plain: pa.ChunkedArray
) -> None:
    odd = pc.and_(pc.is_valid(filled), pc.is_null(plain))
    rows = np.flatnonzero(odd.to_numpy())
    distinct = pa.chunked_array([pc.unique(bare).drop_null()])
    readings = [
        " ".join(filter(None, (f'--decimal "{decimal}"', thousands and f'--thousands "{thousands}"')))
        for decimal, thousands in _SPELLINGS
        if _respelled(distinct[:2000], decimal, thousands).null_count <= len(distinct[:2000]) // 20
        and _respelled(distinct, decimal, thousands).null_count < len(pc.unique(pc.filter(bare, odd)))
    ]
    if readings:
        raise InputError(
            f'column "{name}" holds numbers written like "{filled[rows[0]]}" (row {rows[0] + 1}). '
            f"Read them with {' or '.join(readings[:2])}, or list the column under --categorical."
        )
    words = pc.unique(pc.filter(filled, odd)).to_pylist()
    levels, count = len(pc.unique(plain).drop_null()), len(filled) - filled.null_count
    quoted = listed(f'"{word[:30]}"' for word in words)
    quantities = pc.mean(pc.match_substring_regex(pc.unique(pc.filter(filled, odd)), _QUANTITY)).as_py() or 0
    if len(distinct) > FEW_LEVELS and quantities >= 0.9 and len(words) > FEW_LEVELS / 2:
        raise InputError(
            f'column "{name}" holds numbers with units or signs, such as "{words[0]}" (row {rows[0] + 1}). '
            "Write them as plain numbers in one unit, or list the column under --categorical or --drop."
        )
    is_quantity = levels > min(FEW_LEVELS, max(count / 2, 5))
    if is_quantity and (len(rows) <= count / 10 or len(words) <= max(levels / 10, 1)):
        raise InputError(
            f'column "{name}" holds numbers, but also {quoted} (rows {listed(rows + 1)}). If these are gaps, '
            "name them with --missing. Otherwise correct them, or list the column under --categorical "
            "or --drop."
        )
