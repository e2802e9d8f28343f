"""The ways to put bounds on a measured drop, and the designs that each one suits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.long_arrays import divided, joined, picked, rowwise, times, total
from validation_assets.stats.bootstrap import resample
from validation_assets.stats.extremes import extremes_caveat, unseen_unit_harm, with_extreme_row
from validation_assets.stats.folds import Measured, Pooled
from validation_assets.stats.means import allow_for_unseen, effective_rows
from validation_assets.stats.metrics import Metric
from validation_assets.stats.paired_f1 import f1_interval
from validation_assets.stats.pairing import Pairing
from validation_assets.stats.scorers import Scorer, ratio
from validation_assets.stats.spread import Spread, quantile, unit_codes, unseen_share
from validation_assets.stats.tango import tango_interval
from validation_assets.stats.unseen import (
    cautious_unseen_share,
    flip_allowance,
    log_loss_tail_allowance,
    rare_class_miss_allowance,
    unit_range,
)
from validation_assets.stats.weights import unit_sums

_DELONG_MIN_ROWS, _DELONG_MIN_DEGREES_OF_FREEDOM = 40, 20
"""Rows of the rarer class, and degrees of freedom, from which DeLong's normal interval needs no widening.
Set by `benchmarks/error_rates`."""


@dataclass(frozen=True)
class Gap:
    """A measured drop, and the bounds that each method gives it."""

    metric: Metric
    pairing: Pairing
    cells: Sequence[Measured]
    pooled: Pooled
    spread: Spread
    scarcest: int
    level: float

    def student(self) -> tuple[float, float]:
        """The t interval of `Spread.around`, with room for unseen units where those seen agree."""
        value = self.pooled.value
        low, high = self.spread.around(value, self.level)
        if (
            self.metric.relative
            and len(self.cells) == 1
            and not (self.pairing.periodic or self.metric.resampled)
        ):
            low = max(low, self._with_gains_alone().around(value, self.level)[0])
        if self.metric.allowance == "agreeing_units":
            units = joined([self.pairing.units(cell.rows) for cell in self.cells])
            changes = joined([cell.pseudo_values for cell in self.cells])
            by_unit = rowwise(np.divide, unit_sums(units, changes), unit_sums(units))
            return allow_for_unseen(value, low, high, by_unit, (-1, 1), self.level, self.pooled.units)
        by_class = self.metric.allowance == "rare_class_misses"
        if not self.spread.variance and by_class and not self.pairing.alike(self.metric):
            share = unseen_share(max(self.scarcest, 1), self.level)
            return value - share, value + share
        return low, high

    def _with_gains_alone(self) -> Spread:
        """A unit where the candidate is far worse costs degrees of freedom at the upper bound alone."""
        (cell,) = self.cells
        if not (variance := self.spread.variance) or self.spread.skew <= 0:
            return self.spread
        units = self.pairing.units(cell.rows)
        sizes, parts = unit_sums(units, cell.weights), unit_sums(units, cell.influence)
        concentration = float(total(lambda own: ((np.minimum(own, 0) ** 2 / variance) ** 2).sum(), parts))
        degrees_of_freedom = 1 / (1 / Spread.degrees_of_freedom_of(sizes) + concentration)
        return replace(self.spread, degrees_of_freedom=degrees_of_freedom)

    def with_tails(
        self, low: float, high: float, before: Sequence[Measured], by_size: bool
    ) -> tuple[float, float, str]:
        """Lengthened for extreme rows that the sample lacks, with the reason if they matter."""
        metric, value = self.metric, self.pooled.value
        if "regression" not in metric.tasks:
            return low, high, ""
        shares = np.array([cell.size if by_size else 1.0 for cell in self.cells])
        influence = joined([times(cell.influence, own) for own, cell in zip(shares, self.cells, strict=True)])
        in_target_units = not (metric.relative or metric.higher_is_better)
        scale = abs(float(np.mean([cell.value for cell in before]))) if in_target_units else 1.0
        down, up = unseen_unit_harm(metric, self.pairing, divided(influence, shares.sum()), scale, self.level)
        widened = with_extreme_row(metric, self.pairing, low, high, self.level)
        caveat = ""
        if widened.high - high > max(up, (high - value) / 2):
            caveat = extremes_caveat(metric, widened.target)
        elif up > (high - value) / 2:
            caveat = extremes_caveat(metric)
        return min(widened.low, low - down), max(widened.high, high + up), caveat

    def with_unseen(
        self, low: float, high: float, before: Sequence[Measured], after: Sequence[Measured]
    ) -> tuple[float, float]:
        """Lengthened by the allowance that the metric declares."""
        pairing, value = self.pairing, self.pooled.value
        if self.metric.allowance == "any_unit":
            down, up = self._any_unit_allowance(before, after)
            return low - down, high + up
        if self.metric.allowance == "overconfidence":
            down, up = self._log_loss_tails()
            return low - down, high + up
        if self.metric.allowance == "rare_class_misses":
            columns = pairing.answers(pairing.folds[0])[0][0].size
            down, up = (
                rare_class_miss_allowance([cell.value for cell in side], self.scarcest, self.level) / columns
                for side in (before, after)
            )
            if (value - down < low or value + up > high) and not pairing.alike(self.metric):
                return min(low, value - down), max(high, value + up)
        return low, high

    def _log_loss_tails(self) -> tuple[float, float]:
        rows, old, new = self.pairing.stacked
        y, units = picked(self.pairing.y, rows), self.pooled.units
        return log_loss_tail_allowance(y, new, old, units, self.level), log_loss_tail_allowance(
            y, old, new, units, self.level
        )

    def _any_unit_allowance(
        self, before: Sequence[Measured], after: Sequence[Measured]
    ) -> tuple[float, float]:
        """Added to the t interval and never fading, so as to cover any allowance that could be declared."""
        metric = self.metric
        scale = (float(np.mean([cell.value for cell in before])) if metric.relative else 1.0) or 1.0
        worst_change = unit_range(metric, [*before, *after]) / scale + abs(self.pooled.value)
        room = worst_change * cautious_unseen_share(self.scarcest, self.level)
        # A loss of probabilities that has no bound may be as steep near 0 as log loss.
        steep = metric.needs_probabilities and not np.isfinite(metric.bounds).all()
        down, up = self._log_loss_tails() if steep else (0.0, 0.0)
        return room + down / scale, room + up / scale

    def with_bias(
        self, low: float, high: float, old: Sequence[Scorer], new: Sequence[Scorer]
    ) -> tuple[float, float]:
        """Lengthened for what each side's own value may fall short of the truth, or exceed it."""
        sides = (new, old) if self.metric.higher_is_better else (old, new)
        down, up = (float(np.mean([scorer.bias() for scorer in side])) for side in sides)
        up_too, down_too = (float(np.mean([scorer.optimism() for scorer in side])) for side in sides)
        down, up = down + down_too, up + up_too
        if not (down or up) or self.pairing.alike(self.metric):
            return low, high
        # The curvatures of disjoint folds average out like any other noise.
        disjoint_folds = len(self.pairing.tested) / float(np.mean([len(cell.rows) for cell in self.cells]))
        below, above = (
            float(np.mean([scorer.curvature(quantile(self.level)) for scorer in side])) / disjoint_folds**0.5
            for side in sides
        )
        return min(low - down, self.pooled.value - below), max(high + up, self.pooled.value + above)

    def with_flips(
        self,
        low: float,
        high: float,
        before: Sequence[Measured],
        old: Sequence[Scorer],
        new: Sequence[Scorer],
    ) -> tuple[float, float]:
        """At least as long as a few unseen units that the two decide differently would make it."""
        if not self.metric.allows_for_flips or self.pairing.alike(self.metric):
            return low, high
        scale = (float(np.mean([cell.value for cell in before])) if self.metric.relative else 1.0) or 1.0
        step = float(np.mean([max(one.step(), other.step()) for one, other in zip(old, new, strict=True)]))
        room = flip_allowance(step / scale, self.pairing, self.spread.variance, self.level)
        if self.metric.relative:  # Costs have a long tail, of which a sample often lacks one row.
            high += step / scale
        return min(low, self.pooled.value - room), max(high, self.pooled.value + room)

    def tango(self) -> tuple[float, float]:
        """Tango (1998). Clustered rows count as the independent rows that they are worth."""
        pairing, fold = self.pairing, self.pairing.folds[0]
        y = picked(pairing.y, fold.rows)
        old, new = (decided == y for decided in pairing.decisions(fold))
        change = rowwise(lambda before, after: before.astype(np.float64) - after, old, new)
        rows = self._effective_rows(change)
        broken, fixed = (rows * float(np.mean(change == sign)) for sign in (1, -1))
        return tango_interval(broken, fixed, rows, self.level)

    def _effective_rows(self, values: Array) -> float:
        if self.pairing.groups is None:
            return float(len(values))
        units = unit_codes(self.pairing.units(self.cells[0].rows), len(values))
        return effective_rows(values, units, self.level)

    @property
    def suits_score(self) -> bool:
        """A score interval counts rows, which cannot allow for weights or for periods that err alike."""
        return len(self.cells) == 1 and not self.pairing.periodic and not self.pairing.weighted

    @property
    def suits_tango(self) -> bool:
        return self.metric.paired_method == "tango" and self.suits_score

    @property
    def _one_binary_cell(self) -> bool:
        return len(self.cells) == 1 and self.pairing.answers(self.pairing.folds[0])[0].ndim == 1

    @property
    def suits_f1_score(self) -> bool:
        simple = self.metric.paired_method == "pearson_score" and self.suits_score and self._one_binary_cell
        return simple and not self.pairing.alike(self.metric)

    def f1_score(self) -> tuple[float, float]:
        (cell,) = self.cells
        old, new = self.pairing.decisions(self.pairing.folds[0])
        row_weight = self._effective_rows(cell.influence) / len(cell.rows)
        return f1_interval(picked(self.pairing.y, cell.rows) == 1, old, new, row_weight, self.level)

    @property
    def suits_delong(self) -> bool:
        simple = (
            self.metric.paired_method == "delong" and self._one_binary_cell and self.pairing.groups is None
        )
        ample = (
            self.scarcest >= _DELONG_MIN_ROWS
            and self.spread.degrees_of_freedom >= _DELONG_MIN_DEGREES_OF_FREEDOM
        )
        return simple and ample and not self.pairing.weighted and self.spread.variance > 0

    def delong(self) -> tuple[float, float]:
        """DeLong, DeLong and Clarke-Pearson (Biometrics, 1988)."""
        (cell,) = self.cells
        y = picked(self.pairing.y, cell.rows)
        sizes, squares = (
            np.bincount(y),
            total(lambda own, part: np.bincount(own, part**2, 2), y, cell.influence),
        )
        half_width = quantile(self.level) * float(np.sqrt((squares * sizes / (sizes - 1)).sum()))
        return cell.value - half_width, cell.value + half_width

    def bootstrap(
        self, old: Sequence[Scorer], new: Sequence[Scorer], resamples: int, seed: int
    ) -> tuple[float, float]:
        """The resamples give the variance; the widening for few units and for skew stays as it is."""
        if not self.spread.variance:
            return self.student()
        units = [self.pairing.units(cell.rows) for cell in self.cells]

        def drops(counts: Array) -> Array:
            before, after = (
                np.array(
                    [
                        scorer.resampled(counts, cell_units)
                        for scorer, cell_units in zip(side, units, strict=True)
                    ]
                )
                for side in (old, new)
            )
            return np.asarray((ratio(after, before) if self.metric.relative else after - before).mean(axis=0))

        drawn = resample(drops, max(int(cell_units.max()) for cell_units in units) + 1, resamples, seed)
        drawn, count = drawn[np.isfinite(drawn)], self.pooled.units
        variance = float(drawn.var(ddof=1)) * count / (count - 1) if len(drawn) > 1 else self.spread.variance
        return replace(self, spread=replace(self.spread, variance=variance)).student()
