"""The one bootstrap: units drawn with Poisson weights, a block of resamples at a time.

The Poisson bootstrap is Hanley and MacGibbon's (2006).
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.hashing import stream

_STEPS = (94, 189, 235, 251, 255)
"""A random byte's weight is the number of these that it reaches: Poisson(1) to within 1/256, with a mean
and a variance of exactly 1."""
_LANES = 64
_IN_CACHE = 1 << 17
_BYTES_IN_FLIGHT = 1 << 28


def resample(statistic: Callable[[Array], Array], units: int, resamples: int, seed: int) -> Array:
    """`statistic` of each block of weights (units by resamples, one byte each), joined.

    Every block has its own random stream, so the result does not depend on the number of cores.
    """
    lanes = _LANES * max(1, min(_IN_CACHE // (units * _LANES), -(-resamples // _LANES)))
    blocks = range(-(-resamples // lanes))

    def one(block: int) -> Array:
        return statistic(draw_counts(stream(seed, "bootstrap", block), units, lanes))

    if units * _LANES < _IN_CACHE:
        return np.concatenate([one(block) for block in blocks])[:resamples]
    from threadpoolctl import threadpool_limits

    threads = max(1, min(os.cpu_count() or 1, _BYTES_IN_FLIGHT // (units * lanes)))
    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        return np.concatenate(list(pool.map(one, blocks)))[:resamples]


def draw_counts(rng: np.random.Generator, units: int, lanes: int) -> Array:
    counts = np.zeros(units * lanes, dtype=np.uint8)
    for start in range(0, len(counts), _IN_CACHE):
        part = counts[start : start + _IN_CACHE]
        noise = np.asarray(rng.bit_generator.random_raw(len(part) // 8)).view(np.uint8)
        for step in _STEPS:
            part += (noise >= step).view(np.uint8)
    return counts.reshape(units, lanes)
