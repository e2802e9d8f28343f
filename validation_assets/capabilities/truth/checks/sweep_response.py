from collections.abc import Iterator
from typing import Any

import numpy as np
from pydantic import Field

from validation_assets.capabilities.truth.checks.model_check import (
    BEST,
    ModelCheck,
    beside_best,
    scored_by,
    shown,
)
from validation_assets.capabilities.truth.planted import SweepPoints, Truth
from validation_assets.checks.base import Output
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Plot, Series
from validation_assets.records.verdict import Verdict
from validation_assets.stats.gap import gap_interval
from validation_assets.stats.metrics import Metric, MetricName
from validation_assets.stats.pairing import Pairing
from validation_assets.stats.single import metric_interval

_AXES = {
    "rows": "Entities generated",
    "noise": "Outcome noise",
    "missing": "Share of values missing",
    "irrelevant": "Irrelevant columns",
}


class SweepResponse(ModelCheck):
    """Plots a sweep, and detects a score that improves as the data gets worse, or that beats the best.

    With fewer rows, or more noise, gaps or irrelevant columns, an honest score falls or stays. Every sweep
    has this check. If it fails, look for a feature that saw the label.
    """

    check: str = "sweep_response"
    metric: MetricName | None = None
    """By default AUC or R²."""
    tolerance: float = Field(0.03, ge=0)

    def judge(self, evidence: Evidence, truth: Truth, backends: list[str]) -> Iterator[Output]:
        if "sweep" not in evidence.facts.known:
            yield self.finding(Verdict.NOT_APPLICABLE, "The case sweeps no condition.")
            return
        sweep, metric = SweepPoints(**evidence.facts.known["sweep"]), scored_by(evidence, self.metric)
        values, curves = sorted(set(sweep.values.values())), {}
        for backend in backends:
            with_best = beside_best(evidence, backend)
            folds = with_best or evidence.folds([backend])
            points = [[fold for fold in folds if sweep.values[fold.split] == value] for value in values]
            for name in [backend, BEST] if with_best else [backend]:
                curves[name] = [
                    metric_interval(metric, evidence.y, own, name, evidence.groups, learns=False)
                    for own in points
                ]
            easy, hard = (-1, 0) if sweep.condition == "rows" else (0, -1)
            first, last = curves[backend][easy], curves[backend][hard]
            message = (
                f"As {sweep.condition} goes from {values[easy]:g} to {values[hard]:g}, the {metric.label} of "
                f"{backend} goes from {shown(first)} to {shown(last)}. It must not improve."
            )
            about: dict[str, Any] = {"at_least": True, "backend": backend}
            fall, subject = _fall(metric, first, last), (sweep.condition,)
            yield self.against_limit(fall, -self.tolerance, message, subject=subject, **about)
            if with_best:
                # The splits are separate datasets, and differ by design and not by retraining.
                gap = gap_interval(metric, Pairing(evidence.y, folds, BEST, backend, evidence.groups))
                message = (
                    f"Over the sweep, {backend} is below the best attainable {metric.label} by {shown(gap)}."
                )
                yield self.against_limit(
                    gap, -self.tolerance, message, subject=(metric.name, "not above"), **about
                )
        yield Plot(
            title=f"Sweep of {sweep.condition}",
            caption=f"Means over {len(sweep.values) // len(values)} generated datasets, "
            "with 95% intervals for the models as fitted.",
            x_label=_AXES[sweep.condition],
            y_label=metric.label[0].upper() + metric.label[1:],
            series=tuple(_series(name, values, curve) for name, curve in curves.items()),
            log_x=sweep.condition == "rows",
        )


def _fall(metric: Metric, easy: Estimate, hard: Estimate) -> Estimate:
    """Treats the two as independent. They share generation seeds, which only makes that cautious."""
    numbers = np.array([[each.value, each.low, each.high] for each in (easy, hard)], dtype=np.float64)
    fall = (numbers[0, 0] - numbers[1, 0]) * (1 if metric.higher_is_better else -1)
    margin = np.hypot(*np.abs(numbers[:, 1:] - numbers[:, :1]).max(axis=1))
    return Estimate(
        value=fall,
        low=fall - margin,
        high=fall + margin,
        estimand=f"fall in {metric.label} from the easiest to the hardest condition",
        method=easy.method,
        units=easy.units + hard.units,
        reason=easy.reason or hard.reason,
    )


def _series(name: str, values: list[float], curve: list[Estimate]) -> Series:
    y, low, high = zip(*((each.value, each.low, each.high) for each in curve), strict=True)
    if name == BEST:
        return Series(name=name, x=tuple(values), y=y, style="reference")
    return Series(name=name, x=tuple(values), y=y, low=low, high=high)
