"""A score interval for the difference of two binary F1 scores on the same rows."""

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.long_arrays import total
from validation_assets.stats.spread import LEVEL, quantile

# The kinds of row that F1 counts, as bits: positive, claimed by the incumbent, claimed by the candidate.
_POSITIVE, *_CLAIMED = ((np.arange(1, 8) >> shift) & 1 for shift in (2, 1, 0))
_HITS, _CLAIMS = 2 * _POSITIVE * np.array(_CLAIMED), _POSITIVE + np.array(_CLAIMED)
_PSEUDOCOUNT = 1e-4
"""Added to every count, so that a kind that was never seen can grow when the counts are tilted."""
_STEPS = 50


def f1_interval(
    actual: Array, old: Array, new: Array, row_weight: float = 1.0, level: float = LEVEL
) -> tuple[float, float]:
    """Bounds on the old F1 less the new. Each row counts as `row_weight` independent ones.

    Assay's own construction, by inverting Pearson's chi-squared test.
    As in Tango's (1998), each bound is judged by the variance that it would have if it were the truth.
    So a kind of row that was never seen may still exist, and few true positives need no further allowance.
    """
    kinds = total(
        lambda *bits: np.bincount(4 * bits[0] + 2 * bits[1] + bits[2], minlength=8), actual, old, new
    )
    counts = row_weight * kinds[1:] + _PSEUDOCOUNT
    critical_value = quantile(level)
    return _extreme(counts, critical_value, -1), _extreme(counts, critical_value, 1)


def _extreme(counts: Array, critical_value: float, sign: int) -> float:
    gradient = sign * _drop(counts)[1]
    for step in range(1, _STEPS):
        drop, latest = _drop(_tilted(counts, gradient, critical_value))
        if np.abs(sign * latest - gradient).max() < 1e-3 * np.abs(gradient).max():
            break
        # Shrinking steps, since two kinds that were never seen can take turns at being the likelier.
        gradient += (sign * latest - gradient) / step**0.5
    return drop


def _tilted(counts: Array, gradient: Array, critical_value: float) -> Array:
    """The likeliest counts for a drop that lies `critical_value` standard errors up the gradient."""
    from scipy.optimize import brentq

    def excess(tilt: float) -> float:
        return float((counts * (tilt * gradient) ** 2 / (1 - tilt * gradient)).sum()) - critical_value**2

    steepest = (1 - 1e-9) / gradient.max()
    return np.asarray(counts / (1 - brentq(excess, 0, steepest) * gradient))


def _drop(counts: Array) -> tuple[float, Array]:
    """The drop in F1, and its derivative by each count."""
    claims = _CLAIMS @ counts
    scores = _HITS @ counts / claims
    slopes = (_HITS - scores[:, np.newaxis] * _CLAIMS) / claims[:, np.newaxis]
    return float(scores[0] - scores[1]), slopes[0] - slopes[1]
