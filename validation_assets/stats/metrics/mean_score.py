from validation_assets.records.dataset import Array, Task
from validation_assets.stats.metrics.base import Allowance, Metric
from validation_assets.stats.scorers import Mean, Scorer


class MeanScoreMetric(Metric):
    """The mean over graded outputs of their share of full marks."""

    name: str = "mean_score"
    label: str = "mean score"
    tasks: tuple[Task, ...] = ("generation",)
    higher_is_better: bool = True
    bounds: tuple[float, float] = (0.0, 1.0)
    margin: float = 0.05
    needs_probabilities: bool = False
    relative: bool = False
    allowance: Allowance = "agreeing_units"
    position: int = 110

    def build(self, y: Array, prediction: Array) -> Scorer:
        return Mean(prediction)
