import numpy as np

from validation_assets.records.dataset import Array, Task
from validation_assets.records.long_arrays import rowwise
from validation_assets.stats.metrics.base import CLASSIFICATION, Allowance, LimitingUnits, Metric
from validation_assets.stats.predictions import true_class_probability
from validation_assets.stats.scorers import Mean, Scorer, squared_errors


class BrierMetric(Metric):
    """The mean squared error of the probabilities (Brier, 1950). Of two classes, of the positive one."""

    name: str = "brier"
    label: str = "Brier score"
    tasks: tuple[Task, ...] = CLASSIFICATION
    higher_is_better: bool = False
    bounds: tuple[float, float] = (0.0, 2.0)
    margin: float = 0.01
    needs_probabilities: bool = True
    relative: bool = False
    allowance: Allowance = "none"
    limiting_units: LimitingUnits = "minority_classes"
    position: int = 60

    def build(self, y: Array, prediction: Array) -> Scorer:
        return Mean(
            squared_errors(y, prediction) if prediction.ndim == 1 else rowwise(_losses, y, prediction)
        )

    def constant_error(self, class_shares: Array) -> float:
        return float((1 - (class_shares**2).sum()) / (2 if len(class_shares) == 2 else 1))


def _losses(y: Array, prediction: Array) -> Array:
    return np.asarray((prediction**2).sum(axis=1) - 2 * true_class_probability(y, prediction) + 1)
