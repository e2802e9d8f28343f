"""Metrics that read one point off the ranking of two classes."""

from functools import partial

import numpy as np
from pydantic import Field

from validation_assets.records.dataset import Array, Task
from validation_assets.stats.metrics.base import Allowance, Metric, one_vs_rest
from validation_assets.stats.operating_points import KolmogorovSmirnov, Lift, RecallAtPrecision
from validation_assets.stats.scorers import Scorer


class OperatingPointMetric(Metric):
    tasks: tuple[Task, ...] = ("binary",)
    higher_is_better: bool = True
    bounds: tuple[float, float] = (0.0, 1.0)
    margin: float = 0.03
    needs_probabilities: bool = False
    relative: bool = False
    allowance: Allowance = "flips"
    ranks_only: bool = True
    optional: bool = True


class KsMetric(OperatingPointMetric):
    """The Kolmogorov-Smirnov statistic: the most by which the true positive rate exceeds the false one."""

    name: str = "ks"
    label: str = "KS statistic"
    position: int = 76

    def build(self, y: Array, prediction: Array) -> Scorer:
        return one_vs_rest(KolmogorovSmirnov, y, prediction)


class LiftMetric(OperatingPointMetric):
    """The rate of positives among the highest scores, over the rate among all rows."""

    name: str = "lift"
    parameter: float = Field(gt=0, lt=1)
    """The share of rows at the top."""
    label: str = "lift"
    bounds: tuple[float, float] = (0.0, np.inf)
    margin: float = 0.1

    def build(self, y: Array, prediction: Array) -> Scorer:
        return one_vs_rest(partial(Lift, share=self.parameter), y, prediction)


class RecallAtPrecisionMetric(OperatingPointMetric):
    """The highest recall of any threshold that reaches a precision, or 0 if none does."""

    name: str = "recall_at_precision"
    parameter: float = Field(gt=0, lt=1)
    """The precision."""
    label: str = "recall with precision"
    resampled: bool = True

    def build(self, y: Array, prediction: Array) -> Scorer:
        return one_vs_rest(partial(RecallAtPrecision, precision=self.parameter), y, prediction)
