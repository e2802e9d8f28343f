"""The predictors that learning backends return, and the steps that every fit shares."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from validation_assets.backends.base import Training
from validation_assets.backends.common import columns
from validation_assets.backends.common.encoding import Encoder, OrdinalEncoder
from validation_assets.records.cell import Device
from validation_assets.records.dataset import Array, Schema
from validation_assets.records.predictor import Predictor

_BATCH_VALUES = 2**22


@dataclass(frozen=True)
class Learned:
    """What a library made of a matrix."""

    score: Callable[[Array], Array]
    """The value; or a probability for each class it saw, of two classes perhaps only the second's."""
    settings: dict[str, Any]
    device: Device = "cpu"
    thresholds: Callable[[], list[Array] | None] | None = None
    """Split thresholds for each column of the matrix."""
    decision_threshold: float | None = None
    """The model's own, for the second of two classes."""


@dataclass(frozen=True)
class Constant(Predictor):
    """The training mean, or the training share of each class."""

    schema: Schema
    answer: Array
    note: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, training: Training, **note: Any) -> "Constant":
        schema, y = training.schema, training.y
        if not schema.classes:
            return cls(schema, np.asarray(np.average(y, weights=training.weights)), note)
        shares = np.bincount(y, training.weights, len(schema.classes)) / len(y)
        return cls(schema, np.asarray(shares[1]) if schema.task == "binary" else shares, note)

    def predict(self, features: pd.DataFrame) -> Array:
        columns.require(features, self.schema.features)
        return np.full((len(features), *self.answer.shape), self.answer)

    @property
    def settings(self) -> dict[str, Any]:
        return {"constant": self.answer.tolist()} | self.note

    def split_points(self) -> dict[str, Array]:
        return _no_splits(self.schema)


@dataclass(frozen=True)
class Encoded(Predictor):
    """A library's model behind one of our encoders."""

    schema: Schema
    encoder: Encoder
    seen: Array
    """Positions in `schema.classes` of the classes that the training rows had."""
    learned: Learned

    def predict(self, features: pd.DataFrame) -> Array:
        step = max(1024, _BATCH_VALUES // self.encoder.width)
        if len(features) > step:
            starts = range(0, len(features), step)
            return np.concatenate([self.predict(features.iloc[at : at + step]) for at in starts])
        if not len(features):
            return no_answers(self.schema)
        return in_schema_order(self.learned.score(self.encoder.transform(features)), self.seen, self.schema)

    @property
    def settings(self) -> dict[str, Any]:
        return self.learned.settings

    @property
    def device(self) -> Device:
        return self.learned.device

    @property
    def threshold(self) -> float | None:
        return self.learned.decision_threshold if self.schema.task == "binary" else None

    def split_points(self) -> dict[str, Array] | None:
        thresholds = self.learned.thresholds() if self.learned.thresholds else None
        if thresholds is None or not isinstance(self.encoder, OrdinalEncoder):
            return None
        used = dict(zip(self.encoder.sources, thresholds, strict=True))
        return {name: used.get(name, none) for name, none in _no_splits(self.schema).items()}


def fit_encoded(training: Training, encoder: Encoder, learn: Callable[[Any, Array], Learned]) -> Predictor:
    """Calls `learn(matrix, y)`, with classes numbered from 0 without a gap, if there is anything to learn."""
    seen, y = classes_seen(training)
    if len(seen) == 1:
        return Constant.of(training, reason="The training rows have one class.")
    if not encoder.width:
        return Constant.of(training, reason="No feature varies in the training rows.")
    return Encoded(training.schema, encoder, seen, learn(encoder.transform(training.features), y))


def classes_seen(training: Training) -> tuple[Array, Array]:
    """The classes that occur (none in a regression), and the target as positions among them."""
    if not training.schema.classes:
        return np.empty(0, dtype=np.int64), training.y
    return np.unique(training.y, return_inverse=True)


def in_schema_order(scores: Array, seen: Array, schema: Schema) -> Array:
    """A model's scores in the shape of `Predictor.predict`. A class that it never saw gets 0."""
    scores = np.asarray(scores, dtype=np.float64)
    if not schema.classes:
        return scores.reshape(len(scores))
    if scores.ndim == 1:
        if schema.task == "binary" and seen[1] == 1:
            return scores
        scores = np.column_stack([1 - scores, scores])
    answers = np.zeros((len(scores), len(schema.classes)))
    answers[:, seen] = scores
    return answers[:, 1].copy() if schema.task == "binary" else answers


def no_answers(schema: Schema) -> Array:
    return np.empty((0, len(schema.classes)) if schema.task == "multiclass" else 0)


def scorer(estimator: Any, schema: Schema) -> Callable[[Any], Array]:
    """The method by which an estimator in scikit-learn's style answers this task."""
    method: Callable[[Any], Array] = estimator.predict_proba if schema.classes else estimator.predict
    return method


def no_probabilities(model: Any) -> str:
    return (
        f"{type(model).__name__} gives no probabilities (predict_proba), and the metrics need them. "
        "Wrap it in scikit-learn's CalibratedClassifierCV."
    )


def _no_splits(schema: Schema) -> dict[str, Array]:
    return {name: np.empty(0) for name, kind in schema.features.items() if kind == "number"}
