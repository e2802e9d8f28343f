"""What the checks of a fitted model against the planted truth share."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from validation_assets.capabilities.truth.planted import Truth, truth_of
from validation_assets.checks.base import Check, Output
from validation_assets.records.errors import unknown_name
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Evidence, Fold
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict, decide
from validation_assets.stats.metrics import METRICS, Metric

BEST = "best attainable"
"""No backend can have this name, since it holds a space."""
_BASELINES = ("dummy", "weak")


class ModelCheck(Check):
    backends: tuple[str, ...] = ()
    """Those held to it. By default all but `dummy` and `weak`."""

    family = "truth"
    kind = "signal_recovery"

    @abstractmethod
    def judge(self, evidence: Evidence, truth: Truth, backends: list[str]) -> Iterable[Output]:
        """`backends` all have results."""

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        if (truth := truth_of(evidence.facts)) is None:
            yield self.finding(Verdict.NOT_CHECKED, "Only generated data has a planted truth.")
            return
        names = list(dict.fromkeys(cell.backend for cell in evidence.fits))
        asked = self.backends or [name for name in names if name not in _BASELINES] or names
        for name in asked:
            if name not in evidence.backends:
                why = f"{name} gave no result." if name in names else unknown_name(name, "a backend", names)
                yield self.finding(Verdict.NOT_CHECKED, why, backend=name)
        if finished := [name for name in asked if name in evidence.backends]:
            yield from self.judge(evidence, truth, finished)
        elif not asked:
            yield self.finding(Verdict.NOT_CHECKED, "No backend ran.")


def scored_by(evidence: Evidence, metric: str | None) -> Metric:
    return METRICS[metric or ("auc" if evidence.facts.classes else "r2")]


def beside_best(evidence: Evidence, backend: str) -> list[Fold]:
    """The backend's folds with the best attainable predictions added; none where those are not known."""
    columns, best = evidence.facts.prediction_columns, evidence.tables.get("best")
    if best is None or set(columns) != set(best.columns.drop("row")):
        return []
    values = best.sort_values("row")[columns].to_numpy(np.float64)
    values = values if evidence.facts.task == "multiclass" else values[:, 0]
    return [
        replace(fold, predictions=fold.predictions | {BEST: values[fold.rows]})
        for fold in evidence.folds([backend])
    ]


def near(
    check: Check, found: Estimate, expected: float, tolerance: float, message: str, **fields: Any
) -> Finding:
    """PASS when the whole interval is within `tolerance` of `expected`, FAIL when none of it is."""
    verdict = Verdict.INCONCLUSIVE
    if found.low is not None and found.high is not None:
        below, above = expected - found.low, found.high - expected
        verdict = decide(max(-below, -above, 0), max(below, above), tolerance)
    numbers = found.model_dump(include={"value", "low", "high", "method"})
    details = {"expected": expected, "tolerance": tolerance, "reason": found.reason}
    return check.finding(verdict, message, details=details, **numbers, **fields)


def exactly(value: float) -> Estimate:
    return Estimate(value=value, low=value, high=value)


def shown(estimate: Estimate) -> str:
    return f"undefined ({estimate.reason})" if estimate.value is None else f"{estimate.value:.3g}"
