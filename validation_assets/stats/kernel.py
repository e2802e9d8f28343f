"""The compiled loop of the bootstrap. Importing this module imports numba."""

import numpy as np
from numba import njit

from validation_assets.records.dataset import Array


@njit(cache=True, nogil=True, error_model="numpy")  # type: ignore[untyped-decorator]
def sweep(counts: Array, units: Array, positive: Array, opens_run: Array, by_precision: bool) -> Array:
    """AUC or average precision for every column of `counts`, in one pass from the highest score down.

    A row's weights are adjacent bytes, so each inner loop is a few vector instructions.
    """
    lanes, rows = counts.shape[1], len(units)
    hits, misses = np.zeros(lanes, np.int32), np.zeros(lanes, np.int32)
    hits_before, misses_before = np.zeros(lanes, np.int32), np.zeros(lanes, np.int32)
    area = np.zeros(lanes)
    for row in range(rows):
        unit = units[row]
        if positive[row]:
            for lane in range(lanes):
                hits[lane] += counts[unit, lane]
        else:
            for lane in range(lanes):
                misses[lane] += counts[unit, lane]
        if row + 1 < rows and not opens_run[row + 1]:
            continue
        if by_precision:
            for lane in range(lanes):
                called = max(np.float64(hits[lane]) + np.float64(misses[lane]), 1.0)
                area[lane] += np.float64(hits[lane] - hits_before[lane]) * np.float64(hits[lane]) / called
        else:
            for lane in range(lanes):
                passed = np.float64(misses[lane]) - np.float64(misses_before[lane])
                area[lane] += passed * (np.float64(hits[lane]) + np.float64(hits_before[lane]))
        for lane in range(lanes):
            hits_before[lane], misses_before[lane] = hits[lane], misses[lane]
    for lane in range(lanes):
        area[lane] /= np.float64(hits[lane]) * (1.0 if by_precision else 2.0 * misses[lane])
    return area
