"""The user's own function or scikit-learn scorer, named as `module:object`."""

import inspect
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from validation_assets.records.dataset import Array, Task
from validation_assets.records.errors import InputError
from validation_assets.records.imports import import_object
from validation_assets.stats.metrics.base import Allowance, Metric, UndefinedError
from validation_assets.stats.predictions import as_certain, predicted_class
from validation_assets.stats.scorers import Scorer

_TASKS: tuple[Task, ...] = ("binary", "multiclass", "regression")
_SHARE_OF_RANGE = 0.02
"""A policy, which no study set."""
_TRIAL_ROWS = 200
_NEGLIGIBLE = 0.05
"""A share of the way from bad answers to good ones."""
_DECLARABLE = ("higher_is_better", "takes_labels")
_ESTIMATOR_ARGUMENTS = ("estimator", "est", "clf", "model")


@dataclass(frozen=True)
class OwnFunction:
    """`function(y, prediction)`, or `scorer(estimator, X, y)` over an estimator that replays the answers."""

    function: Callable[..., Any]
    task: Task
    takes_labels: bool = False

    def __call__(self, y: Array, prediction: Array, weights: Array | None = None) -> float:
        keywords = {} if weights is None else {"sample_weight": weights}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if self.is_scorer:
                return float(self.function(_replay_class()(self.task, prediction), prediction, y, **keywords))
            answers = predicted_class(prediction) if self.takes_labels else prediction.copy()
            return float(self.function(y.copy(), answers, **keywords))

    def tried(self, y: Array, prediction: Array, weights: Array | None = None) -> float:
        """NaN where the function cannot score these."""
        try:
            return self(y, prediction, weights)
        except Exception:
            return np.nan

    @property
    def is_scorer(self) -> bool:
        try:
            return next(iter(inspect.signature(self.function).parameters), "") in _ESTIMATOR_ARGUMENTS
        except ValueError:
            return False


@cache
def _replay_class() -> Any:
    from sklearn.base import BaseEstimator
    from sklearn.utils import ClassifierTags

    class Replay(BaseEstimator):  # type: ignore[misc]
        """Its features are the answers."""

        def __init__(self, task: Task, prediction: Array) -> None:
            self.task, self.prediction = task, prediction
            if task != "regression":
                self.classes_ = np.arange(2 if prediction.ndim == 1 else prediction.shape[1])

        def __sklearn_tags__(self) -> Any:
            if self.task == "regression":
                return replace(super().__sklearn_tags__(), estimator_type="regressor")
            return replace(
                super().__sklearn_tags__(), estimator_type="classifier", classifier_tags=ClassifierTags()
            )

        def predict(self, answers: Array) -> Array:
            return answers if self.task == "regression" else predicted_class(answers)

        def predict_proba(self, answers: Array) -> Array:
            return np.column_stack([1 - answers, answers]) if answers.ndim == 1 else answers

    return Replay


class Called(Scorer):
    """A resample repeats rows, so the function needs `sample_weight` only for the rows' own weights."""

    def __init__(
        self, function: OwnFunction, y: Array, prediction: Array, weights: Array | None = None
    ) -> None:
        self.function, self.y, self.prediction, self.weights = function, y, prediction, weights
        try:
            self.value = function(y, prediction, weights)
        except Exception as error:
            raise UndefinedError(f"the metric's function raised {type(error).__name__}: {error}") from None
        if not np.isfinite(self.value):
            raise UndefinedError(f"the metric's function gave {self.value}")

    def reweighted(self, weights: Array) -> Scorer:
        if np.ptp(weights) and _ignores_weights(self.function):
            raise UndefinedError("the rows are weighted, and the metric's function ignores sample_weight")
        return Called(self.function, self.y, self.prediction, weights)

    def weighted(self, weights: Array) -> Array:
        return np.array([self._value_at(line) for line in weights])

    def linearised(self) -> tuple[float, Array]:
        return self.value, np.zeros(len(self.y))

    def _value_at(self, counts: Array) -> float:
        if (counts % 1).any():
            return self.function(
                self.y, self.prediction, counts * (1 if self.weights is None else self.weights)
            )
        rows = np.repeat(np.arange(len(counts)), counts.astype(np.intp))
        weights = None if self.weights is None else self.weights[rows]
        return self.function.tried(self.y[rows], self.prediction[rows], weights)  # It may lack a class.


class ImportedMetric(Metric):
    """`for_task` learns what the function takes, and which way is better, by calling it on made-up rows."""

    tasks: tuple[Task, ...] = _TASKS
    higher_is_better: bool = True
    bounds: tuple[float, float] = (-np.inf, np.inf)
    margin: float = 0.01
    needs_probabilities: bool = False
    relative: bool = False
    allowance: Allowance = "none"
    resampled: bool = True

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        return self

    def for_task(self, task: Task) -> Metric:
        return self.model_copy(update={"tasks": (task,), **_conduct(import_object(self.name), task)})

    def margin_for(self, y: Array, weights: Array | None = None) -> float:
        """Its scale is unknown, so this is at most a share of the way from a constant to the truth."""
        if self.on_classes:
            truth = np.eye(max(int(y.max(initial=0)) + 1, 2))[y].clip(1e-6, 1 - 1e-6)
            truth = truth[:, 1] if self.tasks[0] == "binary" else truth
        else:
            truth = y
        try:
            constant = np.broadcast_to(truth.mean(axis=0), truth.shape)
            best, worst = (self.scorer(y, answers).linearised()[0] for answers in (truth, constant))
        except UndefinedError:
            return self.margin
        return min(self.margin, float(f"{_SHARE_OF_RANGE * abs(best - worst):.2g}")) or self.margin

    def build(self, y: Array, prediction: Array) -> Scorer:
        return Called(OwnFunction(import_object(self.name), self.tasks[0], self.takes_labels), y, prediction)


def imported_metric(path: str) -> Metric:
    function = import_object(path)
    if not callable(function) or isinstance(function, type):
        raise InputError(
            f'"{path}" is not a metric: it must be a function of y and the prediction, or a scorer.'
        )
    if not (found := {task: conduct for task in _TASKS if (conduct := _conduct(function, task))}):
        raise InputError(
            f'"{path}" cannot be used as a metric: called with y and the prediction, it gives no '
            "number that tells good answers from bad. A signed figure, such as a bias, needs its absolute "
            "value. If it is right as it is, set its attributes higher_is_better and takes_labels."
        )
    first = next(iter(found.values()))
    return ImportedMetric(name=path, label=path.rpartition(":")[2], tasks=tuple(found), **first)


@cache
def _conduct(function: Any, task: Task) -> dict[str, Any]:
    """Empty if the function cannot score this task. Its own attributes of these names overrule the trial."""
    declared = {key: bool(getattr(function, key)) for key in _DECLARABLE if hasattr(function, key)}
    y, good, bad = _trial(task)
    forms = [False] if task == "regression" else [False, True]
    for takes_labels in (
        [declared["takes_labels"]] if len(forms) > 1 and "takes_labels" in declared else forms
    ):
        own = OwnFunction(function, task, takes_labels)
        better, worse = own.tried(y, good), own.tried(y, bad)
        if np.isfinite([better, worse]).all() and better != worse:
            if "higher_is_better" not in declared and _rewards_bias(own, y, good, better - worse):
                return {}
            labels = takes_labels or (own.is_scorer and task != "regression" and _ignores_doubt(own, y, good))
            return {"higher_is_better": better > worse} | declared | {"takes_labels": labels}
    return declared if "higher_is_better" in declared else {}


def _rewards_bias(own: OwnFunction, y: Array, good: Array, gain: float) -> bool:
    """Answers that all lean one way beat the truth itself, so neither way is better. `gain` is of `good`."""
    if own.task == "regression":
        truth, leaning = y, [good / 2, good * 2]
    else:
        truth, certain = as_certain(y, good), (as_certain(np.full_like(y, at), good) for at in np.unique(y))
        leaning = [0.1 * good + 0.9 * answers for answers in certain]
    best = np.nanmax([own.tried(y, answers) / gain for answers in (good, truth)])
    return any(own.tried(y, answers) / gain > best + _NEGLIGIBLE for answers in leaning)


@cache
def _ignores_weights(own: OwnFunction) -> bool:
    """As one does that takes `**keywords` and passes none on."""
    y, good, bad = _trial(own.task)
    mixed = np.concatenate([good[: _TRIAL_ROWS // 2], bad[_TRIAL_ROWS // 2 :]])
    weights = np.random.default_rng(0).lognormal(0, 2, (2, _TRIAL_ROWS))
    return own.tried(y, mixed, weights[0]) == own.tried(y, mixed, weights[1])


def _ignores_doubt(scorer: OwnFunction, y: Array, prediction: Array) -> bool:
    """A scorer that asks for labels gives the same value when the probabilities are made certain."""
    return scorer(y, prediction) == scorer(y, as_certain(predicted_class(prediction), prediction))


def _trial(task: Task) -> tuple[Array, Array, Array]:
    """Targets, good answers, and bad ones that err both ways."""
    random = np.random.default_rng(0)
    if task == "regression":
        y = random.uniform(20, 100, _TRIAL_ROWS)
        return y, y * random.lognormal(0, 0.01, _TRIAL_ROWS), y * random.lognormal(0, 0.8, _TRIAL_ROWS)
    classes = 2 if task == "binary" else 3
    labels = np.arange(_TRIAL_ROWS) % classes
    odds = np.exp(
        random.normal(size=(_TRIAL_ROWS, classes)) + np.multiply.outer([2, -2], np.eye(classes)[labels])
    )
    good, bad = odds / odds.sum(axis=2, keepdims=True)
    return (labels, good[:, 1], bad[:, 1]) if task == "binary" else (labels, good, bad)
