"""A column of text, to the numbers, truth values or text that it holds."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from validation_assets.records.errors import InputError, listed
from validation_assets.tables import dates, numerals
from validation_assets.tables.numerals import FEW_LEVELS, Marks, all_match, any_match
from validation_assets.tables.read_options import ReadOptions

_TEXT_GAPS = ("", "?", "n/a", "#n/a", "nan", "null", "<na>", "\\n")
GAPS = (
    *_TEXT_GAPS,
    *("na", "n.a.", "none", "nil", "nat", "missing", "-", "--", "–", "—", "."),
    *("#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
)
"""Among numbers these are gaps, in any case. Among words, "None" or "-" may be a value."""

_QUANTITY = (
    rf"^[-+<>~≤≥]*({numerals.CURRENCY_SIGN})? ?-?\d[\d,]*(\.\d+)?"
    r"( ?[%\p{Sc}]| [\pL°/²³]{1,6}|\.\d+[\pL°/]{1,3})?$"
)
_POINT_MAY_GROUP = r"^-?(0|[1-9]\d{0,2}(\.\d{3})?)$"


@dataclass(frozen=True)
class ValueColumn:
    """A column of numbers or truth values, under each pair of marks that reads all of it."""

    name: str
    cells: pa.ChunkedArray
    readings: dict[Marks, pd.Series]
    unit: str = ""

    def proven_mark(self) -> str | None:
        """The decimal mark of its file, if this column shows it."""
        first, *others = self.readings
        shows = first.thousands in (".", ",") or any_match(self.cells, rf"\d{re.escape(first.decimal)}\d")
        return first.decimal if shows and not others else None

    def marks_in(self, proven: Collection[str], *, doubt_points: bool = False) -> Marks:
        """Its marks, given the decimal marks that the columns of its file prove. Raises `InputError`."""
        first, *others = self.readings
        if not others:
            if first.decimal == "," and "." in proven and self.readings[first].nunique() <= FEW_LEVELS:
                raise InputError(
                    f'column "{self.name}" holds "{self.example(",")}", which may be a number or a list, '
                    "since other columns have decimal points. Write it with a point, or list it under "
                    "--categorical."
                )
            return first
        if first.thousands or set(proven) == {","}:
            if len(proven) == 1:
                return next(marks for marks in self.readings if marks.decimal in proven)
        # 1.250 is a fraction, unless it stands beside 980 or nothing shows that it was written as one.
        elif not (any_match(self.cells, r"^\D*\d{3}\D*$") or "," in proven) and (
            proven or not (doubt_points or self.unit or any_match(self.cells, r"^-?[1-9]\d?$"))
        ):
            return first
        mark = first.thousands or "."
        raise InputError(
            f'column "{self.name}" holds {self.example(mark)}, where "{mark}" may mark decimals or '
            f'thousands. Say which with --decimal "{mark}" or --thousands "{mark}".'
        )

    def example(self, mark: str) -> str:
        return str(self.cells[self.first_with(mark)])

    def first_with(self, mark: str) -> int:
        return int(max(pc.index(pc.match_substring(self.cells, mark), True).as_py(), 0))


def as_text(cells: pa.ChunkedArray, options: ReadOptions, *, trim: bool = True) -> pd.Series:
    coded = pc.dictionary_encode(cells.combine_chunks(), null_encoding="encode")
    texts = coded.dictionary
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        # Text that looks the same must be one category, however its accents and spaces are stored.
        same = [
            text and unicodedata.normalize("NFC", text).replace("\xa0", " ") for text in texts.to_pylist()
        ]
        texts = pa.array(same, pa.string())
    trimmed = _without(pc.utf8_trim_whitespace(texts), options.missing)
    present = pc.is_valid(_without(trimmed, _TEXT_GAPS))
    # "NA" is how R writes a gap, but beside "EU" or "US" it is a place.
    if not any_match(_without(trimmed, ("na",)), "^[A-Z]{2}$"):
        present = pc.and_kleene(present, pc.not_equal(trimmed, "NA"))
    levels = pc.if_else(present, trimmed if trim else texts, None).to_numpy(zero_copy_only=False)
    return pd.Series(levels[coded.indices.to_numpy()], dtype=object)


def as_values(name: str, cells: pa.ChunkedArray, options: ReadOptions) -> pd.Series | None:
    """The values of a column that stands alone, or None if it is text."""
    column = value_column(name, cells, options)
    return column.readings[column.marks_in(())] if column else None


def value_column(name: str, cells: pa.ChunkedArray, options: ReadOptions) -> ValueColumn | None:
    """None for text. Refuses text that is nearly all numbers."""
    if options.decimal_mark == "." and not options.missing:
        # Most columns are plain numbers and blanks, and need none of the work below.
        filled = pc.if_else(blank, None, cells) if pc.any(blank := pc.equal(cells, "")).as_py() else cells
        numbers = numerals.cast(filled)
        if numbers is not None and (numbers.dtype.kind == "i" or not all_match(filled, _POINT_MAY_GROUP)):
            return ValueColumn(name, filled, {Marks(): numbers})
    gaps = (*GAPS, *options.missing)
    distinct = pc.unique(_without(pc.utf8_trim_whitespace(pc.unique(cells)), gaps)).drop_null()
    if not len(distinct):
        return ValueColumn(name, cells, {Marks(): pd.Series(np.full(len(cells), np.nan))})
    is_truth = all_match(distinct, "(?i)^(true|false)$")
    if not (is_truth or any_match(distinct, r"\d")):  # The next pattern takes milliseconds to compile.
        return None
    if not (is_truth or any_match(distinct, rf"^([^\pL]*|{numerals.CURRENCY_SIGN} ?|\pL+\.? )\d|\d[^\pL]*$")):
        return None
    if not is_truth and _are_words(name, distinct, options):
        return None
    filled = _without(pc.utf8_trim_whitespace(cells), gaps)
    if is_truth:
        truths = pc.equal(pc.utf8_lower(filled), "true").to_pandas()
        return ValueColumn(name, filled, {Marks(): truths.astype("boolean" if filled.null_count else bool)})
    bare, unit = numerals.bare(filled, distinct)
    readings: dict[Marks, pd.Series] = {}
    for marks in numerals.possible_marks(options):
        if all(marks.decimal != taken.decimal for taken in readings) and _reads_all(marks, bare[:100]):
            plain = marks.plain(bare)
            if plain.null_count == bare.null_count and (numbers := numerals.cast(plain)) is not None:
                numbers = _without_coded_gaps(numbers, options)
                numbers = numbers / 100 if unit == "%" else numbers
                if not any(numbers.equals(other) for other in readings.values()):
                    readings[marks] = numbers
    if not readings:
        _refuse_near_numbers(name, filled, bare, options)
    return ValueColumn(name, filled, readings, unit) if readings else None


def _are_words(name: str, distinct: pa.Array, options: ReadOptions) -> bool:
    """Few values, such as "region 7", of which none is or resembles a number. The rows then add nothing."""
    if len(distinct) > 1000:
        return False
    texts = pa.chunked_array([distinct])
    bare, _ = numerals.bare(texts, distinct)
    if any(marks.plain(bare).null_count < len(bare) for marks in numerals.possible_marks(options)):
        return False
    try:
        _refuse_near_numbers(name, texts, bare, options)
    except InputError:  # It is raised again, with the rows' numbers.
        return False
    return True


def _reads_all(marks: Marks, cells: pa.ChunkedArray) -> bool:
    return bool(marks.plain(cells).null_count == cells.null_count)


def _without(cells: pa.ChunkedArray, gaps: tuple[str, ...]) -> pa.ChunkedArray:
    if not gaps:
        return cells
    return pc.if_else(pc.is_in(pc.utf8_lower(cells), pa.array([gap.lower() for gap in gaps])), None, cells)


def _without_coded_gaps(numbers: pd.Series, options: ReadOptions) -> pd.Series:
    """A gap declared as -999 may be written -999.0."""
    codes = [float(text) for text in options.missing if re.match(numerals.PLAIN, text)]
    return numbers.mask(numbers.isin(codes)) if codes else numbers


def _refuse_near_numbers(
    name: str, filled: pa.ChunkedArray, bare: pa.ChunkedArray, options: ReadOptions
) -> None:
    sample = pc.unique(bare).drop_null()
    sample = sample.take(np.arange(0, len(sample), len(sample) // 2000 + 1))
    best = min(numerals.possible_marks(options), key=lambda marks: marks.plain(sample).null_count)
    plain = best.plain(bare)
    odd = pc.and_(pc.is_valid(filled), pc.is_null(plain))
    if not len(rows := np.flatnonzero(odd.to_numpy())):
        return
    strays = pc.unique(pc.filter(bare, odd))[:2000]
    other = min(numerals.possible_marks(ReadOptions()), key=lambda marks: marks.plain(strays).null_count)
    if other.plain(strays).null_count <= len(strays) // 20:
        raise InputError(
            f'column "{name}" holds "{filled[rows[0]]}" (row {rows[0] + 1}), which needs {other}, but is '
            f"read with {best}. Write its numbers one way, or list the column under --categorical."
        )
    words = pc.unique(pc.filter(filled, odd))
    if dates.looks_like_dates(words.to_pandas()) and plain.null_count == len(plain):
        return
    levels, count = len(pc.unique(plain).drop_null()), len(filled) - filled.null_count
    quantities = pc.mean(pc.match_substring_regex(words, _QUANTITY)).as_py() or 0
    if levels + len(words) > FEW_LEVELS and quantities >= 0.9 and len(words) > FEW_LEVELS / 2:
        raise InputError(
            f'column "{name}" holds numbers with units or signs, such as "{words[0]}" (row {rows[0] + 1}). '
            "Write them as plain numbers in one unit, or list the column under --categorical or --drop."
        )
    is_quantity = levels > min(FEW_LEVELS, max(count / 2, 5))
    if is_quantity and (len(rows) <= count / 10 or len(words) <= max(levels / 10, 1)):
        quoted = listed(f'"{word[:30]}"' for word in words.to_pylist())
        raise InputError(
            f'column "{name}" holds numbers, but also {quoted} (rows {listed(rows + 1)}). If these are gaps, '
            "name them with --missing. Otherwise correct them, or list the column under --categorical "
            "or --drop."
        )
