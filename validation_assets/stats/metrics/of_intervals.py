"""Metrics of prediction intervals. `build` gets their lower and upper ends as two columns."""

import numpy as np
from pydantic import Field

from validation_assets.records.dataset import Array
from validation_assets.records.evidence import Fold
from validation_assets.stats.metrics.base import Allowance, UndefinedError
from validation_assets.stats.metrics.of_forecasts import ForecastError
from validation_assets.stats.scorers import Mean, Scorer

_NO_INTERVALS = 'there are no prediction intervals, which a prediction file gives as "lower" and "upper"'


class IntervalMetric(ForecastError):
    def answers(self, fold: Fold, backend: str) -> Array:
        ends = fold.intervals.get(backend)
        if ends is None or np.isnan(ends[fold.rows]).all():
            raise UndefinedError(_NO_INTERVALS)
        return np.asarray(ends[fold.rows])

    def scorer(self, y: Array, prediction: Array) -> Scorer:
        if prediction.ndim != 2:
            raise UndefinedError(_NO_INTERVALS)
        if reversed_ends := np.count_nonzero(prediction[:, 0] > prediction[:, 1]):
            raise UndefinedError(f'"lower" is above "upper" in {reversed_ends:,} rows')
        return super().scorer(y, prediction)


class IntervalCoverageMetric(IntervalMetric):
    """The share of targets that lie within their prediction interval, ends included."""

    name: str = "interval_coverage"
    label: str = "interval coverage"
    higher_is_better: bool = True
    bounds: tuple[float, float] = (0.0, 1.0)
    relative: bool = False
    allowance: Allowance = "flips"
    rewards_constant: bool = True
    position: int = 105

    def build(self, y: Array, prediction: Array) -> Scorer:
        return Mean((prediction[:, 0] <= y) & (y <= prediction[:, 1]))


class IntervalScoreMetric(IntervalMetric):
    """The mean width of the prediction intervals, plus a price for each miss (Gneiting and Raftery, 2007)."""

    name: str = "interval_score"
    parameter: float = Field(gt=0, lt=1)
    """The coverage that the intervals claim, such as 0.9."""
    label: str = "interval score"

    def build(self, y: Array, prediction: Array) -> Scorer:
        lower, upper = prediction.T
        missed_by = np.maximum(lower - y, 0) + np.maximum(y - upper, 0)
        return Mean(upper - lower + 2 * missed_by / (1 - self.parameter))
