import numpy as np

from validation_assets.records.dataset import Array, Task
from validation_assets.records.long_arrays import rowwise
from validation_assets.stats.metrics.base import (
    CLASSIFICATION,
    Allowance,
    LimitingUnits,
    Metric,
)
from validation_assets.stats.predictions import LEAST_PROBABILITY, true_class_probability
from validation_assets.stats.scorers import Mean, Scorer


class LogLossMetric(Metric):
    """The mean negative logarithm of the probability given to the true class."""

    name: str = "log_loss"
    label: str = "log loss"
    tasks: tuple[Task, ...] = CLASSIFICATION
    higher_is_better: bool = False
    bounds: tuple[float, float] = (0.0, np.inf)
    margin: float = 0.02
    needs_probabilities: bool = True
    relative: bool = False
    allowance: Allowance = "overconfidence"
    limiting_units: LimitingUnits = "minority_classes"
    position: int = 10

    def build(self, y: Array, prediction: Array) -> Scorer:
        return Mean(rowwise(_losses, y, prediction))

    def constant_error(self, class_shares: Array) -> float:
        return float(-(class_shares * np.log(class_shares)).sum())


def _losses(y: Array, prediction: Array) -> Array:
    probability = true_class_probability(y, prediction)
    return np.asarray(-np.log(probability.clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)))
