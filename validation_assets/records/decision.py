"""How a classifier's answer becomes a decision, and what is at stake in each row."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.long_arrays import is_long, rowwise

RuleSource = Literal["default", "set", "model", "costs", "goal", "labels"]


def are_probabilities(prediction: Array) -> bool:
    return bool(prediction.min() >= -1e-9 and prediction.max() <= 1 + 1e-9)


def predicted_class(prediction: Array) -> Array:
    """The position of the likeliest class. A tie goes to the first."""
    return (
        _positions(prediction > 0.5)
        if prediction.ndim == 1
        else rowwise(lambda own: own.argmax(1), prediction)
    )


def _positions(is_positive: Array) -> Array:
    return np.asarray(is_positive, np.int8 if is_long(len(is_positive)) else np.int64)


@dataclass(frozen=True)
class DecisionRule:
    """By default the likeliest class, which of two is the positive one above 0.5."""

    threshold: float | None = None
    """Positive at or above it."""
    source: RuleSource = "default"
    cost_matrix: tuple[tuple[float, ...], ...] | None = None
    """True classes by decided ones. The decision is the class of least expected cost."""
    unknown: str = ""
    """Why no threshold could be chosen, as a clause."""

    def obstacle(self, prediction: Array) -> str:
        """Why these answers give no decisions, as a clause. Empty if they do."""
        if self.unknown or self.source in ("set", "model", "goal") or not len(prediction):
            return self.unknown
        if are_probabilities(prediction):
            return ""
        return "the predictions are scores, not probabilities from 0 to 1, and no threshold is set"

    def decide(self, prediction: Array) -> Array:
        """Class positions. They mean nothing where there is an `obstacle`."""
        if self.cost_matrix is not None:
            matrix = np.array(self.cost_matrix)
            return rowwise(lambda own: (own @ matrix).argmin(axis=1), prediction)
        if self.threshold is None:
            return predicted_class(prediction)
        return _positions(prediction >= self.threshold)


@dataclass(frozen=True)
class Stakes:
    """Both arrays cover all rows of the dataset."""

    weights: Array | None = None
    costs: Array | None = None
    """Rows by classes: what it costs to decide each class for that row, given its true one."""
