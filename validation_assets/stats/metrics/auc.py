from validation_assets.records.dataset import Array, Task
from validation_assets.stats.metrics.base import CLASSIFICATION, Allowance, Metric, PairedMethod, one_vs_rest
from validation_assets.stats.ranking import Auc
from validation_assets.stats.scorers import Scorer


class AucMetric(Metric):
    """The area under the ROC curve. Of many classes, the mean of each against the rest."""

    name: str = "auc"
    label: str = "AUC"
    tasks: tuple[Task, ...] = CLASSIFICATION
    higher_is_better: bool = True
    bounds: tuple[float, float] = (0.0, 1.0)
    margin: float = 0.01
    needs_probabilities: bool = False
    relative: bool = False
    allowance: Allowance = "rare_class_misses"
    paired_method: PairedMethod | None = "delong"
    ranks_only: bool = True
    position: int = 20

    def build(self, y: Array, prediction: Array) -> Scorer:
        return one_vs_rest(Auc, y, prediction)
