"""Harm that a sample can have missed, and of which its spread therefore says nothing.

These allowances are Assay's own.
"""

import math
from collections.abc import Sequence

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.long_arrays import by_block, joined, total
from validation_assets.stats.folds import Measured
from validation_assets.stats.metrics import Metric
from validation_assets.stats.pairing import Pairing
from validation_assets.stats.predictions import LEAST_PROBABILITY, true_class_probability
from validation_assets.stats.spread import LEVEL, quantile, unseen_share
from validation_assets.stats.weights import unit_sums

_COVERED_LOSS_RATIO = 3
"""A loss up to this many times the largest one seen is covered by the allowance for a long tail.
A judgement, which no study set."""
_RULED_OUT_RATIO = 1e6
"""An outcome so many times less likely than the other model says is ruled out, as by an answer of 0 or 1."""


def log_loss_tail_allowance(y: Array, reference: Array, assessed: Array, units: int, level: float) -> float:
    """The log loss that `assessed` may yet pay for outcomes that it, unlike `reference`, all but rules out.

    A probability of 0 looks free until that outcome occurs once. Such outcomes are taken to be as likely as
    `reference` says, but no likelier than a sample of so many `units` could have missed.
    """

    def occurred(own_y: Array, *answers: Array) -> tuple[float, int]:
        stated = [true_class_probability(own_y, own).clip(LEAST_PROBABILITY, 1) for own in answers]
        return (ratios := stated[0] / stated[1]).max(), int(np.count_nonzero(ratios > _RULED_OUT_RATIO))

    def unseen(*answers: Array) -> tuple[float, float, int, float]:
        probability, rival = (
            (np.concatenate([1 - own, own]) if own.ndim == 1 else own).clip(LEAST_PROBABILITY, 1)
            for own in answers
        )
        beyond = (ratios := probability / rival) > min(covered, _RULED_OUT_RATIO)
        mass, losses = probability[beyond], np.log(ratios[beyond])
        denied = losses[losses > math.log(_RULED_OUT_RATIO)]
        return mass.sum(), mass @ losses, len(denied), denied.sum()

    largest, ruled_out = zip(*by_block(occurred, y, reference, assessed), strict=True)
    covered = max(float(np.max(largest)), math.e) ** _COVERED_LOSS_RATIO
    unseen_mass, excess_loss, denials, denied_loss = map(float, total(unseen, reference, assessed))
    # The reference may be too sure as well. Only the rows that rule an outcome out vouch for doing so, and
    # by Laplace's rule of succession for no probability below one in their number.
    unseen_mass += denials / (denials + 2)
    excess_loss += denied_loss / (denials + 2)
    if not unseen_mass:
        return 0.0
    mean_excess_loss = excess_loss / unseen_mass
    # A few such outcomes give a poor idea of their rate, so the allowance fades and does not vanish.
    seen_share = sum(ruled_out) / len(y)
    missed_share = unseen_share(units, level) / (1 + seen_share * units) ** 0.5
    return float(mean_excess_loss * min(max(unseen_mass / len(y) - seen_share, 0), missed_share))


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
    pseudo_values = [cell.pseudo_values for cell in cells]
    return max(float(np.ptp(joined([np.zeros(1), *pseudo_values]))), metric.margin)


def flip_allowance(step: float, pairing: Pairing, variance: float, level: float) -> float:
    """What the units that a sample can have missed would move a metric, if each row moves a fold's by `step`.

    That is Poisson's bound for no events, 3.7 units at 95%. It fades once the variance shows some.
    """
    tested = pairing.tested
    units = len(tested) if pairing.groups is None else len(unit_sums(pairing.units(tested)))
    unit_step = step * float(np.mean([len(fold.rows) for fold in pairing.folds])) / units
    if not unit_step:
        return 0.0
    return float(-math.log((1 - level) / 2) * unit_step / (1 + variance / unit_step**2) ** 0.25)


def rare_class_miss_allowance(values: Sequence[float], scarcest: int, level: float) -> float:
    """How far a nearly perfect AUC, average precision or F1 may be above the truth.

    `values` holds the metric by fold. The allowance fades once the `scarcest` units of the rarer class hold
    a few whole misses, since the spread then shows them.
    """
    misses = scarcest * (1 - float(np.mean(values)))
    return unseen_share(max(scarcest, 1), level) / (1 + misses) ** 2
