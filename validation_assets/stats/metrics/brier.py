from validation_assets.records.dataset import Array, Task
from validation_assets.records.long_arrays import rowwise
from validation_assets.stats.metrics.base import CLASSIFICATION, Allowance, LimitingUnits, Metric
from validation_assets.stats.predictions import true_class_probability
from validation_assets.stats.scorers import Mean, Scorer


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
        if prediction.ndim == 1:
            return Mean(rowwise(lambda truth, stated: (truth - stated) ** 2, y, prediction))
        return Mean((prediction**2).sum(axis=1) - 2 * true_class_probability(y, prediction) + 1)

    def constant_error(self, class_shares: Array) -> float:
        return float((1 - (class_shares**2).sum()) / (2 if len(class_shares) == 2 else 1))
