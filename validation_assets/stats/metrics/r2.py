import numpy as np

from validation_assets.records.dataset import Array, Task
from validation_assets.stats.metrics.base import (
    Allowance,
    Metric,
    UndefinedError,
)
from validation_assets.stats.scorers import ExplainedShare, Scorer


class R2Metric(Metric):
    """The share of the target's variance that the predictions explain."""

    name: str = "r2"
    label: str = "R²"
    tasks: tuple[Task, ...] = ("regression",)
    higher_is_better: bool = True
    bounds: tuple[float, float] = (-np.inf, 1.0)
    margin: float = 0.02
    needs_probabilities: bool = False
    relative: bool = False
    allowance: Allowance = "none"
    position: int = 100

    def build(self, y: Array, prediction: Array) -> Scorer:
        if y.min() == y.max():
            raise UndefinedError("the target is constant")
        return ExplainedShare(y, prediction)
