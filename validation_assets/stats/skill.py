"""Whether one model's answers have anything to do with the target."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.evidence import Evidence, Fold
from validation_assets.records.hashing import content_hash
from validation_assets.records.long_arrays import (
    as_floats,
    by_block,
    is_rising,
    joined,
    picked,
    rowwise,
    times,
    total,
)
from validation_assets.stats.ordering import Ordering
from validation_assets.stats.spread import dense_codes
from validation_assets.stats.weights import unit_sums, units_of_rows

SHOWN = 1.96
"""Standard errors from which a ranking counts as better than chance."""
_FEWEST_ROWS = 10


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
    rows, answers = joined([fold.rows for fold in folds]), [fold.predictions[backend] for fold in folds]
    targets = [picked(y, fold.rows) for fold in folds]
    width = 1 if answers[0].ndim == 1 else answers[0].shape[1]
    unit = None if groups is None and is_rising(rows) else dense_codes(units_of_rows(groups, rows))
    tested = len(rows) if unit is None else len(unit_sums(rows))
    ranking_z, excess, errors = [], None, np.zeros(2)
    for column in range(width):
        truths = targets if width == 1 else [as_floats(own == column) for own in targets]
        stated = [own if own.ndim == 1 else own[:, column] for own in answers]
        truth = joined(truths)
        if truth.min() < truth.max():
            ranking_z.append(_ranking_z(truths, stated, tested, None if groups is None else unit))
        own_errors, own_excess = _against_constant(truth, joined(stated))
        errors += own_errors
        excess = own_excess if excess is None else rowwise(np.add, excess, own_excess)
    if not ranking_z or excess is None:
        return None
    excess = excess if unit is None else np.bincount(unit, excess)
    mean = excess.mean()
    spread = np.sqrt(total(lambda own: ((own - mean) ** 2).sum(), excess))
    return Skill(np.array(ranking_z), float(errors[0] / errors[1]), float(excess.sum() / (spread or 1e-300)))


def _against_constant(truth: Array, answer: Array) -> tuple[Array, Array]:
    """The summed squared errors of the answers and of the best constant, and each row's difference."""
    constant = truth.mean()

    def errors(own_truth: Array, own: Array) -> Array:
        return np.array([(own_truth - own) ** 2, (own_truth - constant) ** 2])

    sums = total(lambda *rows: errors(*rows).sum(axis=1), truth, answer)
    return sums, rowwise(lambda *rows: np.subtract(*errors(*rows)), truth, answer)


def _ranking_z(truths: list[Array], answers: list[Array], tested: int, groups: Array | None) -> float:
    one, other = (joined([_centred_ranks(part) for part in parts]) for parts in (truths, answers))
    products, *squares = total(lambda a, b: [(a * b).sum(), (a**2).sum(), (b**2).sum()], one, other)
    spread = np.sqrt(squares[0] * squares[1] / tested)
    if groups is not None:
        # Under no association the products have mean zero, so their sums by unit give the standard error.
        spread = max(spread, np.linalg.norm(np.bincount(groups, times(one, other))))
    return float(products / spread) if spread > 0 else 0.0


def equal_to_target(y: Array, answers: Array, is_classes: bool) -> bool:
    if len(y) < _FEWEST_ROWS:
        return False
    if not is_classes:
        return all(by_block(partial(np.allclose, rtol=1e-6, atol=1e-9 * np.ptp(y)), answers, y))
    # One answer for each class, as 0.01 and 0.99, is the target too.
    labels = np.flatnonzero(np.bincount(y))
    firsts = answers[[(y == label).argmax() for label in labels]]
    are_constant = all(
        by_block(lambda own, stated: (stated == firsts[labels.searchsorted(own)]).all(), y, answers)
    )
    return are_constant and len({first.tobytes() for first in firsts}) == len(labels)


def _centred_ranks(values: Array) -> Array:
    return rowwise(lambda ranks: (ranks - (len(values) + 1) / 2) / len(values), _midranks(values))


def _midranks(values: Array) -> Array:
    """As `scipy.stats.rankdata`, whose import takes a second."""
    count = len(values)
    if np.count_nonzero(is_one := values == 1) + (zeros := np.count_nonzero(values == 0)) == count:
        return rowwise(lambda own: np.where(own, (zeros + 1 + count) / 2, (1 + zeros) / 2), is_one)
    ordering = Ordering.of(values)
    sizes = ordering.sizes()
    return ordering.by_row(lambda _, runs: count - ordering.starts[runs] - (sizes[runs] - 1) / 2)
