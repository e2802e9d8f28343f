"""Deals rows into parts of given shares: evenly by class, by whole groups, or along time."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from validation_assets.records.dataset import Array, Dataset


def strata_of(dataset: Dataset) -> Array:
    """Classes numbered from the rarest, so that how they are spelled moves no row. Zeros without classes."""
    if not dataset.facts.classes:
        return np.zeros(len(dataset.rows), dtype=np.int64)
    codes = pd.factorize(dataset.rows["y"], use_na_sentinel=False)[0]
    return np.asarray(np.argsort(np.argsort(np.bincount(codes), kind="stable"))[codes])


def units_of(groups: pd.Series) -> Array:
    """Groups numbered from 0. A row with a blank group stands alone."""
    codes, names = pd.factorize(groups)
    blank = codes < 0
    codes[blank] = len(names) + np.arange(blank.sum())
    return np.asarray(codes)


def deal_rows(strata: Array, shares: Sequence[float], random: np.random.Generator) -> Array:
    """Each row's part. Every class is spread over the parts in their shares, to within a row."""
    order = random.permutation(len(strata))
    order = order[np.argsort(strata[order], kind="stable")]
    turns = np.arange(len(strata))
    parts = np.empty(len(strata), dtype=np.int64)
    if len(set(shares)) == 1:
        parts[order] = turns % len(shares)
    else:
        parts[order] = np.floor((turns + 1) * shares[1] + 0.5) > np.floor(turns * shares[1] + 0.5)
    return parts


def deal_groups(units: Array, strata: Array, shares: Sequence[float], random: np.random.Generator) -> Array:
    """Each row's part. A group goes whole to the part that most lacks rows of the group's rarest class."""
    sizes = np.bincount(units)
    rarest = np.full(len(sizes), strata.max())
    np.minimum.at(rarest, units, strata)
    order = random.permutation(len(sizes))
    # A very large group dealt late could not be evened out.
    is_small = sizes <= max(len(units) * min(shares) / 2, 2 * np.median(sizes))
    order = order[np.lexsort((is_small[order], rarest[order]))]
    choices = range(len(shares))
    totals, loads = [0.0] * len(shares), np.zeros((strata.max() + 1, len(shares))).tolist()
    parts = np.empty(len(sizes), dtype=np.int64)
    for unit, size, stratum in zip(
        order.tolist(), sizes[order].tolist(), rarest[order].tolist(), strict=True
    ):
        load = loads[stratum]
        parts[unit] = part = min(choices, key=lambda p: (load[p], totals[p]))
        load[part] += size / shares[part]
        totals[part] += size / shares[part]
    return np.asarray(parts[units])


def forward_folds(times: Array, shares: Sequence[float], purge_gap: int) -> list[tuple[Array, Array]]:
    """Each part but the first as test rows, after all earlier rows as training rows.

    Cuts fall only between different times, of which there must be as many as parts. The last `purge_gap`
    training rows are dropped, and with them any row of the same time.
    """
    _, moment, counts = np.unique(times, return_inverse=True, return_counts=True)
    rows_before = np.concatenate([[0], np.cumsum(counts)])
    cuts = [0]
    for done, share in enumerate(np.cumsum(shares)[:-1], 1):
        nearest = int(np.abs(rows_before - share * len(times)).argmin())
        cuts.append(min(max(nearest, cuts[-1] + 1), len(counts) - (len(shares) - done)))
    folds = []
    for start, end in zip(cuts[1:], [*cuts[2:], len(counts)], strict=True):
        kept = np.searchsorted(rows_before, rows_before[start] - purge_gap, side="right") - 1
        folds.append((np.flatnonzero(moment < kept), np.flatnonzero((moment >= start) & (moment < end))))
    return folds
