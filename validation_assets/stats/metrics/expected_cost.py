import numpy as np

from validation_assets.records.dataset import Array, Task
from validation_assets.records.evidence import Fold
from validation_assets.records.long_arrays import picked, rowwise
from validation_assets.stats.metrics.base import (
    CLASSIFICATION,
    Allowance,
    LimitingUnits,
    Metric,
    UndefinedError,
)
from validation_assets.stats.predictions import predicted_class
from validation_assets.stats.scorers import Mean, Scorer
from validation_assets.stats.weights import typical_weight

NO_COSTS = 'no costs are given: set "costs" under "decision", or --cost-fp and --cost-fn'


class MeanCost(Mean):
    def __init__(self, costs: Array, decisions: Array) -> None:
        super().__init__(rowwise(lambda own, decided: own[np.arange(len(own)), decided], costs, decisions))
        self.at_stake = rowwise(lambda own: np.ptp(own, axis=1), costs)

    def step(self) -> float:
        return typical_weight(self.at_stake * self.denominators) / float(self.denominators.sum())


class ExpectedCostMetric(Metric):
    """The mean cost a row of the decisions, at the case's costs."""

    name: str = "expected_cost"
    label: str = "expected cost"
    tasks: tuple[Task, ...] = CLASSIFICATION
    higher_is_better: bool = False
    bounds: tuple[float, float] = (0.0, np.inf)
    margin: float = 0.05
    needs_probabilities: bool = True
    relative: bool = True
    allowance: Allowance = "flips"
    limiting_units: LimitingUnits = "minority_classes"
    takes_labels: bool = True
    optional: bool = True
    position: int = 35

    def build(self, y: Array, prediction: Array) -> Scorer:
        raise UndefinedError(NO_COSTS)

    def unweighted_in(self, fold: Fold, y: Array, backend: str) -> Scorer:
        if fold.stakes.costs is None or not len(y):
            return super().unweighted_in(fold, y, backend)
        return MeanCost(picked(fold.stakes.costs, fold.rows), predicted_class(self.answers(fold, backend)))
