"""Whether one model's answers have anything to do with the target."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.evidence import Evidence, Fold
from validation_assets.records.hashing import content_hash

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


def skill_in(evidence: Evidence, folds: Sequence[Fold], backend: str) -> Skill | None:
    """`skill_of`, once for all the checks that ask about the same rows."""
    key = "skill", backend, *((fold.split, fold.seed, content_hash(fold.rows.tobytes())) for fold in folds)
    if key not in evidence.memo:
        evidence.memo[key] = skill_of(evidence.y, folds, backend, evidence.groups)
    found: Skill | None = evidence.memo[key]
    return found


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
    unit = rows if groups is None else groups[rows] + 1
    unit = (np.cumsum(np.bincount(unit) > 0) - 1)[unit]
    one, other = (np.concatenate([_centred_ranks(part) for part in parts]) for parts in (truths, answers))
    # Under no association the products have mean zero, so their sums by unit give the standard error.
    products = np.array([np.bincount(unit, column) for column in (one * other).T[varies]])
    by_chance = np.sqrt((one**2).sum(axis=0) * (other**2).sum(axis=0) / np.count_nonzero(np.bincount(rows)))[
        varies
    ]
    spread = by_chance if groups is None else np.maximum(by_chance, np.linalg.norm(products, axis=1))
    ranking_z = np.divide(products.sum(axis=1), spread, out=np.zeros(len(spread)), where=spread > 0)

    del one, other, products
    error, constant = (((truth - own) ** 2).sum(axis=1) for own in (answer, truth.mean(axis=0)))
    excess = np.bincount(unit, error - constant)
    excess_z = excess.sum() / (excess.std() * np.sqrt(len(excess)) or 1e-300)
    return Skill(ranking_z, float(error.sum() / constant.sum()), float(excess_z))


def _centred_ranks(values: Array) -> Array:
    return np.asarray(
        (np.array([_midranks(column) for column in values.T]).T - (len(values) + 1) / 2) / len(values)
    )


def _midranks(values: Array) -> Array:
    """As `scipy.stats.rankdata`, whose import takes a second."""
    if (is_one := values == 1).sum() + (zeros := (values == 0).sum()) == len(values):
        return np.asarray(np.where(is_one, (zeros + 1 + len(values)) / 2, (1 + zeros) / 2))
    order = np.argsort(values)
    ends = np.append(np.flatnonzero(np.diff(values[order])) + 1, len(values))
    counts, ranks = np.diff(ends, prepend=0), np.empty(len(values))
    ranks[order] = np.repeat(ends - (counts - 1) / 2, counts)
    return ranks
