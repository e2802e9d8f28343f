"""Cohen's (1960) kappa between two raters, with an interval over independent units.

Scores are shares of full marks, and a disagreement costs its square. On two levels that is the plain kappa;
on evenly spaced levels it is the quadratically weighted one (Cohen, 1968). The interval is Assay's own,
and `benchmarks/kappa.py` measures it.
"""

import math

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.estimate import Estimate
from validation_assets.stats.bootstrap import resample
from validation_assets.stats.means import rate_interval
from validation_assets.stats.spread import LEVEL, quantile, unit_codes, unseen_share

_ESTIMAND = "Cohen's kappa, quadratically weighted on graded items"
_NO_VARIATION = 1e-12


def kappa(first: Array, second: Array) -> float | None:
    """1 is perfect agreement and 0 is chance. None where both raters gave one score throughout."""
    if not len(first):
        return None
    observed, expected = _disagreement(_moments(first, second).sum(axis=0))
    return float(1 - observed / expected) if expected > _NO_VARIATION else None


def kappa_interval(
    first: Array, second: Array, units: Array, *, items: int | None = None, seed: int = 0
) -> Estimate:
    """`units` labels each pair's case. `items` counts the things graded, where pairs repeat them."""
    codes = unit_codes(units, len(first))
    count, value = len(np.unique(codes)), kappa(first, second)
    known = Estimate(value=value, estimand=_ESTIMAND, method="cluster_bootstrap", units=count)
    if value is None:
        reason = "every grade is the same, so agreement cannot be told from chance"
        return known.model_copy(update={"reason": reason if count else "there are no grades"})
    if count < 2:
        return known.model_copy(update={"reason": "one independent unit gives no interval"})
    by_unit = np.stack([np.bincount(codes, column) for column in _moments(first, second).T])
    low, high = _bootstrap(by_unit, value, seed)

    # A bootstrap cannot draw a disagreement that was never seen, so two exact bounds stand beside it.
    observed, expected = _disagreement(by_unit.sum(axis=1))
    trials = items or len(first)
    rate = rate_interval(float(observed) * trials, trials)
    low = min(low, _at_disagreement(rate.high or 1.0, observed, expected))
    high = max(high, _at_disagreement(rate.low or 0.0, observed, expected))
    low = min(low, value - abs(value) * unseen_share(count) / (1 + np.count_nonzero(by_unit[-1])))
    return known.model_copy(update={"low": max(float(low), -1.0), "high": min(float(high), 1.0)})


def grades_needed(limit: float, scores: Array) -> int:
    """About how many graded items let a good judge clear `limit` four times in five.

    A good judge is two thirds of the way from the limit to 1. `scores` are the judge's own: the rarer one
    of its answers, the more items it takes. The variance is Bloch and Kraemer's (1989), doubled for the
    likeness of grades within a case.
    """
    margin = max(2 * (1 - limit) / 3, 0.01)
    true_kappa, score_variance = min(limit + margin, 0.999), max(float(np.var(scores)), 0.02)
    variance = (1 - true_kappa) * (
        (1 - true_kappa) * (1 - 2 * true_kappa) + true_kappa * (2 - true_kappa) / (2 * score_variance)
    )
    return math.ceil(2 * variance * ((quantile(LEVEL) + quantile(0.6)) / margin) ** 2)


def _moments(first: Array, second: Array) -> Array:
    first, second = np.asarray(first, dtype=np.float64), np.asarray(second, dtype=np.float64)
    return np.column_stack([np.ones(len(first)), first, second, first**2 + second**2, (first - second) ** 2])


def _disagreement(sums: Array) -> tuple[Array, Array]:
    """The mean squared difference as observed, and as it would be between independent raters."""
    first, second, squares, observed = sums[1:] / np.maximum(sums[0], 1)
    return observed, squares - 2 * first * second


def _bootstrap(by_unit: Array, value: float, seed: int) -> tuple[float, float]:
    """Percentiles, widened as Student's t widens a normal interval on few units."""
    count = by_unit.shape[1]

    def kappas(weights: Array) -> Array:
        observed, expected = _disagreement(by_unit @ weights)
        # A resample without variation shows no agreement beyond chance; an empty one shows nothing.
        ratio = np.divide(observed, expected, out=np.ones_like(observed), where=expected > _NO_VARIATION)
        return np.where(weights.any(axis=0), 1 - ratio, np.nan)

    low, high = np.nanquantile(resample(kappas, count, 2000, seed), [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    widening = quantile(LEVEL, count - 1) / quantile(LEVEL) * math.sqrt(count / (count - 1))
    return value - widening * max(value - low, 0), value + widening * max(high - value, 0)


def _at_disagreement(rate: float, observed: Array, expected: Array) -> float:
    """Kappa had the raters disagreed at `rate`. Where one score is rare, that moves chance as well."""
    moved = expected + max(rate - float(observed), 0) * math.sqrt(max(1 - 2 * float(expected), 0))
    return float(1 - rate / moved)
