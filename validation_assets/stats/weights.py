"""How many equally weighted units some weighted ones are worth."""

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.long_arrays import is_rising, ones, rowwise, total


def kish_size(weights: Array) -> float:
    """Kish's (1965) effective sample size."""
    if not len(weights) or not (largest := weights.max()):
        return 0.0

    def powers(own: Array) -> tuple[float, float]:
        return (scaled := own / largest).sum(), scaled @ scaled

    summed, squares = total(powers, weights)
    return float(summed**2 / squares)


def unit_sums(units: Array, values: Array | None = None) -> Array:
    """The rows, or the sum of their `values`, in each unit that has any. `units` are codes from 0."""
    if is_rising(units):
        return ones(len(units)) if values is None else values
    sizes = np.bincount(units)
    return np.asarray((sizes if values is None else np.bincount(units, values))[sizes > 0])


def effective_units(codes: Array, weights: Array | None) -> int:
    """The number of different `codes`, or fewer where their rows' mean weights differ."""
    if is_rising(codes):
        return len(codes) if weights is None else round(kish_size(weights))
    sizes = np.bincount(codes)
    if weights is None:
        return int(np.count_nonzero(sizes))
    return round(kish_size(np.bincount(codes, weights)[sizes > 0] / sizes[sizes > 0]))


def units_of_rows(groups: Array | None, rows: Array) -> Array:
    """Each of these rows' unit, as a code from 0. `groups` has codes from -1, for all rows."""
    return rows if groups is None else rowwise(lambda own: groups[own] + 1, rows)


def typical_weight(weights: Array) -> float:
    """The mean weight of a row that is drawn in proportion to its weight."""
    return float(weights.sum() / kish_size(weights)) if weights.any() else 0.0
