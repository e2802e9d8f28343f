"""Harm that a sample can have missed, and of which its spread therefore says nothing."""

import math
from collections.abc import Sequence

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.stats.folds import Measured
from validation_assets.stats.metrics import Metric
from validation_assets.stats.predictions import LEAST_PROBABILITY
from validation_assets.stats.spread import LEVEL, quantile, unseen_share

_FAR_BEYOND = 3
"""A loss up to this many times the largest one seen is covered by the allowance for a long tail."""


def unlost_bets(y: Array, cautious: Array, bold: Array, units: int, level: float) -> float:
    """The log loss that `bold` may yet pay for outcomes that it all but rules out and `cautious` does not.

    A probability of 0 looks free until that outcome occurs once. Such outcomes are taken to be as likely as
    `cautious` says, but no likelier than a sample of so many `units` could have missed.
    """
    likely, claimed = (
        (np.column_stack([1 - own, own]) if own.ndim == 1 else own).clip(LEAST_PROBABILITY, 1)
        for own in (cautious, bold)
    )
    odds = likely / claimed
    unseen = odds > max(float(odds[np.arange(len(y)), y].max()), math.e) ** _FAR_BEYOND
    if not (chance := float(likely[unseen].sum())):
        return 0.0
    stake = float(likely[unseen] @ np.log(odds[unseen])) / chance
    return stake * min(chance / len(y), unseen_share(units, level))


def cautious_unseen_share(units: int, level: float = LEVEL) -> float:
    """`unseen_share`, with few units counted as fewer still, as Korn and Graubard (1998) count them."""
    discount = (quantile(level) / quantile(level, max(units - 1, 1))) ** 2
    return unseen_share(max(units, 1) * discount, level)


def unit_range(metric: Metric, cells: Sequence[Measured]) -> float:
    """How far one unit's own value can lie from another's.

    Without bounds, the range of zero and the rows' pseudo-values stands in, and at least the margin.
    """
    if np.isfinite(span := metric.bounds[1] - metric.bounds[0]):
        return span
    pseudo_values = [cell.value + cell.influence * len(cell.rows) for cell in cells]
    return max(float(np.ptp(np.concatenate([np.zeros(1), *pseudo_values]))), metric.margin)


def unseen_misses(values: Sequence[float], scarcest: int, level: float) -> float:
    """How far a nearly perfect AUC, average precision or F1 may be above the truth.

    `values` holds the metric by fold. The allowance fades once the `scarcest` units of the rarer class hold
    a few whole misses, since the spread then shows them.
    """
    misses = scarcest * (1 - float(np.mean(values)))
    return unseen_share(max(scarcest, 1), level) / (1 + misses) ** 2
