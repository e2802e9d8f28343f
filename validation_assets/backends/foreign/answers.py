"""A foreign model's answers, checked and put in the order of the table's classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from validation_assets.backends.common.fitted import in_schema_order
from validation_assets.backends.foreign.matching import match_classes, sorted_labels
from validation_assets.records.dataset import Array, Schema
from validation_assets.records.errors import InputError, listed
from validation_assets.records.grouping import spelled

_ROUNDING = 1e-3


def as_scores(answers: Any, rows: int, seen: Array | None, schema: Schema) -> Array:
    """In the shape of `Predictor.predict`. `seen` is None for a model that does not know its classes."""
    try:
        scores = np.asarray(answers, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"The model must answer with numbers or probabilities: {error}.") from error
    scores = scores[:, 0] if scores.shape[1:] == (1,) else scores
    seen = _classes_of(answers, scores, schema) if seen is None else seen
    _check(scores, rows, len(seen))
    return in_schema_order(scores.clip(0, 1) if len(seen) else scores, seen, schema)


def are_labels(answers: Any, schema: Schema) -> bool:
    """Whether a model that does not say what it gives has named a class for every row."""
    values = np.asarray(answers)
    if not schema.classes or values.ndim == 0:
        return False
    if values.dtype.kind in "biuf" and np.isin(values, (0, 1)).all():
        return True
    if values.shape[1:] not in ((), (1,)) or (values.dtype.kind == "f" and (values % 1 != 0).any()):
        return False
    try:
        match_classes(list(pd.unique(values.ravel())), schema)
    except InputError:
        return False
    return True


def as_decisions(
    answers: Any, rows: int, own: Sequence[object] | None, seen: Array | None, schema: Schema
) -> Array:
    """Labels as 1 for the class that is named and 0 for the others."""
    values = np.asarray(answers)
    is_column = values.shape in ((rows,), (rows, 1))
    # From a model without classes of its own, 0 and 1 are the positive class's probability, as ever.
    if not is_column or (own is None and schema.task == "binary" and _are_zero_to_one(values)):
        return as_scores(answers, rows, seen, schema)
    decided = decided_classes(values, own, seen, schema)
    return (
        (decided == 1).astype(np.float64) if schema.task == "binary" else np.eye(len(schema.classes))[decided]
    )


def decided_classes(labels: Any, own: Sequence[object] | None, seen: Array | None, schema: Schema) -> Array:
    """The position in `schema.classes` of each of a model's labels."""
    positions, levels = pd.factorize(np.asarray(labels).ravel(), use_na_sentinel=False)
    if own is None or seen is None:
        return np.asarray(match_classes(list(levels), schema)[positions])
    known = {spelled(label): at for label, at in zip(own, seen, strict=True)}
    if strangers := [level for level in levels if spelled(level) not in known]:
        raise InputError(f"The model answers {listed(strangers)}, and its classes are {listed(own, 12)}.")
    return np.asarray(np.array([known[spelled(level)] for level in levels])[positions])


def _are_zero_to_one(values: Array) -> bool:
    return values.dtype.kind in "biuf" and bool(((values >= 0) & (values <= 1)).all())


def _classes_of(answers: Any, scores: Array, schema: Schema) -> Array:
    """A table's headings, or else the documented order."""
    if scores.ndim == 1 or not schema.classes:
        return np.arange(len(schema.classes))
    if isinstance(answers, pd.DataFrame) and not isinstance(answers.columns, pd.RangeIndex):
        return match_classes([str(name).removeprefix("p_") for name in answers.columns], schema)
    return match_classes([0, 1] if schema.task == "binary" else sorted_labels(schema.classes), schema)


def _check(scores: Array, rows: int, classes: int) -> None:
    shapes: list[tuple[int, ...]] = [(rows,)] if classes in (0, 2) else []
    shapes += [(rows, classes)] if classes else []
    if scores.shape not in shapes:
        raise InputError(f"The model's answer has the shape {scores.shape}; it should be {shapes[0]}.")
    # Sums in 32 bits may overshoot.
    if classes and (scores.min() < -1e-6 or scores.max() > 1 + 1e-6):
        span = f"{scores.min():.4g} to {scores.max():.4g}"
        raise InputError(f"The model must give probabilities, and its answers run from {span}.")
    if scores.ndim == 2 and np.abs(scores.sum(axis=1) - 1).max() > _ROUNDING:
        raise InputError("The model must give probabilities, and its answers for a row do not sum to 1.")
