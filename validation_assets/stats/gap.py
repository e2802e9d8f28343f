"""How much worse one backend is than another on the same rows, by the method that the design calls for."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from validation_assets.records.estimate import Estimate
from validation_assets.records.long_arrays import rowwise
from validation_assets.records.verdict import Verdict, decide
from validation_assets.stats.folds import Measured, measure, pool, scorers_by_fold
from validation_assets.stats.gap_methods import Gap
from validation_assets.stats.metrics import Metric, UndefinedError
from validation_assets.stats.pairing import Pairing
from validation_assets.stats.spread import LEVEL, shrunk_towards_zero
from validation_assets.stats.wild_targets import wild_rows, without

FEWEST_UNITS = 10
"""With fewer units in all, or holding the rarer class, no method keeps its error rates in
`benchmarks/error_rates`."""
FEWEST_DEGREES_OVER_TIME = 2
DRIFT = "the errors drift over time, and the periods are worth fewer than three independent ones"
NO_VARIATION = "every resample gives the same value, which says nothing of new rows"
_REFITTED_ONE_ERROR = 2.0
"""A factor on the cross-validated variance. Set by `benchmarks/error_rates/decisions.py --refitted`."""
_FEW_UNITS_ALPHA_DIVISOR = 5
"""With too few units, each tail is this many times smaller: 99% in place of 95%.
Set by `benchmarks/error_rates`."""


class DecidingEstimate(Estimate):
    caveat: str = ""
    """Why the interval is much wider than the rows' spread, and what to do: more rows would hardly help."""


class Drop(DecidingEstimate):
    scarcest: int
    """How many of the units hold the class that the metric can least spare."""
    wild_rows: tuple[int, ...] = ()
    """The interval holds the drop both with and without these."""


def gap_interval(
    metric: Metric,
    pairing: Pairing,
    *,
    level: float = LEVEL,
    by_size: bool = False,
    resamples: int = 0,
    seed: int = 0,
) -> Estimate:
    """The drop from incumbent to candidate: positive when the candidate is worse, for every metric.

    `by_size` weighs folds by their rows. With `resamples`, the variance of two fixed models comes from the
    bootstrap. An estimate with both an interval and a `reason` rests on too few units to approve anything.
    `level` is for one candidate, and is raised for the pairing's `attempts`.
    """

    def of(rows: Pairing) -> Estimate:
        return _interval(metric, rows, pairing.level(level), by_size, resamples, seed)

    drop = of(pairing)
    if drop.low is None or drop.high is None or not len(wild := wild_rows(metric, pairing)):
        return drop
    rest = of(without(pairing, wild))
    caveat = (
        f"The targets of {len(wild):,} of the rows, such as {pairing.y[wild[0]]:g}, lie far from all others "
        "and drown their errors, so the interval covers the drop without them too. Check their targets."
    )
    update = {"caveat": caveat, "wild_rows": tuple(wild.tolist()), "reason": drop.reason or rest.reason}
    if rest.low is not None and rest.high is not None:
        drop = drop.model_copy(update={"low": min(drop.low, rest.low), "high": max(drop.high, rest.high)})
    return drop.model_copy(update=update)


def _interval(
    metric: Metric, pairing: Pairing, level: float, by_size: bool, resamples: int, seed: int
) -> Estimate:
    try:
        old = scorers_by_fold(metric, pairing.y, pairing.folds, pairing.incumbent)
        new = scorers_by_fold(metric, pairing.y, pairing.folds, pairing.candidate)
        before, after = (
            measure(metric, side, pairing.folds, pairing.groups, in_order=pairing.periodic)
            for side in (old, new)
        )
        cells = _drops(metric, before, after, by_size)
    except UndefinedError as error:
        return Estimate(value=None, estimand=f"drop in {metric.label}", level=level, reason=str(error))
    pooled = pool(
        cells, pairing.groups, learners=pairing.learners, by_size=by_size, in_order=pairing.periodic
    )
    scope = "over retraining" if pooled.retrained else "as fitted"
    estimand = f"{'relative ' * metric.relative}drop in {metric.label} on new rows, {scope}"
    scarcest = pairing.scarcest(metric)
    known = Drop(value=pooled.value, estimand=estimand, level=level, units=pooled.units, scarcest=scarcest)
    if (spread := pooled.spread) is None:
        return known.model_copy(update={"reason": "one independent unit gives no interval"})

    if reason := too_few(
        pairing, pooled.units, scarcest, alike=scarcest < FEWEST_UNITS and pairing.alike(metric)
    ):
        level = stricter(level)
    if pooled.retrained and metric.counts_one_error:
        spread = spread.times(_REFITTED_ONE_ERROR)
    gap = Gap(metric, pairing, cells, pooled, spread, scarcest, level)
    if metric.resampled:
        method, (low, high) = "bootstrap", gap.student()
        if not spread.variance and not pairing.alike(metric):
            reason = reason or NO_VARIATION
    elif resamples and not pooled.retrained:
        method, (low, high) = "bootstrap", gap.bootstrap(old, new, resamples, seed)
    elif gap.suits_tango:
        method, (low, high) = "tango", gap.tango()
    elif gap.suits_f1_score:
        method, (low, high) = "pearson_score", gap.f1_score()
    elif gap.suits_delong:
        method, (low, high) = "delong", gap.delong()
    else:
        method, (low, high) = "corrected_t" if pooled.retrained else "clustered_t", gap.student()
    if method not in ("delong", "pearson_score"):
        low, high = gap.with_bias(*gap.with_unseen(low, high, before, after), old, new)
        low, high = gap.with_flips(low, high, before, old, new)
    low, high, caveat = gap.with_tails(low, high, before, by_size)
    if metric.relative:
        low = shrunk_towards_zero(1 + pooled.value, 1 + low) - 1
    if pairing.periodic and spread.degrees_of_freedom < FEWEST_DEGREES_OVER_TIME:
        caveat = f"The interval is wide because {DRIFT}."
    span = np.inf if metric.relative else metric.bounds[1] - metric.bounds[0]
    bounds = {"low": float(max(low, -span)), "high": float(min(high, span))}
    return known.model_copy(
        update=bounds | {"method": method, "level": level, "reason": reason, "caveat": caveat}
    )


def gap_verdict(gap: Estimate, limit: float) -> Verdict:
    """The interval against the limit. Too few units can show a clear failure, but never a pass."""
    verdict = decide(gap.low, gap.high, limit)
    return Verdict.INCONCLUSIVE if gap.reason and verdict is Verdict.PASS else verdict


def stricter(level: float) -> float:
    """The level at which an interval on too few units is drawn."""
    return 1 - (1 - level) / _FEW_UNITS_ALPHA_DIVISOR


def _drops(
    metric: Metric, before: Sequence[Measured], after: Sequence[Measured], by_size: bool
) -> list[Measured]:
    """Each cell's part in the drop.

    A relative drop is the ratio of the means over cells. The mean of the cells' own ratios would let a gain
    where errors are small cancel a loss where they are large.
    """
    if not all(np.isfinite(cell.value) for cell in (*before, *after)):
        raise UndefinedError("some errors are too large to compute with")
    growth, scale = 1.0, -1.0 if metric.higher_is_better else 1.0
    if metric.relative:
        sizes = [cell.size if by_size else 1 for cell in before]
        old_mean, new_mean = (
            float(np.average([cell.value for cell in side], weights=sizes)) for side in (before, after)
        )
        if new_mean and not old_mean:
            raise UndefinedError("the incumbent makes no error, so a relative drop has no scale")
        if old_mean:
            growth, scale = new_mean / old_mean, old_mean
    return [
        replace(
            old,
            value=growth - 1 + (new.value - growth * old.value) / scale,
            influence=rowwise(
                lambda one, other: (one - growth * other) / scale, new.influence, old.influence
            ),
            replicates=None
            if old.replicates is None or new.replicates is None
            else (new.replicates - growth * old.replicates) / scale,
        )
        for old, new in zip(before, after, strict=True)
    ]


def too_few(pairing: Pairing, units: int, scarcest: int, *, alike: bool = False) -> str:
    """Why so few units can approve nothing. Empty if they are enough."""
    if units < FEWEST_UNITS:
        return f"{units} independent {pairing.unit_noun} are too few for any method"
    if scarcest < FEWEST_UNITS and not (scarcest and alike):
        return f"the rarer class is in {scarcest} of the {pairing.unit_noun}, too few for any method"
    return ""
