import numpy as np

from validation_assets.records.dataset import Array, Task
from validation_assets.stats.metrics.base import (
    Allowance,
    Metric,
)
from validation_assets.stats.scorers import RootMean, Scorer, squared_errors


class RmseMetric(Metric):
    """The root of the mean squared error."""

    name: str = "rmse"
    label: str = "RMSE"
    tasks: tuple[Task, ...] = ("regression",)
    higher_is_better: bool = False
    bounds: tuple[float, float] = (0.0, np.inf)
    margin: float = 0.02
    needs_probabilities: bool = False
    relative: bool = True
    allowance: Allowance = "none"
    position: int = 80

    def build(self, y: Array, prediction: Array) -> Scorer:
        return RootMean(squared_errors(y, prediction))
