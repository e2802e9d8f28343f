"""Calls a preprocessing function with changed test rows, and compares the training rows that it returns."""

from __future__ import annotations

import random
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd


def measure(
    function: Any, train: pd.DataFrame, test: pd.DataFrame, keys: list[str]
) -> list[tuple[str, str, str]]:
    """Each change, its outcome and a detail. The first changes nothing, to show that the function repeats."""
    try:
        expected = _transformed(function, train, test)
    except Exception as error:
        return [("nothing changes", "raised", f"{type(error).__name__}: {error}")]
    results = []
    for change, other in [("nothing changes", test), *_changes(train, test, keys)]:
        try:
            difference = _difference(expected, _transformed(function, train, other))
        except Exception as error:
            results.append((change, "raised", f"{type(error).__name__}: {error}"))
        else:
            results.append((change, "changed" if difference else "same", difference))
    return results


def _transformed(function: Any, train: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    random.seed(0)
    np.random.seed(0)
    result = function(train.copy(), test.copy())
    if not isinstance(result, (tuple, list)) or len(result) != 2:
        raise TypeError("it should return the transformed train and test, as a pair")
    rows = result[0].toarray() if hasattr(result[0], "toarray") else result[0]
    if not isinstance(rows, (pd.DataFrame, pd.Series)):
        rows = np.asarray(rows)
        rows = rows.reshape(len(rows), -1)
    if (table := pd.DataFrame(rows).copy()).empty:
        raise ValueError("it returned no training rows")
    return table


def _changes(train: pd.DataFrame, test: pd.DataFrame, keys: list[str]) -> Iterator[tuple[str, pd.DataFrame]]:
    """Several, because a mean, an extreme, a vocabulary and a correlation each answer to another."""
    free = [name for name in test if name not in keys]
    numbers = [name for name in free if test[name].dtype.kind in "iuf"]
    measures = [name for name in numbers if train[name].nunique() > 2]
    words = [name for name in free if test[name].dtype.kind == "O"]
    rng = np.random.default_rng(0)

    def replaced(columns: dict[str, Any]) -> pd.DataFrame:
        other = test.copy()
        for name, values in columns.items():
            other[name] = values
        return other

    yield "half of the test rows are removed", test.iloc[: (len(test) + 1) // 2]
    if free:
        shuffled = {name: test[name].to_numpy()[rng.permutation(len(test))] for name in free}
        yield "each test column is shuffled", replaced(shuffled)
        copied = {name: train[name].to_numpy()[np.zeros(len(test), int)] for name in free}
        yield "every test row takes one training row's values", replaced(copied)
    for change, sign in (("rise", 1), ("fall", -1)) if measures else ():
        far = {name: test[name] + sign * 10 * (train[name].abs().max() + 1) for name in measures}
        yield f"the numbers in the test rows {change}", replaced(far)
    if words:
        yield "the test rows hold new categories", replaced(dict.fromkeys(words, "0 unseen"))


def _difference(expected: pd.DataFrame, found: pd.DataFrame) -> str:
    if expected.shape != found.shape or list(expected.columns) != list(found.columns):
        return "in their shape or columns"
    if not expected.index.equals(found.index):
        return "in which rows there are"
    moved = [
        str(name) for at, name in enumerate(expected) if not _alike(expected.iloc[:, at], found.iloc[:, at])
    ]
    return f"in column {', '.join(moved[:5])}" if moved else ""


def _alike(one: pd.Series, other: pd.Series) -> bool:
    if one.dtype.kind in "iufb" and other.dtype.kind in "iufb":
        first, second = (side.to_numpy(dtype=float, na_value=np.nan) for side in (one, other))
        # Only rounding is forgiven, on the column's own scale.
        noise = 1e-12 * np.abs(first[np.isfinite(first)]).max(initial=0)
        return bool(np.allclose(first, second, rtol=0, atol=noise, equal_nan=True))
    return bool(one.astype(str).equals(other.astype(str)))
