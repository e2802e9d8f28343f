"""What one row, more extreme than any in the sample, would do to a metric of a long-tailed target.

A few rows in 100,000 can decide a squared error, and most samples hold none of them, so no spread shows them.
The sample does show how long the tail is, and how far each model follows it. The rule is Assay's own, and its
constants were set on the tuning half of `benchmarks/real_rates`, unless they say otherwise.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.decision import Stakes
from validation_assets.records.long_arrays import (
    divided,
    is_rising,
    joined,
    picked,
    row_numbers,
    rowwise,
    times,
)
from validation_assets.stats.metrics import Metric, UndefinedError
from validation_assets.stats.ordering import largest
from validation_assets.stats.pairing import Pairing
from validation_assets.stats.spread import LEVEL
from validation_assets.stats.weights import kish_size, unit_sums

_LONG_TAIL_KURTOSIS = 4.5
"""A normal target has 3, and an exponential one 9."""
_FEWEST_IN_TAIL, _MOST_IN_TAIL = 4, 30
_RARITY = 30
"""The imagined row is as extreme as the worst in a sample so many times as large."""
_STEEPEST_TAIL, _LEAST_REACH = 0.35, 1.25
"""Hill's index is noisy, so it is cut off. The row is at least so much further out than any seen."""
_STEEPEST_SHARED_TAIL = 0.5
"""For a row that no model follows. From this index on, a tail has no finite variance."""
_BEYOND_DOUBT = 0.6
"""So steep an index is no noise, and is cut off only at 1. Set after the held-out half had been seen."""
_UNEVEN_KURTOSIS = 40
"""Of the units' parts in a drop. Those of normal errors have 9 to 15."""
_HARM_RARITY, _MOST_HARM_IN_MARGINS = 5, 2.5


@dataclass(frozen=True)
class ExtremeRow:
    """An imagined row, like the sample's `source` but further out."""

    source: int
    """A position in the pairing's `stacked` answers."""
    copies: int
    """Its unit holds so many such answers."""
    target: float
    following: tuple[float, float]
    """The incumbent's and the candidate's answer, if each follows the target as it does in the sample."""
    stalled: tuple[float, float]
    """The same, if neither goes beyond its furthest answer in the sample."""


@dataclass(frozen=True)
class Widened:
    low: float
    high: float
    target: float = math.nan
    """Of the imagined row that moved the upper bound, if one did."""


def extremes_caveat(metric: Metric, target: float = math.nan) -> str:
    """Why an interval is long, and the way to a verdict. `target` is that of the imagined row."""
    said = f"A few extreme rows can decide {metric.label}, so the interval allows for one more"
    if not math.isnan(target):
        said += f", with a target of {float(f'{target:.2g}'):,.10g} that the model does not follow"
    way = " For a verdict, use mae, rmsle for a log scale, or capped_rmse@CAP with a cap on errors."
    return f"{said}.{way * (metric.error_power > 1)}"


def extreme_rows(pairing: Pairing, steepest: float = _STEEPEST_TAIL) -> Iterator[ExtremeRow]:
    """One for each end of the target that has a long tail."""
    rows, *answers = pairing.stacked
    y = picked(pairing.y, rows)
    if _kurtosis(y) <= _LONG_TAIL_KURTOSIS:
        return
    centre, units = float(np.median(y)), pairing.units(rows)
    count = _tail_size(units)
    for sign in (1, -1):
        distance = _beyond(y, centre, sign)
        tail = _furthest_units(distance, units, count)
        if (reach := _extrapolated(distance[tail], steepest=steepest)) <= distance.max():
            continue
        following, stalled = [], []
        for own in (_beyond(side, centre, sign) for side in answers):
            in_proportion = reach * own[tail].sum() / distance[tail].sum()
            furthest = max(_extrapolated(own[_furthest_units(own, units, count)]), own.max())
            following.append(centre + sign * min(in_proportion, furthest, reach))
            stalled.append(centre + sign * min(in_proportion, own.max(), reach))
        copies = round(np.count_nonzero(distance >= distance[tail[-1]]) / len(tail))
        yield ExtremeRow(
            int(tail[0]),
            1 if is_rising(units) else min(copies, int(np.bincount(units)[units[tail]].max())),
            centre + sign * reach,
            (following[0], following[1]),
            (stalled[0], stalled[1]),
        )


def _beyond(values: Array, centre: float, sign: int) -> Array:
    return rowwise(lambda own: sign * (own - centre), values)


def with_extreme_row(
    metric: Metric, pairing: Pairing, low: float, high: float, level: float, *, alone: bool = False
) -> Widened:
    """The bounds of the drop, if such a row came and one of the two followed it while the other stalled.

    With `alone`, they are those of the candidate's own value.
    """
    widened = Widened(low, high)
    if "regression" not in metric.tasks or (not alone and np.array_equal(*pairing.stacked[1:])):
        return widened
    missed = _missed(level)

    def moved(bound: float, shift: float, dilution: float) -> float:
        return bound * dilution / (dilution + missed * (1 - dilution)) + missed * shift

    value = cache(partial(_value, metric, pairing))
    rows = list(extreme_rows(pairing, _STEEPEST_SHARED_TAIL if alone else _STEEPEST_TAIL))
    # A row that both miss alike takes nothing from the candidate, but shrinks a relative gain.
    shared = extreme_rows(pairing, _STEEPEST_SHARED_TAIL) if rows and high < 0 and metric.relative else ()
    for row in (*rows, *map(_missed_alike, shared)):
        for effect in _effects(metric, value, row, alone):
            if (raised := moved(high, *effect)) > widened.high:
                widened = replace(widened, high=raised, target=row.target)
            widened = replace(widened, low=min(widened.low, moved(low, *effect)))
    return widened


def _missed_alike(row: ExtremeRow) -> ExtremeRow:
    answers = row.stalled[0], row.stalled[0]
    return replace(row, following=answers, stalled=answers)


def unseen_unit_harm(
    metric: Metric, pairing: Pairing, influence: Array, scale: float, level: float
) -> tuple[float, float]:
    """What one more unit, beyond the ends of the `stacked` answers' `influence`, would take off and add.

    This covers a model that now and then answers wildly. `scale` is the size of a drop of 100%.
    """
    rows = pairing.stacked[0]
    if "regression" not in metric.tasks:
        return 0.0, 0.0
    units = pairing.units(rows)
    by_unit = unit_sums(units, influence)
    if _kurtosis(picked(pairing.y, rows)) <= _LONG_TAIL_KURTOSIS and _kurtosis(by_unit) <= _UNEVEN_KURTOSIS:
        return 0.0, 0.0
    most, codes = _MOST_HARM_IN_MARGINS * metric.margin * scale, row_numbers(len(by_unit))
    down, up = (
        min(_extrapolated(side[_furthest_units(side, codes, _tail_size(units))], _HARM_RARITY, 1), most)
        for side in (times(by_unit, -1), by_unit)
    )
    return down * _missed(level), up * _missed(level)


def _missed(level: float) -> float:
    """A sample can miss more such rows at a higher level, by Poisson's bound for no events."""
    return math.log((1 - level) / 2) / math.log((1 - LEVEL) / 2)


def _kurtosis(values: Array) -> float:
    mean = values.mean()
    squares = rowwise(lambda own: (own - mean) ** 2, values)
    return len(values) / kish_size(squares) if squares.any() else 0.0


def _tail_size(units: Array) -> int:
    return int(np.clip(math.isqrt(len(unit_sums(units))), _FEWEST_IN_TAIL, _MOST_IN_TAIL))


def _effects(
    metric: Metric, value: Callable[..., float], row: ExtremeRow, alone: bool
) -> list[tuple[float, float]]:
    """The row turns a bound into `shift + dilution * bound`: its error dilutes a relative drop."""
    try:
        old, new = value(0), value(1)
        follows, stalls = (
            [value(side, (row.source, row.copies, row.target, answers[side])) for side in (0, 1)]
            for answers in (row.following, row.stalled)
        )
    except UndefinedError:  # as for a negative target under a logarithm
        return []
    if alone:
        return [(stalls[1] - new, 1.0)]
    effects = []
    for before, after in ((follows[0], stalls[1]), (stalls[0], follows[1])):
        if not metric.relative:
            effects.append(((after - before - new + old) * (-1 if metric.higher_is_better else 1), 1.0))
        elif old and before:
            dilution = min(old / before, 1) ** metric.error_power
            effects.append((after / before - 1 - dilution * (new / old - 1), dilution))
    return effects


def _furthest_units(distance: Array, units: Array, count: int) -> Array:
    """The furthest row of each of the `count` + 1 furthest units, furthest first."""
    if is_rising(units):
        found = largest(distance, count + 1)
        return np.asarray(found[distance[found] > 0])
    furthest = np.zeros(units.max() + 1)
    np.maximum.at(furthest, units, distance)
    least = np.partition(furthest, -count - 1)[-count - 1] if len(furthest) > count else 0
    found = np.flatnonzero((distance >= least) & (distance > 0) & (distance == furthest[units]))
    found = found[np.unique(units[found], return_index=True)[1]]
    return np.asarray(found[np.argsort(-distance[found], kind="stable")[: count + 1]])


def _extrapolated(tail: Array, rarity: float = _RARITY, steepest: float = _STEEPEST_TAIL) -> float:
    """Weissman's (1978) extreme quantile, with Hill's (1975) index, from the largest values in order."""
    if len(tail) < 2:
        return 0.0
    index = float(np.log(tail[:-1] / tail[-1]).mean())
    index = min(index, steepest if index < _BEYOND_DOUBT else 1)
    # A tail that ends abruptly, as at a cap, gives no reason to look beyond it.
    least = min(_LEAST_REACH, math.exp(2 * index))
    return float(max(tail[-1] * (rarity * (len(tail) - 1)) ** index, least * tail[0]))


def _value(
    metric: Metric, pairing: Pairing, side: int, row: tuple[int, int, float, float] | None = None
) -> float:
    """The metric of one side over all folds together. `row` adds a source, its copies, target and answer."""
    rows, *answers = pairing.stacked
    backend, y, own = (pairing.incumbent, pairing.candidate)[side], picked(pairing.y, rows), answers[side]
    if row:
        source, copies, target, answer = row
        added = (y, target), (own, answer), (rows, rows[source])
        y, own, rows = (joined([values, np.full(copies, more)]) for values, more in added)
    weights, first = pairing.weights(rows), pairing.folds[0]
    ends = {}
    if backend in first.intervals:
        ends[backend] = np.fmin.reduce([fold.intervals[backend] for fold in pairing.folds])
    together = replace(first, rows=rows, predictions={backend: own}, intervals=ends, stakes=Stakes())
    scorer = metric.unweighted_in(together, y, backend)
    return (scorer if weights is None else scorer.reweighted(divided(weights, weights.mean()))).linearised()[
        0
    ]
