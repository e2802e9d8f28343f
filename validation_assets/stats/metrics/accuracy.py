from validation_assets.records.dataset import Array, Task
from validation_assets.stats.metrics.base import (
    CLASSIFICATION,
    Allowance,
    LimitingUnits,
    Metric,
    PairedMethod,
)
from validation_assets.stats.predictions import predicted_class
from validation_assets.stats.scorers import Mean, Scorer


class AccuracyMetric(Metric):
    """The share of rows whose decided class is the true one."""

    name: str = "accuracy"
    label: str = "accuracy"
    tasks: tuple[Task, ...] = CLASSIFICATION
    higher_is_better: bool = True
    bounds: tuple[float, float] = (0.0, 1.0)
    margin: float = 0.02
    needs_probabilities: bool = True
    relative: bool = False
    allowance: Allowance = "agreeing_units"
    limiting_units: LimitingUnits = "all"
    paired_method: PairedMethod | None = "tango"
    takes_labels: bool = True
    position: int = 40

    def build(self, y: Array, prediction: Array) -> Scorer:
        return Mean(predicted_class(prediction) == y)

    def constant_error(self, class_shares: Array) -> float:
        return float(1 - class_shares.max())
