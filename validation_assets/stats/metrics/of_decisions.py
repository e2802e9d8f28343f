"""Shares of the confusion table. Of many classes, each is the mean over the classes, as in scikit-learn."""

from abc import abstractmethod

import numpy as np

from validation_assets.records.dataset import Array, Task
from validation_assets.stats.confusion import Confusion, mean_share
from validation_assets.stats.metrics.base import CLASSIFICATION, Allowance, Metric, UndefinedError
from validation_assets.stats.predictions import predicted_class
from validation_assets.stats.scorers import Scorer


class ConfusionMetric(Metric):
    tasks: tuple[Task, ...] = CLASSIFICATION
    higher_is_better: bool = True
    bounds: tuple[float, float] = (0.0, 1.0)
    margin: float = 0.03
    needs_probabilities: bool = True
    relative: bool = False
    allowance: Allowance = "flips"
    takes_labels: bool = True
    optional: bool = True

    @abstractmethod
    def formula(self, right: Array, actual: Array, decided: Array) -> Array: ...

    def lacking(self, y: Array, decisions: Array) -> str:
        """Why rows of two classes give it no value. Empty if they do."""
        return "the rows hold one class only" if y.min() == y.max() else ""

    def build(self, y: Array, prediction: Array) -> Scorer:
        decisions, binary = predicted_class(prediction), prediction.ndim == 1
        if reason := self.lacking(y, decisions) if binary else ConfusionMetric.lacking(self, y, decisions):
            raise UndefinedError(reason)
        return Confusion(y, decisions, 2 if binary else prediction.shape[1], self.formula)


class PrecisionMetric(ConfusionMetric):
    """The share of the rows decided positive that are positive."""

    name: str = "precision"
    label: str = "precision"
    position: int = 71

    def formula(self, right: Array, actual: Array, decided: Array) -> Array:
        if right.shape[-1] == 2:
            return np.asarray(right[..., 1] / decided[..., 1])
        return mean_share(right, decided, actual + decided)

    def lacking(self, y: Array, decisions: Array) -> str:
        return "" if decisions.any() else "no row is decided positive"


class RecallMetric(ConfusionMetric):
    """The share of the positive rows that are decided positive."""

    name: str = "recall"
    label: str = "recall"
    counts_one_error: bool = True
    position: int = 72

    def formula(self, right: Array, actual: Array, decided: Array) -> Array:
        if right.shape[-1] == 2:
            return np.asarray(right[..., 1] / actual[..., 1])
        return mean_share(right, actual, actual + decided)

    def lacking(self, y: Array, decisions: Array) -> str:
        return "" if y.any() else "no row is of the positive class"


class SpecificityMetric(ConfusionMetric):
    """The share of the negative rows that are decided negative."""

    name: str = "specificity"
    label: str = "specificity"
    counts_one_error: bool = True
    position: int = 73

    def formula(self, right: Array, actual: Array, decided: Array) -> Array:
        if right.shape[-1] == 2:
            return np.asarray(right[..., 0] / actual[..., 0])
        others = actual.sum(axis=-1, keepdims=True) - actual
        return mean_share(others - decided + right, others, actual + decided)

    def lacking(self, y: Array, decisions: Array) -> str:
        return "no row is of the negative class" if y.all() else ""


class BalancedAccuracyMetric(ConfusionMetric):
    """The mean over the classes of each one's recall."""

    name: str = "balanced_accuracy"
    label: str = "balanced accuracy"
    margin: float = 0.02
    position: int = 74

    def formula(self, right: Array, actual: Array, decided: Array) -> Array:
        return mean_share(right, actual, actual)


class MccMetric(ConfusionMetric):
    """Matthews's (1975) correlation of the decisions with the truth. It is 0 for a constant decision."""

    name: str = "mcc"
    label: str = "MCC"
    bounds: tuple[float, float] = (-1.0, 1.0)
    position: int = 75

    def formula(self, right: Array, actual: Array, decided: Array) -> Array:
        total = actual.sum(axis=-1)
        covariance = right.sum(axis=-1) * total - (actual * decided).sum(axis=-1)
        # Each side has its own total, so that a constant one has a variance of exactly 0.
        variances = np.prod(
            [side.sum(axis=-1) ** 2 - (side**2).sum(axis=-1) for side in (actual, decided)], axis=0
        )
        return np.where(variances.real > 0, covariance / np.sqrt(variances), 0)
