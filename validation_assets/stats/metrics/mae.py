import numpy as np

from validation_assets.records.dataset import Array, Task
from validation_assets.stats.metrics.base import (
    Allowance,
    Metric,
)
from validation_assets.stats.scorers import Mean, Scorer, absolute_errors


class MaeMetric(Metric):
    """The mean absolute error."""

    name: str = "mae"
    label: str = "MAE"
    tasks: tuple[Task, ...] = ("regression",)
    higher_is_better: bool = False
    bounds: tuple[float, float] = (0.0, np.inf)
    margin: float = 0.02
    needs_probabilities: bool = False
    relative: bool = True
    allowance: Allowance = "none"
    error_power: float = 1
    position: int = 90

    def build(self, y: Array, prediction: Array) -> Scorer:
        return Mean(absolute_errors(y, prediction))
