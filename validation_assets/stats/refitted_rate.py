"""A share of two learners' answers, such as those that differ, which moves with every refit."""

import math
from collections.abc import Sequence

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Fold
from validation_assets.stats.periods import tested_rows
from validation_assets.stats.spread import quantile

_ARM_FACTOR = 2
"""For the effect of training that test-row noise hides. Set by `benchmarks/error_rates/changes.py`."""


def rate_over_retraining(
    as_fitted: Estimate, events: Array, folds: Sequence[Fold], units: Array, weights: Array | None
) -> Estimate:
    """Lengthened by a jackknife, in which each split leaves a fold of the training rows out.

    The arrays follow the folds' rows, end to end. Only what the splits show beyond their test rows' noise
    counts as the effect of training. The rule is Assay's own.
    """
    value, low, high = as_fitted.value, as_fitted.low, as_fitted.high
    names, codes = np.unique([fold.split for fold in folds], return_inverse=True)
    if value is None or low is None or high is None or len(names) < 2:
        return as_fitted
    sizes = [len(fold.rows) for fold in folds]
    split_of, rates, noise = codes.repeat(sizes), [], []
    for own in (split_of == split for split in range(len(names))):
        shares = np.ones(own.sum()) if weights is None else weights[own]
        rates.append(rate := np.average(events[own], weights=shares))
        noise.append((np.bincount(units[own], shares / shares.sum() * (events[own] - rate)) ** 2).sum())
    excess_variance = max(float(np.var(rates, ddof=1) - np.mean(noise)), 0.0)
    tested = tested_rows(folds, max(int(fold.rows.max()) for fold in folds) + 1)
    disjoint = max(len(tested) / float(np.mean(sizes)), 2)
    reach = quantile(as_fitted.level, len(names) - 1) * (disjoint - 1) * (excess_variance / disjoint) ** 0.5
    return as_fitted.model_copy(
        update={
            "low": max(value - math.hypot(_ARM_FACTOR * (value - low), reach), 0.0),
            "high": min(value + math.hypot(_ARM_FACTOR * (high - value), reach), 1.0),
            "estimand": f"{as_fitted.estimand}, over retraining",
            "method": "jackknife",
        }
    )
