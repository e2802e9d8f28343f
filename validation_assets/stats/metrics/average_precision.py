from validation_assets.records.dataset import Array, Task
from validation_assets.stats.metrics.base import CLASSIFICATION, Allowance, Metric, one_vs_rest
from validation_assets.stats.ranking import AveragePrecision
from validation_assets.stats.scorers import Scorer


class AveragePrecisionMetric(Metric):
    """The mean precision at each positive row. Of many classes, the mean of each against the rest."""

    name: str = "average_precision"
    label: str = "average precision"
    tasks: tuple[Task, ...] = CLASSIFICATION
    higher_is_better: bool = True
    bounds: tuple[float, float] = (0.0, 1.0)
    margin: float = 0.03
    needs_probabilities: bool = False
    relative: bool = False
    allowance: Allowance = "rare_class_misses"
    ranks_only: bool = True
    position: int = 30

    def build(self, y: Array, prediction: Array) -> Scorer:
        return one_vs_rest(AveragePrecision, y, prediction)
