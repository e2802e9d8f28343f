"""The paired bootstrap, for arrays in hand."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from validation_assets.records import limits
from validation_assets.records.dataset import Array
from validation_assets.records.decision import DecisionRule, Stakes
from validation_assets.records.errors import InputError, listed
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Fold
from validation_assets.stats.gap import gap_interval
from validation_assets.stats.metrics import metric_named
from validation_assets.stats.metrics.imported import ImportedMetric
from validation_assets.stats.metrics.lookup import task_of
from validation_assets.stats.pairing import Pairing
from validation_assets.stats.spread import unit_codes

_FEWEST_RESAMPLES = 20


def paired_interval(
    y: ArrayLike,
    incumbent: ArrayLike,
    candidate: ArrayLike,
    *,
    metric: str,
    groups: ArrayLike | None = None,
    resamples: int = 2000,
    seed: int = 0,
    weights: ArrayLike | None = None,
    threshold: float | None = None,
) -> Estimate:
    """How much worse the candidate is, with a 95% bootstrap interval, in the metric's own units.

    The drop is positive when the candidate is worse, for every metric. The arrays are paired by position.
    Predictions are the positive class's probability (any score for `auc` and `average_precision`), one
    column a class in the labels' sorted order, or the regression value. Of two labels, the greater is the
    positive class. The rows of a group are resampled together. With `threshold`, a row is decided positive
    at or above it. Where the metric is undefined the value is
    None and `reason` says why; a `reason` beside an interval warns of too few units.
    """
    chosen = metric_named(metric).model_copy(update={"relative": False})
    if resamples < _FEWEST_RESAMPLES:
        raise InputError(f"resamples must be at least {_FEWEST_RESAMPLES}, but is {resamples}.")
    old, new = _numbers(incumbent, "incumbent"), _numbers(candidate, "candidate")
    truth = np.asarray(y)
    if isinstance(chosen, ImportedMetric):
        chosen = chosen.for_task(task_of(truth, old))
    shapes = {"y": truth.shape, "incumbent": old.shape, "candidate": new.shape}
    if groups is not None:
        shapes["groups"] = np.shape(groups)
    if weights is not None and np.shape(weights) != truth.shape:
        raise InputError(f"weights needs one entry a row, but its shape is {np.shape(weights)}.")
    most = 2 if chosen.on_classes else 1
    if (
        old.shape != new.shape
        or not 1 <= old.ndim <= most
        or {truth.shape, shapes.get("groups", truth.shape)} != {old.shape[:1]}
    ):
        found = ", ".join(f"{name} {shape}" for name, shape in shapes.items())
        raise InputError(f"Each array needs one entry a row, but the shapes are: {found}.")
    limits.refuse_above(limits.ROWS, len(truth), "rows")
    if chosen.on_classes:
        truth = _class_positions(truth, old.shape[1] if old.ndim == 2 else 2)
        if old.shape[1:] == (2,):
            old, new = old[:, 1], new[:, 1]
        if (task := "binary" if old.ndim == 1 else "multiclass") not in chosen.tasks:
            raise InputError(f'"{metric}" is not a metric of a {task} task.')
    elif "regression" in chosen.tasks:
        truth = _numbers(truth, "y")
    codes = None
    if groups is not None:
        _refuse_gaps(pd.isna(np.asarray(groups)), "groups")
        codes = unit_codes(np.asarray(groups), len(truth))
    answers = {"incumbent": old, "candidate": new}
    if threshold is not None and not (chosen.takes_labels and old.ndim == 1 and np.isfinite(threshold)):
        raise InputError("threshold must be a number, for a metric of decisions between two classes.")
    rules = {} if threshold is None else dict.fromkeys(answers, DecisionRule(threshold, "set"))
    stakes = Stakes(None if weights is None else _numbers(weights, "weights"))
    fold = Fold("all", 0, np.arange(len(truth)), 0, answers, rules, stakes)
    if stakes.weights is not None:
        if (stakes.weights < 0).any():
            raise InputError(
                f"weights is negative at the positions {listed(np.flatnonzero(stakes.weights < 0))}."
            )
        fold = fold.take(np.flatnonzero(stakes.weights))
    pairing = Pairing(truth, [fold], "incumbent", "candidate", codes)
    return gap_interval(chosen, pairing, resamples=resamples, seed=seed)


def _numbers(values: ArrayLike, name: str) -> Array:
    try:
        numbers = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers: {error}.") from None
    _refuse_gaps(~np.isfinite(numbers), name)
    return numbers


def _refuse_gaps(missing: Array, name: str) -> None:
    if missing.any():
        positions = np.unique(np.atleast_1d(missing).nonzero()[0])
        raise InputError(f"{name} is missing or infinite at the positions {listed(positions)}.")


def _class_positions(y: Array, classes: int) -> Array:
    _refuse_gaps(pd.isna(y), "y")
    positions, labels = pd.factorize(y, sort=True)
    if len(labels) and set(labels) <= set(range(classes)):
        return y.astype(np.int64)
    if len(labels) and len(labels) != classes:
        raise InputError(f"The predictions are for {classes} classes, but y holds: {listed(labels)}.")
    return np.asarray(positions)
