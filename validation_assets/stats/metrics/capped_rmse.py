import numpy as np
from pydantic import Field

from validation_assets.records.dataset import Array, Task
from validation_assets.records.long_arrays import rowwise
from validation_assets.stats.metrics.base import Allowance, Metric
from validation_assets.stats.scorers import RootMean, Scorer, absolute_errors


class CappedRmseMetric(Metric):
    """RMSE in which no error counts for more than a cap, so that a few extreme rows cannot decide it."""

    name: str = "capped_rmse"
    parameter: float = Field(gt=0, allow_inf_nan=False)
    """The cap, in the target's units."""
    label: str = "RMSE with errors capped"
    tasks: tuple[Task, ...] = ("regression",)
    higher_is_better: bool = False
    bounds: tuple[float, float] = (0.0, np.inf)
    margin: float = 0.02
    needs_probabilities: bool = False
    relative: bool = True
    allowance: Allowance = "none"
    error_power: float = 1

    def build(self, y: Array, prediction: Array) -> Scorer:
        return RootMean(
            rowwise(lambda own: np.minimum(own, self.parameter) ** 2, absolute_errors(y, prediction))
        )
