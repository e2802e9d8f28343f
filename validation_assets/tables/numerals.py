"""The ways that people write a number: decimal and thousands marks, signs, currencies and units."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from validation_assets.tables.read_options import ReadOptions

FEW_LEVELS = 20
"""A column with no more distinct values than this makes a fair category, whatever they look like."""

PLAIN = r"^[-+]?((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|(?i:inf|infinity))$"
CURRENCY_SIGN = r"[A-Z]{0,3}\p{Sc}"
_SPACES = " \xa0\u202f\u2009"
_CODES = (
    "USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|NZD|BRL|MXN|SEK|NOK|DKK|PLN|CZK|HUF|ZAR|KRW|SGD|HKD|AED|RUB|TRY"
    r"|kr\.?|zł|Kč|Ft|Rs\.?|Rp|Fr\."
)
_CURRENCY = rf"{CURRENCY_SIGN}|[円元%]|[{_SPACES}](?:{_CODES})$|^(?:{_CODES})[{_SPACES}]"
_UNIT = rf"[{_SPACES}][\pL°/²³]{{1,6}}$|°[CF]$"
_THOUSANDS = {".": (",", " ", "'"), ",": (".", " ", "'")}
_NARROW = str.maketrans("０１２３４５６７８９．，－＋", "0123456789.,-+")


@dataclass(frozen=True)
class Marks:
    decimal: str = "."
    thousands: str | None = None

    def __str__(self) -> str:
        """As options."""
        return f'--decimal "{self.decimal}"' + (f' --thousands "{self.thousands}"' if self.thousands else "")

    def plain(self, cells: pa.ChunkedArray) -> pa.ChunkedArray:
        """Each cell as a plain number, or null where it is not a number with these marks."""
        if self.thousands:
            mark = {" ": f"[{_SPACES}]", "'": "['’]"}.get(self.thousands, re.escape(self.thousands))
            group = "{2,3}" if self.thousands == "," else "{3}"  # India writes 12,34,567
            whole = rf"[-+]?[1-9]\d{{0,2}}({mark}\d{group})*{mark}\d{{3}}"
            grouped = pc.match_substring_regex(cells, rf"^{whole}({re.escape(self.decimal)}\d*)?$")
            cells = pc.if_else(grouped, pc.replace_substring_regex(cells, mark, ""), cells)
        if self.decimal != ".":
            pointed = pc.match_substring(cells, ".")
            cells = pc.if_else(pointed, None, pc.replace_substring(cells, self.decimal, "."))
        return pc.if_else(pc.match_substring_regex(cells, PLAIN), cells, None)


def possible_marks(options: ReadOptions) -> Iterator[Marks]:
    """All that the options leave open, the simplest first."""
    for decimal in (options.decimal_mark,) if options.decimal or options.thousands else ".,":
        given = " " if options.thousands and options.thousands in _SPACES else options.thousands
        for thousands in (None, *((given,) if given else _THOUSANDS.get(decimal, ()))):
            yield Marks(decimal, thousands)


def cast(cells: pa.ChunkedArray) -> pd.Series | None:
    """Plain numbers as integers or floats. None if a cell is anything else."""
    try:
        pc.cast(cells[:100], pa.float64())  # A failing cast is slow, so fail on a few cells.
        numbers = pc.cast(cells, pa.float64()).to_pandas()
    except pa.ArrowInvalid:
        return None
    if (numbers == np.floor(numbers)).all() and all_match(cells, r"^-?\d{1,18}$"):
        return pc.cast(cells, pa.int64()).to_pandas()
    return numbers


def all_match(cells: pa.ChunkedArray, pattern: str) -> bool:
    """Gaps aside. The first cells usually settle it."""
    return all(
        pc.all(pc.match_substring_regex(part, pattern), min_count=0).as_py() for part in (cells[:100], cells)
    )


def any_match(cells: pa.ChunkedArray, pattern: str) -> bool:
    return any(pc.any(pc.match_substring_regex(part, pattern)).as_py() for part in (cells[:100], cells))


def bare(cells: pa.ChunkedArray, distinct: pa.Array) -> tuple[pa.ChunkedArray, str]:
    """With ASCII digits and a leading minus, and without the one unit that they share. Also that unit."""
    if unit := _shared_unit(distinct):
        cells = pc.replace_substring_regex(cells, rf"[{_SPACES}]*\Q{unit}\E[{_SPACES}]*", "")
    if any_match(distinct, "[０-９]"):
        cells = pa.chunked_array([[text and text.translate(_NARROW) for text in cells.to_pylist()]], "string")
    if any_match(distinct, r"[−(]|-($|[^\d])"):
        cells = pc.replace_substring(cells, "−", "-")
        digits = rf"([\d.,'’{_SPACES}]+)"
        cells = pc.replace_substring_regex(cells, rf"^\({digits}\)$|^{digits}-$", r"-\1\2")
    return cells, unit


def _shared_unit(distinct: pa.Array) -> str:
    # A few values such as "36 months" make a category.
    for pattern in (_CURRENCY, _UNIT)[: 1 + (len(distinct) > FEW_LEVELS)]:
        found = pc.extract_regex(distinct, f"(?P<unit>{pattern})").drop_null().field("unit")
        units = {unit.strip() for unit in pc.unique(found).to_pylist()}
        # An amount of money may lack its sign, but 5 beside 5% or 5 kg may be another quantity.
        if len(units) == 1 and (len(found) == len(distinct) or (pattern == _CURRENCY and "%" not in units)):
            return str(units.pop())
    return ""
