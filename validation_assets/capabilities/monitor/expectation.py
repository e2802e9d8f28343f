"""The loss to expect of rows without labels: that of reference rows with the same predictions."""

from dataclasses import dataclass

import numpy as np

from validation_assets.capabilities.monitor.baseline import score_of
from validation_assets.capabilities.monitor.log.layout import MODEL, Y
from validation_assets.capabilities.monitor.meter import Gauge, Meter, power_of, take
from validation_assets.capabilities.monitor.scale import LossScale
from validation_assets.records.dataset import Array
from validation_assets.records.hashing import stream

ASSUMPTION = "outcomes follow the predictions as they did in the reference"
_MOST_ROWS = 20_000
_PERIODS_AT_ONCE = 50


@dataclass(frozen=True)
class ExpectedChange:
    """For each line of counts by bin of prediction."""

    change: Array
    """In loss, from the reference's own."""
    variance: Array
    """From the chance in those counts."""
    reference_variance: Array
    """From the chance in the reference's labels."""


def expected_change(meter: Meter, gauge: Gauge, counts: Array) -> ExpectedChange:
    """Reweights the reference to each line's shares. Raises `UndefinedError`."""
    rows = meter.reference
    if len(rows[Y]) > _MOST_ROWS:
        rows = take(rows, stream(0, "expected quality").permutation(len(rows[Y]))[:_MOST_ROWS])
    bins = meter.baseline.score_profile.bins(score_of(rows[MODEL]))
    sizes = np.bincount(bins, minlength=counts.shape[1])
    # Rows beyond the reference's greatest prediction join its last bin. Those without one count for nothing.
    filled = np.flatnonzero(sizes)
    nearest = filled[np.minimum(filled.searchsorted(np.arange(len(sizes))), len(filled) - 1)]
    counts = counts[:, 1:] @ np.eye(len(sizes))[nearest[1:]]
    totals = np.maximum(counts.sum(axis=1), 1)
    ratios = counts / totals[:, np.newaxis] * len(bins) / np.maximum(sizes, 1)

    scorer, _ = meter.scorer(gauge, rows)
    scale = LossScale(meter.metric(gauge), power_of(scorer))
    value, influence = scorer.linearised()
    starts = range(0, len(ratios), _PERIODS_AT_ONCE)
    values = np.concatenate([scorer.weighted(ratios[at : at + _PERIODS_AT_ONCE][:, bins]) for at in starts])

    influence = influence * scale.power * value ** (scale.power - 1)
    sums, squares = (np.bincount(bins, each, len(sizes)) for each in (influence, influence**2))
    between = sums**2 / np.maximum(sizes, 1)
    return ExpectedChange(
        np.where(counts.any(axis=1), scale.loss(values) - scale.loss(value), np.nan),
        np.maximum(ratios, 1) @ between * len(bins) / totals,
        (ratios - 1) ** 2 @ (squares - between),
    )
