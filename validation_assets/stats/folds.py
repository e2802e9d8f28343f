"""A quantity measured within each fold, and its interval over all of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.stats.spread import Spread


@dataclass(frozen=True)
class Measured:
    """A value on one cell's test rows, with its derivative by each row's weight."""

    split: str
    rows: Array
    train_size: int
    value: float
    influence: Array


@dataclass(frozen=True)
class Pooled:
    value: float
    units: int
    spread: Spread | None
    """None where there is one unit only."""
    retrained: bool
    """The spread allows for training on other rows."""


def pool(cells: Sequence[Measured], groups: Array | None, *, learners: bool, by_size: bool = False) -> Pooled:
    """The mean over cells. All of a unit's rows, repeats and seeds count as one draw."""
    weights = np.array([len(cell.rows) if by_size else 1 for cell in cells], dtype=np.float64)
    weights /= weights.sum()
    values = np.array([cell.value for cell in cells])
    value = float(weights @ values)
    units = [cell.rows if groups is None else groups[cell.rows] + 1 for cell in cells]
    everyone = np.concatenate(units)
    sizes = np.bincount(everyone)
    present = sizes > 0
    if (count := int(present.sum())) < 2:
        return Pooled(value, count, None, False)
    influence = np.concatenate([weight * cell.influence for weight, cell in zip(weights, cells, strict=True)])
    spread = Spread.of(np.bincount(everyone, influence)[present], sizes[present])
    names, split_of = np.unique([cell.split for cell in cells], return_inverse=True)
    if not learners or len(names) < 2:
        return Pooled(value, count, spread, False)
    by_split = np.bincount(split_of, values) / np.bincount(split_of)
    tested = np.mean([len(cell.rows) for cell in cells])
    trained = np.mean([cell.train_size for cell in cells])
    corrected = (1 / len(names) + tested / trained) * by_split.var(ddof=1)
    if corrected > spread.variance:
        spread = Spread(corrected, len(names) - 1)
    return Pooled(value, count, spread, True)
