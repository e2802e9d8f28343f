"""Parts of the test rows, and bounds on the drop that hold in all of them at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from validation_assets.records.dataset import Array
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Fold
from validation_assets.records.grouping import spelled
from validation_assets.records.long_arrays import blocks, gathered, is_long, rowwise
from validation_assets.stats.gap import gap_interval
from validation_assets.stats.metrics import Metric, UndefinedError
from validation_assets.stats.pairing import Pairing
from validation_assets.stats.spread import LEVEL
from validation_assets.stats.threads import bears_threads, side_by_side

_MOST_NUMBERED_LEVELS = 10
MISSING, RARE = "(missing)", "(rare values)"


@dataclass(frozen=True)
class Cut:
    """A column cut into parts. `codes` holds each row's part as a position in `labels`, or -1 for none."""

    column: str
    codes: Array
    labels: Sequence[str]
    sizes: Array
    """Tested rows in each part."""
    by_quantile: bool

    def only(self, parts: Sequence[int]) -> "Cut":
        renumbered = np.full(len(self.labels) + 1, -1, dtype=np.min_scalar_type(-len(self.labels) - 1))
        renumbered[list(parts)] = np.arange(len(parts))
        labels = [self.labels[part] for part in parts]
        return replace(
            self, codes=rowwise(renumbered.take, self.codes), labels=labels, sizes=self.sizes[list(parts)]
        )


@dataclass(frozen=True)
class SliceDrop:
    column: str
    label: str
    rows: int
    drop: Estimate


def cut(column: pd.Series, tested: Array, fewest_rows: int) -> Cut:
    """By value, or into quarters where it is a quantity. Values with too few rows make one part together."""
    by_quantile = (
        column.dtype.kind in "iufM" and len(_levels(column, _MOST_NUMBERED_LEVELS)) > _MOST_NUMBERED_LEVELS
    )
    codes, names = _quarters(column) if by_quantile else _coded(column)
    sizes = np.zeros(len(names) + 1, np.int64)
    for block in blocks(len(tested)):
        found = np.bincount(codes[tested[block]] + 1)
        sizes[: len(found)] += found
    common = np.flatnonzero(sizes[1:] >= fewest_rows)
    labels = [spelled(names[position]) for position in common] + [RARE, MISSING]
    part_of = np.full(len(sizes), len(common))
    part_of[0], part_of[common + 1] = len(common) + 1, np.arange(len(common))
    totals = np.bincount(part_of, sizes, len(labels)).astype(np.int64)
    whole = Cut(
        str(column.name),
        rowwise(lambda own: part_of[own + 1].astype(np.int32), codes),
        labels,
        totals,
        by_quantile,
    )
    return whole.only(np.flatnonzero(totals >= fewest_rows).tolist())


def _levels(column: pd.Series, enough: float = np.inf) -> pd.Series:
    """Its values in order of appearance, until there are more than `enough`."""
    found = column.iloc[:0]
    for block in blocks(len(column)):
        own = column.iloc[block].drop_duplicates().dropna()
        if len(own):
            found = pd.concat([found, own]).drop_duplicates() if len(found) else own
        if len(found) > enough:
            break
    return found


def _coded(column: pd.Series) -> tuple[Array, pd.Index]:
    if not is_long(len(column)):
        codes, names = pd.factorize(column)
        return codes, names
    names = pd.Index(_levels(column))
    parts = (names.get_indexer(column.iloc[block]).astype(np.int32) for block in blocks(len(column)))
    return gathered(parts, len(column)), names


def _quarters(column: pd.Series) -> tuple[Array, list[str]]:
    values = column.array[column.notna().to_numpy()]
    # Dates with a zone, and numbers that may have gaps, are ordered as the plain values behind them.
    plain = values.asi8 if column.dtype.kind == "M" else np.asarray(values)
    plain.partition(at := (len(plain) - 1) * np.arange(1, 4) // 4)
    edges = pd.Index(plain[at], dtype=column.dtype).drop_duplicates()
    del values, plain

    def quarter(own: pd.Series) -> Array:
        codes, present = np.full(len(own), -1, np.int8), own.notna().to_numpy()
        codes[present] = edges.searchsorted(own[present])
        return codes

    codes = gathered((quarter(column.iloc[block]) for block in blocks(len(column))), len(column))
    shown = [f"{edge:%Y-%m-%d %H:%M}" if column.dtype.kind == "M" else f"{edge:.6g}" for edge in edges]
    between = [f"over {low}, up to {high}" for low, high in pairwise(shown)]
    return codes, [f"up to {shown[0]}", *between, f"over {shown[-1]}"]


def slice_drops(metric: Metric, pairing: Pairing, cuts: Sequence[Cut], family: int) -> Iterator[SliceDrop]:
    """Bonferroni's bounds: in a `family` of so many slices, all hold together 95% of the time."""
    level = 1 - (1 - LEVEL) / max(family, 1)

    def measured(column_cut: Cut, part: int) -> SliceDrop:
        inside = pairing.within(column_cut.codes == part)
        drop = gap_interval(metric, inside, level=level, by_size=True)
        if drop.value is None and (usable := with_usable_folds(metric, inside)):
            drop = gap_interval(metric, usable, level=level, by_size=True)
        return SliceDrop(column_cut.column, column_cut.labels[part], int(column_cut.sizes[part]), drop)

    slices = [(column_cut, part) for column_cut in cuts for part in range(len(column_cut.labels))]
    yield from side_by_side(lambda each: measured(*each), slices, len(pairing.y) * bears_threads(metric))


def with_usable_folds(metric: Metric, inside: Pairing) -> Pairing | None:
    """Spread over the folds, a small slice often leaves one with a single class. None if none does."""
    usable = [fold for fold in inside.folds if _has_value(metric, inside, fold)]
    return replace(inside, folds=usable) if 0 < len(usable) < len(inside.folds) else None


def _has_value(metric: Metric, pairing: Pairing, fold: Fold) -> bool:
    try:
        metric.scorer_in(fold, pairing.y, pairing.incumbent)
    except UndefinedError:
        return False
    return True
