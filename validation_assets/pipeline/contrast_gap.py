"""The difference between two scores that need not share their folds, with an interval."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from validation_assets.checks.costs import COST_METRICS
from validation_assets.records.dataset import Array
from validation_assets.records.decision import Stakes
from validation_assets.records.evidence import Evidence, Fold
from validation_assets.stats.folds import Measured
from validation_assets.stats.metrics import METRICS, UndefinedError
from validation_assets.stats.spread import Spread, serial_variance_inflation

Answers = Sequence[tuple[Array, Array]]
"""Each fold's test rows and predictions."""

_RETRAINING_INFLATION = 1.5
"""Nadeau and Bengio's 1 + n_test/n_train at three folds, as in the intervals of metrics."""


def measured(evidence: Evidence, answers: Answers) -> list[Measured]:
    """Under the case's row weights, on the folds where the metric is defined."""
    metric, stakes, cells = METRICS[COST_METRICS[evidence.facts.task]], Stakes(evidence.weights), []
    for rows, prediction in answers:
        counted = slice(None) if stakes.weights is None else stakes.weights[rows] > 0
        fold = Fold("", 0, rows[counted], 0, {"": prediction[counted]}, stakes=stakes)
        try:
            cells.append(Measured("", fold.rows, *metric.scorer_in(fold, evidence.y, "").linearised()))
        except UndefinedError:
            continue
    return cells


def mean_score(cells: Sequence[Measured]) -> float:
    return float(np.mean([cell.value for cell in cells])) if cells else np.nan


def gap_bounds(
    before: Sequence[Measured], after: Sequence[Measured], units: Array, *, in_order: bool
) -> tuple[float, float]:
    """A 95% interval of `before` less `after`. A unit's rows count as one draw, on both sides together."""
    rows = np.concatenate([cell.rows for cell in (*before, *after)])
    influence = np.concatenate(
        [sign * cell.influence / len(side) for sign, side in ((1, before), (-1, after)) for cell in side]
    )
    sizes = np.bincount(units[rows])
    if np.count_nonzero(sizes) < 2:
        return np.nan, np.nan
    by_unit = np.bincount(units[rows], influence)[sizes > 0]
    spread = Spread.of(by_unit, sizes[sizes > 0])
    inflation = _RETRAINING_INFLATION * (serial_variance_inflation(by_unit) if in_order else 1)
    return replace(spread, variance=spread.variance * inflation).around(
        mean_score(before) - mean_score(after)
    )
