"""Row weights, and other columns that must hold an amount in every row."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from validation_assets.records.dataset import Array
from validation_assets.records.errors import InputError, listed, unknown_name
from validation_assets.stats.weights import kish_size

_WEIGHT_NAME = re.compile(
    r"(.*[^a-z])?(sample|sampling|survey|case|row|final)?(weights?|wgt|wt)|exposure|fnlwgt"
)


def column_named(name: str, key: str, examples: pd.DataFrame, left_out: Mapping[str, str]) -> pd.Series:
    """The column that the setting `key` names."""
    if name in examples:
        return examples[name]
    if name in left_out:
        raise InputError(f'{key}: "{name}" is left out: {left_out[name]}.')
    raise InputError(f"{key}: {unknown_name(name, 'a column', examples)}")


def amounts(column: pd.Series, role: str) -> Array:
    """Refuses a value that is missing, negative or no number. Messages count the index from 1."""
    numbers = column if column.dtype.kind in "biuf" else pd.to_numeric(column.astype(object), errors="coerce")
    values = np.asarray(numbers.to_numpy(np.float64, na_value=np.nan))
    faults = {"missing or not a finite number": ~np.isfinite(values), "negative": values < 0}
    if problems := [
        f'The {role} "{column.name}" is {fault} in {rows.sum():,} of {len(rows):,} rows '
        f"({listed(column.index[rows] + 1)})."
        for fault, rows in faults.items()
        if rows.any()
    ]:
        raise InputError(*problems)
    return values


def row_weights(column: pd.Series) -> tuple[Array, str]:
    """The weights, and a note that says what they are worth."""
    weights = amounts(column, "weight")
    if not weights.any():
        raise InputError(f'The weight "{column.name}" is 0 in every row.')
    note = f'Weighted by "{column.name}", the {len(weights):,} rows are worth {kish_size(weights):,.0f}.'
    if unused := np.count_nonzero(weights == 0):
        note += f" {unused:,} have the weight 0 and count for nothing."
    return weights, note


def unused_weight_notes(columns: Iterable[str]) -> list[str]:
    """A name is never enough to weight by: `weight` may be a patient's."""
    return [
        f'"{name}" is not used as a weight. If it says how much each row counts, name it with --weight.'
        for name in columns
        if _WEIGHT_NAME.fullmatch(str(name).casefold())
    ]
