"""A quantity measured within each fold, and its interval over all of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.evidence import Fold
from validation_assets.records.long_arrays import is_rising, joined, ones, rowwise, times, where
from validation_assets.stats.bootstrap import resample
from validation_assets.stats.metrics import Metric, UndefinedError
from validation_assets.stats.scorers import Scorer
from validation_assets.stats.spread import Spread, serial_variance_inflation
from validation_assets.stats.weights import effective_units, unit_sums, units_of_rows

_FOLD_OVERLAP_INFLATION = 1.5
"""A row counts in its own fold and again through the other folds' models, which makes the folds' errors
correlate. The factor is Nadeau and Bengio's 1 + n_test/n_train at three folds. `benchmarks/error_rates`
shows that it does not shrink with more folds."""
_RESAMPLES = 192


@dataclass(frozen=True)
class Measured:
    """A value on one cell's test rows, with its derivative by each row's weight."""

    split: str
    rows: Array
    value: float
    influence: Array
    weights: Array | None = None
    replicates: Array | None = None
    """Its values in a bootstrap that all cells share. They then give the variance."""

    @property
    def row_weights(self) -> Array:
        return ones(len(self.rows)) if self.weights is None else self.weights

    @property
    def size(self) -> float:
        return float(len(self.rows) if self.weights is None else self.weights.sum())

    @property
    def pseudo_values(self) -> Array:
        """Each row's own value, of which the cell's is the weighted mean."""
        size = self.size
        return rowwise(
            lambda own, weight: self.value + own * (size / weight), self.influence, self.row_weights
        )


@dataclass(frozen=True)
class Pooled:
    value: float
    units: int
    """Under weights, as many equal units as they are worth."""
    spread: Spread | None
    """None where there is one unit only."""
    retrained: bool
    """The spread allows for training on other rows."""


def scorers_by_fold(metric: Metric, y: Array, folds: Sequence[Fold], backend: str) -> list[Scorer]:
    """Raises `UndefinedError` if any fold has no value: leaving that fold out would flatter the rest."""
    if not folds:
        raise UndefinedError("no cell was finished by all backends")
    scorers = []
    for fold in folds:
        try:
            scorers.append(metric.scorer_in(fold, y, backend))
        except UndefinedError as error:
            local = len(folds) > 1 and fold.rule(backend).source != "labels"
            raise UndefinedError(f"in split {fold.split}, {error}" if local else str(error)) from None
    return scorers


def measure(
    metric: Metric,
    scorers: Sequence[Scorer],
    folds: Sequence[Fold],
    groups: Array | None,
    *,
    in_order: bool = False,
) -> list[Measured]:
    """Each fold's scorer, ready to be pooled. Backends on the same folds get the same resamples."""
    cells = [
        Measured(fold.split, fold.rows, *scorer.linearised(), fold.weights)
        for fold, scorer in zip(folds, scorers, strict=True)
    ]
    if not metric.resampled:
        return cells
    units = [units_of_rows(groups, cell.rows) for cell in cells]
    present = np.unique(np.concatenate(units))
    codes = [np.searchsorted(present, cell_units) for cell_units in units]

    def values(counts: Array) -> Array:
        return np.column_stack([one.resampled(counts, own) for one, own in zip(scorers, codes, strict=True)])

    drawn = resample(values, len(present), _RESAMPLES, 0)
    cells = [replace(cell, replicates=column) for cell, column in zip(cells, drawn.T, strict=True)]
    if in_order:  # Only a jackknife over the periods shows whether neighbours err alike.
        left_out = np.nan_to_num(
            [cell.value for cell in cells] - values(1 - np.eye(len(present), dtype=np.uint8))
        )
        cells = [
            replace(cell, influence=change[own] / np.bincount(own)[own])
            for cell, change, own in zip(cells, left_out.T, codes, strict=True)
        ]
    return cells


def pool(
    cells: Sequence[Measured],
    groups: Array | None,
    *,
    learners: bool,
    by_size: bool = False,
    in_order: bool = False,
) -> Pooled:
    """The mean over cells, with a cluster-robust variance (Liang and Zeger, 1986).

    All of a unit's rows, repeats and seeds count as one draw.
    `in_order` says that the groups are consecutive periods of time.
    """
    weights = np.array([cell.size if by_size else 1 for cell in cells], dtype=np.float64)
    weights /= weights.sum()
    value = float(weights @ np.array([cell.value for cell in cells]))
    if len(cells) > 1:
        # Centred within its fold, the influence of a fold's only row or group would be nothing.
        cells = [
            replace(cell, influence=cell.influence + (cell.value - value) * cell.row_weights / cell.size)
            for cell in cells
        ]
    elif groups is None and not in_order and _is_plain(cells[0]):
        return Pooled(value, len(cells[0].rows), Spread.of(cells[0].influence), False)
    units = [units_of_rows(groups, cell.rows) for cell in cells]
    all_units = joined(units)
    row_weights = None if cells[0].weights is None else joined([cell.row_weights for cell in cells])
    if (count := effective_units(all_units, row_weights)) < 2:
        return Pooled(value, count, None, False)
    influence = joined([times(cell.influence, weight) for weight, cell in zip(weights, cells, strict=True)])
    sizes = unit_sums(all_units, row_weights)
    unit_influence, sizes = (where(own, sizes > 0) for own in (unit_sums(all_units, influence), sizes))
    spread = Spread.of(unit_influence, sizes)
    if cells[0].replicates is not None:
        spread = Spread.of_replicates(weights @ np.array([cell.replicates for cell in cells]), sizes)
    variance_inflation = serial_variance_inflation(unit_influence) if in_order else 1.0
    spread = replace(
        spread,
        variance=spread.variance * variance_inflation,
        degrees_of_freedom=max(spread.degrees_of_freedom / variance_inflation, 1),
    )
    if not learners or len({cell.split for cell in cells}) < 2:
        return Pooled(value, count, spread, False)
    return Pooled(value, count, _over_retraining(spread, cells, units, variance_inflation), True)


def _is_plain(cell: Measured) -> bool:
    """Two or more rows of equal weight, each once, so that there is nothing to sum by unit."""
    rows = cell.rows
    return cell.weights is None and cell.replicates is None and len(rows) > 1 and is_rising(rows)


def _over_retraining(
    as_fitted: Spread, cells: Sequence[Measured], units: Sequence[Array], variance_inflation: float
) -> Spread:
    """Assay's own corrected t, after Nadeau and Bengio (2003).

    Theirs scales the variance between folds, which a handful of folds give badly. Most of that variance is
    test-row noise, which the rows give well. So the rows' variance is scaled, and only what the folds
    show beyond it is taken from the folds.
    """
    split_of = np.unique([cell.split for cell in cells], return_inverse=True)[1]
    by_split = np.bincount(split_of, [cell.value for cell in cells]) / np.bincount(split_of)
    within_fold_variances = [
        (np.bincount(cell_units, cell.influence) ** 2).sum()
        if cell.replicates is None
        else np.var(cell.replicates[np.isfinite(cell.replicates)])
        for cell_units, cell in zip(units, cells, strict=True)
    ]
    excess_variance = max(
        float(by_split.var(ddof=1) - variance_inflation * np.mean(within_fold_variances)), 0.0
    )
    tested = np.count_nonzero(np.bincount(np.concatenate([cell.rows for cell in cells])))
    disjoint_folds = tested / float(np.mean([len(cell.rows) for cell in cells]))
    scaled = replace(as_fitted, variance=as_fitted.variance * _FOLD_OVERLAP_INFLATION)
    return scaled.plus(Spread(excess_variance / disjoint_folds, len(by_split) - 1))
