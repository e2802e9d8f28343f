"""How far two samples are apart: the largest difference in the share of rows with some values."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from validation_assets.capabilities.leakage.association import binned, codes_of
from validation_assets.records.dataset import Array
from validation_assets.records.errors import listed

_PAIRED_COLUMNS = 30
_BINS = 4
_LEVELS = 8


class ShareGap(NamedTuple):
    columns: tuple[str, ...]
    size: float
    """From 0 to 1."""
    example: str
    """Where the two differ most, in words."""


def gaps_between(table: pd.DataFrame, is_test: Array, half: Array) -> list[ShareGap]:
    """For each column and for pairs. `table` holds both samples, and `half` parts each in two at random."""
    # Summed over a set of rows, these give the set's share of the test rows less its share of the population.
    signed = np.where(is_test, 1 / is_test.sum(), -1 / (~is_test).sum())
    found, coarse = [], {}
    for name, column in table.items():
        if column.dtype.kind == "f":
            found.append(_of_numbers(name, column.to_numpy(), is_test, signed))
            coarse[name] = codes_of(binned(np.nan_to_num(column.to_numpy(), nan=-np.inf), _BINS))
        else:
            found.append(_of_categories(name, column, is_test, signed, half))
            codes = codes_of(column)
            coarse[name] = np.minimum(np.argsort(np.argsort(-np.bincount(codes)))[codes], _LEVELS - 1)
    for first, second in combinations(list(coarse)[:_PAIRED_COLUMNS], 2):
        size = _cross_fitted(coarse[first] * _LEVELS + coarse[second], signed, half)
        found.append(ShareGap((first, second), size, f"{first} and {second} go together differently"))
    return found


def _of_numbers(name: str, values: Array, is_test: Array, signed: Array) -> ShareGap:
    """Kolmogorov and Smirnov's distance, with gaps as a value of their own."""
    distinct, level = np.unique(values[np.isfinite(values)], return_inverse=True)
    by_value = np.bincount(level, signed[np.isfinite(values)])
    sets = {"is empty": ~np.isfinite(values)}
    if len(distinct):
        upper, lower = (np.abs(each.cumsum()).argmax() for each in (by_value, by_value[::-1]))
        sets[f"is at most {distinct[upper]:g}"] = values <= distinct[upper]
        sets[f"is at least {distinct[::-1][lower]:g}"] = values >= distinct[::-1][lower]
    what = max(sets, key=lambda what: round(abs(signed[sets[what]].sum()), 9))
    return ShareGap(
        (name,), float(abs(signed[sets[what]].sum())), _shares(f"{name} {what}", sets[what], is_test)
    )


def _of_categories(name: str, column: pd.Series, is_test: Array, signed: Array, half: Array) -> ShareGap:
    codes, levels = pd.factorize(column, use_na_sentinel=False)
    by_level = np.bincount(codes, signed)
    top = int(np.abs(by_level).argmax())
    leaning = [at for at in np.argsort(-np.abs(by_level))[:3] if by_level[at] / (by_level[top] or 1) >= 0.5]
    spelled = listed("empty" if pd.isna(levels[at]) else f'"{levels[at]}"' for at in leaning)
    example = _shares(
        f"{name} is {'one of ' * (len(leaning) > 1)}{spelled}", np.isin(codes, leaning), is_test
    )
    # The halves understate a distance that is not far above their noise.
    size = max(_cross_fitted(codes, signed, half), float(abs(by_level[leaning].sum())))
    return ShareGap((name,), size, example)


def _cross_fitted(codes: Array, signed: Array, half: Array) -> float:
    """The total variation distance. Each half picks the other's levels, lest many levels inflate it."""
    first, second = (np.bincount(codes, signed * rows) for rows in (half, ~half))
    return max(float(np.sign(first) @ second + np.sign(second) @ first) / 2, 0.0)


def _shares(claim: str, rows: Array, is_test: Array) -> str:
    return f"{claim} in {rows[is_test].mean():.0%} of test rows and {rows[~is_test].mean():.0%} of the sample"
