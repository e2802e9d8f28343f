from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from pydantic import Field

from validation_assets.capabilities.leakage import association
from validation_assets.capabilities.leakage.screening import FEWEST_IN_CLASS, Sample, Screen, sample_of
from validation_assets.checks.base import Output
from validation_assets.records.dataset import Array
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Contrast
from validation_assets.records.verdict import Verdict

_ROWS_A_BIN = 8
_MOST_BINS = 64
_ENOUGH_VALUES = 200


class _Score(NamedTuple):
    nearness: float
    """The error that the limit allows over the error seen: 1 or more is a suspicion."""
    value: float
    limit: float
    measure: str


class TargetCopy(Screen):
    """Detects a feature that gives the target almost exactly, whether as numbers, recoded or with noise.

    Such a column is often recorded with the outcome or after it, and a model that leans on it fails in use.
    Strength alone proves nothing, so this is a suspicion: drop the column, or record under `reviewed` that
    it is known at prediction time.
    """

    check: str = "target_copy"
    auc: float = Field(default=0.99, gt=0.5, lt=1)
    """A number that ranks two classes this well is suspect."""
    accuracy: float = Field(default=0.95, gt=0.5, lt=1)
    """So is a column whose values give the class this often, averaged over classes."""
    r2: float = Field(default=0.98, gt=0, lt=1)
    """And one that explains this share of a regression target."""

    def screen(self, evidence: Evidence) -> Iterator[Output]:
        sample, target = sample_of(evidence), evidence.facts.target
        scores = {name: score for name in sample.columns if (score := self._score(sample, name))}
        ranked = sorted(scores, key=lambda name: -scores[name].nearness)
        suspects = [name for name in ranked if scores[name].nearness >= 1]
        if suspects:
            # One copy would hide the cost of another, so they make one finding.
            first, *others = suspects
            score = scores[first]
            also = f" So {'does' if len(others) == 1 else 'do'} {listed(others)}, or nearly." * bool(others)
            yield self.finding(
                Verdict.INCONCLUSIVE,
                f"{first} alone gives {target} with {score.measure} {score.value:.3f}.{also} "
                f"Is {'each' if others else 'it'} known at prediction time? If not, drop it.",
                subject=suspects,
                value=score.value,
                limit=score.limit,
                details={"measure": score.measure, "rows": len(sample.y)},
                contrast=Contrast(without=tuple(suspects)),
            )
        if not ranked:
            yield self.finding(Verdict.NOT_APPLICABLE, "Every feature is mostly gaps.")
        elif not suspects:
            best = scores[ranked[0]]
            yield self.finding(
                Verdict.PASS,
                f"No feature is a near copy of {target}. The nearest is {ranked[0]}, "
                f"with {best.measure} {best.value:.3f}.",
                value=best.value,
                limit=best.limit,
                details={"measure": best.measure, "rows": len(sample.y), "nearest": ranked[0]},
            )

    def _score(self, sample: Sample, name: str) -> _Score | None:
        present = np.isfinite(sample.columns[name])
        if present.sum() < min(len(present) / 4, _ENOUGH_VALUES) or not sample.is_enough(present):
            return None
        measures = self._of_classes if sample.has_classes else self._of_quantity
        found = measures(sample.columns[name][present], sample.y[present], name in sample.categories)
        return max(
            _Score((1 - limit) / max(1 - value, 1e-9), value, limit, what) for value, limit, what in found
        )

    def _of_classes(self, values: Array, y: Array, is_category: bool) -> Iterator[tuple[float, float, str]]:
        sizes = np.bincount(y)
        judged = sizes >= FEWEST_IN_CLASS
        if is_category:
            levels = association.codes_of(values)
        else:
            # With classes weighing alike and as many bins to each, a bin's edge falls where a class ends.
            each = np.clip(sizes[judged].min() // _ROWS_A_BIN, 1, 8)
            levels = association.binned(values, int(judged.sum() * each), judged[y] / sizes[y])
            if len(sizes) == 2:
                yield association.two_sided_auc(values, y == 1), self.auc, "AUC"
        hits = association.held_out_hits(levels, y, balanced=True)
        yield float(np.mean(hits[judged] / sizes[judged])), self.accuracy, "balanced accuracy"

    def _of_quantity(self, values: Array, y: Array, is_category: bool) -> Iterator[tuple[float, float, str]]:
        order = association.ranks(y)
        levels = association.codes_of(values) if is_category else association.binned(values, _MOST_BINS)
        yield max(association.held_out_r2(levels, order), 0.0), self.r2, "R² on ranks"
        if not is_category:
            on_ranks = association.squared_correlation(association.ranks(values), order)
            yield on_ranks, self.r2, "R² on ranks"
            # One shared outlier makes a correlation of 1, so the ranks must agree too.
            if on_ranks > 0.5:
                yield association.squared_correlation(values, y), self.r2, "R²"
