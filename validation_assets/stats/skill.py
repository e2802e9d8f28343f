"""Whether one model's answers have anything to do with the target."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from validation_assets.records.dataset import Array
from validation_assets.records.evidence import Fold

SHOWN = 1.96
"""Standard errors from which a ranking counts as better than chance."""


@dataclass(frozen=True)
class Skill:
    """Each `z` is in standard errors, and takes a group for one row."""

    ranking_z: Array
    """Of Spearman's correlation with the target; one for each class against the rest, if there are many."""
    error_ratio: float
    """The squared error over that of the best constant."""
    excess_error_z: float

    @property
    def is_shown(self) -> bool:
        return bool(self.ranking_z.sum() / np.sqrt(len(self.ranking_z)) > SHOWN)


def skill_of(y: Array, folds: Sequence[Fold], backend: str, groups: Array | None = None) -> Skill | None:
    """None where the target does not vary. Ranks are taken within a fold, since each has its own model."""
    folds = [fold for fold in folds if len(fold.rows)]
    if not folds:
        return None
    rows = np.concatenate([fold.rows for fold in folds])
    answers = [fold.predictions[backend].reshape(len(fold.rows), -1) for fold in folds]
    width = answers[0].shape[1]
    truths = [
        (y[fold.rows, None] == np.arange(width) if width > 1 else y[fold.rows, None]) * 1.0 for fold in folds
    ]
    truth, answer = np.concatenate(truths), np.concatenate(answers)
    if not (varies := np.ptp(truth, axis=0) > 0).any():
        return None
    unit = np.unique(rows if groups is None else groups[rows], return_inverse=True)[1]
    one, other = (np.concatenate([_centred_ranks(part) for part in parts]) for parts in (truths, answers))
    # Under no association the products have mean zero, so their sums by unit give the standard error.
    products = np.array([np.bincount(unit, column) for column in (one * other).T[varies]])
    by_chance = np.sqrt((one**2).sum(axis=0) * (other**2).sum(axis=0) / len(np.unique(rows)))[varies]
    spread = by_chance if groups is None else np.maximum(by_chance, np.linalg.norm(products, axis=1))
    ranking_z = np.divide(products.sum(axis=1), spread, out=np.zeros(len(spread)), where=spread > 0)

    error, constant = (((truth - own) ** 2).sum(axis=1) for own in (answer, truth.mean(axis=0)))
    excess = np.bincount(unit, error - constant)
    excess_z = excess.sum() / (excess.std() * np.sqrt(len(excess)) or 1e-300)
    return Skill(ranking_z, float(error.sum() / constant.sum()), float(excess_z))


def _centred_ranks(values: Array) -> Array:
    return np.asarray((rankdata(values, axis=0) - (len(values) + 1) / 2) / len(values))
