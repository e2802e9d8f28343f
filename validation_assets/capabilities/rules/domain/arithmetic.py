"""Evaluates a parsed formula on arrays, as Python would on each row. Truth is 1 and 0."""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from validation_assets.capabilities.rules.domain.formula import Term, code_of, parse_formula
from validation_assets.capabilities.rules.domain.schema import Variable
from validation_assets.records.dataset import Array
from validation_assets.records.grouping import spelled


def _round(value: Array, digits: Any = 0) -> Any:
    return np.rint(value * 10.0**digits) / 10.0**digits


_OPERATIONS: dict[str, Callable[..., Any]] = {
    **{"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "//": np.floor_divide, "%": np.mod},
    **{"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal},
    **{"==": np.equal, "!=": np.not_equal, "neg": np.negative, "pow": np.power, "int": np.trunc},
    "round": _round,
    "not": lambda value: value == 0,
    "if": lambda test, body, otherwise: np.where(test != 0, body, otherwise),
    "and": lambda *values: reduce(lambda a, b: np.where(a != 0, b, a), values),
    "or": lambda *values: reduce(lambda a, b: np.where(a != 0, a, b), values),
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
}


def apply(op: str, *args: Array) -> Array:
    """Undefined results are NaN or infinite; nothing raises."""
    with np.errstate(all="ignore"):
        return np.asarray((_OPERATIONS.get(op) or getattr(np, op))(*args), dtype=np.float64)


def evaluate(term: Term, columns: Mapping[str, Array]) -> Array:
    """A formula without names gives a single value."""
    if term.op == "name":
        return columns[str(term.value)]
    if term.op == "constant":
        return np.asarray(code_of(term.value))
    return apply(term.op, *(evaluate(arg, columns) for arg in term.args))


def codes_of(column: pd.Series) -> Array:
    if column.dtype.kind in "biuf":
        return np.asarray(column.to_numpy(np.float64, na_value=np.nan))
    positions, levels = pd.factorize(column)
    return np.asarray(np.array([*(code_of(spelled(level)) for level in levels), np.nan])[positions])


def derive(variable: Variable, values: Mapping[str, Array], count: int) -> Array:
    result = np.broadcast_to(evaluate(parse_formula(str(variable.formula)), values), count)
    return np.rint(result) if variable.type == "INT" else result
