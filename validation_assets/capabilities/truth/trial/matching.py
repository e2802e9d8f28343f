"""Matches the rows and labels that a prepare function returned with those that it should have."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from validation_assets.capabilities.truth.prepare_task import PrepareTask
from validation_assets.data.labels import labels_of, unlabelled
from validation_assets.records.dataset import Array
from validation_assets.records.errors import InputError, listed
from validation_assets.records.grouping import derive_group
from validation_assets.tables.frames import storable

_SAMPLE = 200


@dataclass(frozen=True)
class Matched:
    table: pd.DataFrame
    """Features and target in the entity table's order, without key columns or rows of no known entity."""
    positions: Array
    """Each row's position in the entity table."""
    unknown: list[str]
    """The keys of the rows left out."""


def match(returned: object, keys: pd.DataFrame, task: PrepareTask, labels: pd.Series | None) -> Matched:
    """`keys` holds the entity table's key columns. Raises `InputError` with the table's faults."""
    if not isinstance(returned, pd.DataFrame):
        raise InputError(f"It returned a {type(returned).__name__}, not a pandas DataFrame.")
    table = storable(returned)
    if task.target not in table:
        raise InputError(f'The target "{task.target}" is not among its columns ({listed(table.columns)}).')
    if (gaps := unlabelled(table[task.target])).any():
        raise InputError(f'The target "{task.target}" is missing in {gaps.sum():,} of {len(table):,} rows.')
    found = {name: _column_like(keys[name], table.drop(columns=task.target)) for name in keys}
    needed = [task.key] if keys[task.key].is_unique else list(keys)
    if all(found[name] is not None for name in needed):
        theirs = [_comparable(table[found[name]], keys[name]) for name in needed]
        ours = [_comparable(keys[name], keys[name]) for name in needed]
        positions = _index(ours).get_indexer(_index(theirs))
        unknown = theirs[0][positions < 0].astype(str).tolist()
    elif _in_order(table[task.target], labels):
        positions, unknown = np.arange(len(table)), []
    else:
        raise InputError(f"No column holds {' and '.join(needed)}, so its rows cannot be told apart.")
    order = np.argsort(positions, kind="stable")[len(unknown) :]
    table, positions = table.take(order).reset_index(drop=True), positions[order]
    # Another column of dates may look like the cutoff, and must stay a feature.
    own = [
        column
        for name, column in found.items()
        if column is not None
        if column == name or name in needed or _equal(table[column], keys[name].take(positions))
    ]
    return Matched(table.drop(columns=own), positions, unknown)


def respelled(returned: pd.Series, expected: pd.Series, classes: list[str]) -> pd.Series:
    """Class labels as text. Under a coding of the function's own, such as True for 1, ours are put back."""
    text = derive_group(returned, None)
    levels = set(text.unique())
    if len(levels) == expected.nunique() == 1:
        return expected
    if levels <= set(classes):
        return text
    if returned.dtype.kind == "b" and len(classes) == 2:
        return text.map({"False": classes[0], "True": classes[1]})
    if len(levels) != len(classes):
        return text
    if len(classes) == 2:
        return text.map(dict(zip(labels_of(returned, "binary", None).classes, classes, strict=True)))
    usual = pd.crosstab(text.to_numpy(), expected.to_numpy()).idxmax(axis=1)
    return text.map(usual) if usual.is_unique else text


def disagree(returned: pd.Series, expected: pd.Series) -> Array:
    """Numbers may differ by the rounding of 32-bit floats."""
    if returned.dtype.kind in "iuf" and expected.dtype.kind in "iuf":
        one, other = (column.to_numpy(np.float64, na_value=np.nan) for column in (returned, expected))
        scale = np.abs(other[np.isfinite(other)]).max(initial=0)
        return np.asarray(~np.isclose(one, other, rtol=1e-6, atol=1e-9 * scale, equal_nan=True))
    return np.asarray(derive_group(returned, None).to_numpy() != derive_group(expected, None).to_numpy())


def _equal(column: pd.Series, key: pd.Series) -> bool:
    return np.array_equal(_comparable(column, key), _comparable(key, key))


def _in_order(returned: pd.Series, labels: pd.Series | None) -> bool:
    """Whether the labels are the true ones, row by row, under any spelling."""
    if labels is None or len(returned) != len(labels):
        return False
    same_pattern = np.array_equal(pd.factorize(returned)[0], pd.factorize(labels)[0])
    return (same_pattern and labels.nunique() < len(labels) / 2) or not disagree(returned, labels).any()


def _index(columns: list[pd.Series]) -> pd.Index:
    return pd.Index(columns[0]) if len(columns) == 1 else pd.MultiIndex.from_arrays(columns)


def _comparable(column: pd.Series, key: pd.Series) -> pd.Series:
    if key.dtype.kind == "M":
        dates = column if column.dtype.kind == "M" else column.astype(str)
        return pd.to_datetime(dates, errors="coerce", format="ISO8601", utc=True).dt.as_unit("ns")
    return column if column.dtype == object else derive_group(column, None)


def _column_like(key: pd.Series, table: pd.DataFrame) -> str | None:
    """The column of that name, or else one of text or dates whose first values are keys."""
    if key.name in table:
        return str(key.name)
    known = _comparable(key, key)
    for name, column in table.head(_SAMPLE).items():
        if column.dtype.kind in "OM" and _comparable(column, key).isin(known).mean() > 0.5:
            return str(name)
    return None
