"""Which columns can be features, and as what."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from validation_assets.records.dataset import ColumnKind
from validation_assets.records.grouping import derive_group
from validation_assets.tables.dates import as_dates, looks_like_dates
from validation_assets.tables.identifiers import named_like_an_id

_FEWEST_IDENTIFIERS = 10
_FEWEST_ROW_NUMBERS = 20


def as_category(column: pd.Series) -> pd.Series:
    return derive_group(column, None).astype("category")


def as_feature(column: pd.Series, date_format: str | None) -> tuple[ColumnKind, pd.Series]:
    """The column in the type that `Schema.features` promises for its kind."""
    if column.dtype.kind == "m":
        return "number", column.dt.total_seconds()
    if column.dtype.kind in "biuf":
        return "number", pd.Series(column.to_numpy(np.float64, na_value=np.nan), column.index)
    if column.dtype.kind == "M" or (column.dtype == object and looks_like_dates(column)):
        return "date", as_dates(column, date_format)
    return "category", as_category(column)


def reason_to_leave_out(name: str, kind: ColumnKind, column: pd.Series) -> str | None:
    """Why a model could only memorise this column. It never looks at the target."""
    if kind == "category":
        return _text_reason(column)
    return _number_reason(name, column.to_numpy()) if kind == "number" else None


def is_mostly_numbers(column: pd.Series) -> bool:
    """Whether four in five values of a category are numbers."""
    counts = column.value_counts()
    numbers = [bool(re.fullmatch(r"[-+]?\d+(\.\d*)?", level)) for level in counts.index]
    return bool(counts[numbers].sum() >= 0.8 * counts.sum() > 0)


def near_spelling_notes(name: str, levels: pd.Index) -> list[str]:
    """Levels that differ only in case, width or a final full stop stay apart, since codes may differ so."""
    if levels.inferred_type != "string":
        return []
    keys = pc.utf8_rtrim(pc.utf8_lower(pc.utf8_normalize(pa.array(levels, pa.string()), "NFKC")), ". ")
    if len(pc.unique(keys)) == len(levels):
        return []
    plain = keys.to_pandas()
    one, other = levels[plain == plain[plain.duplicated()].iloc[0]][:2]
    return [f'Kept "{one}" and "{other}" apart in "{name}". If they are one value, use one spelling.']


def _text_reason(column: pd.Series) -> str | None:
    levels = column.cat.categories
    words = np.mean([len(level.split()) for level in levels[:: len(levels) // 500 + 1]] or [0])
    if words >= 7 and len(levels) > max(_FEWEST_IDENTIFIERS, column.count() / 10):
        return f"free text ({len(levels):,} different values)"
    if len(levels) >= _FEWEST_IDENTIFIERS and len(levels) > len(column) / 2:
        return f"identifier ({len(levels):,} different values in {len(column):,} rows)"
    return None


def _number_reason(name: str, values: np.ndarray) -> str | None:
    count = len(values)
    if count < _FEWEST_IDENTIFIERS or not (np.isfinite(values) & (values == np.floor(values))).all():
        return None
    levels = len(pd.unique(values))
    if levels == count >= _FEWEST_ROW_NUMBERS:
        span = np.ptp(values) + 1
        # Filtering a numbered table leaves holes, and shuffling it loses the order; doing both hides it.
        if span == count or (span <= 2 * count and (np.diff(values) > 0).all()):
            return "row number"
    if named_like_an_id(name) and levels > count / 2:
        return f"identifier ({levels:,} different values in {count:,} rows)"
    return None
