import numpy as np

from validation_assets.records.dataset import Array, Task
from validation_assets.stats.metrics.base import (
    CLASSIFICATION,
    Allowance,
    Metric,
    PairedMethod,
    UndefinedError,
)
from validation_assets.stats.predictions import predicted_class
from validation_assets.stats.scorers import F1, Scorer, mean_over_classes


class F1Metric(Metric):
    """The harmonic mean of precision and recall. Of many classes, the mean of each against the rest."""

    name: str = "f1"
    label: str = "F1"
    tasks: tuple[Task, ...] = CLASSIFICATION
    higher_is_better: bool = True
    bounds: tuple[float, float] = (0.0, 1.0)
    margin: float = 0.03
    needs_probabilities: bool = True
    relative: bool = False
    allowance: Allowance = "rare_class_misses"
    paired_method: PairedMethod | None = "pearson_score"
    takes_labels: bool = True
    position: int = 50

    def build(self, y: Array, prediction: Array) -> Scorer:
        predicted = predicted_class(prediction)
        if prediction.ndim == 2:
            labels = np.union1d(*(np.flatnonzero(np.bincount(own)) for own in (y, predicted))).tolist()
            return mean_over_classes(lambda label: F1(y == label, predicted == label), labels, len(y))
        if not y.any():
            raise UndefinedError("no row is of the positive class")
        return F1(y == 1, predicted == 1)
