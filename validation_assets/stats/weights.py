"""How many equally weighted units some weighted ones are worth."""

import numpy as np

from validation_assets.records.dataset import Array


def kish_size(weights: Array) -> float:
    """Kish's (1965) effective sample size."""
    if not len(weights) or not (largest := weights.max()):
        return 0.0
    scaled = weights / largest
    return float(scaled.sum() ** 2 / (scaled @ scaled))


def effective_units(codes: Array, weights: Array | None) -> int:
    """The number of different `codes`, or fewer where their rows' mean weights differ."""
    sizes = np.bincount(codes)
    if weights is None:
        return int(np.count_nonzero(sizes))
    return round(kish_size(np.bincount(codes, weights)[sizes > 0] / sizes[sizes > 0]))


def typical_weight(weights: Array) -> float:
    """The mean weight of a row that is drawn in proportion to its weight."""
    return float(weights.sum() / kish_size(weights)) if weights.any() else 0.0
