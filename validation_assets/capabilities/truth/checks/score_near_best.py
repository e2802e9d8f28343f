from collections.abc import Iterator
from typing import Any

from pydantic import Field

from validation_assets.capabilities.truth.checks.model_check import (
    BEST,
    ModelCheck,
    beside_best,
    scored_by,
    shown,
)
from validation_assets.capabilities.truth.planted import Truth
from validation_assets.checks.base import Output
from validation_assets.records.evidence import Evidence
from validation_assets.records.verdict import Verdict
from validation_assets.stats.gap import gap_interval
from validation_assets.stats.metrics import MetricName
from validation_assets.stats.pairing import Pairing
from validation_assets.stats.single import metric_interval


class ScoreNearBest(ModelCheck):
    """Detects a score far below the best attainable one, or above it.

    The generator knows each row's true expectation, and is scored on the same test rows. A model far below it
    has lost signal on the way. No honest model is above it: that takes a leak. Below, look for a damaged
    feature or a model too simple; above, for a feature that saw the label.
    """

    check: str = "score_near_best"
    metric: MetricName | None = None
    """By default AUC or R²."""
    below: float = Field(0.08, ge=0)
    """How far it may fall short. A share of the best value for `rmse` and `mae`."""
    above: float = Field(0.02, ge=0)
    """How far it may seem to exceed the best, by chance."""

    def judge(self, evidence: Evidence, truth: Truth, backends: list[str]) -> Iterator[Output]:
        metric = scored_by(evidence, self.metric)
        for backend in backends:
            if evidence.facts.task not in metric.tasks or not (folds := beside_best(evidence, backend)):
                message = f"The best attainable {metric.label} is not known for this table."
                yield self.finding(Verdict.NOT_CHECKED, message, backend=backend)
                continue
            own, best = (
                metric_interval(metric, evidence.y, folds, name, evidence.groups, learns=False)
                for name in (backend, BEST)
            )
            learns = backend not in evidence.fixed_backends
            gap = gap_interval(metric, Pairing(evidence.y, folds, BEST, backend, evidence.groups, learns))
            scores = f"{backend} has {metric.label} {shown(own)}, and the best attainable is {shown(best)}."
            about: dict[str, Any] = {"backend": backend, "details": {"score": own.value, "best": best.value}}
            message = f"{scores} It may fall short by {self.below:g}."
            yield self.against_limit(gap, self.below, message, subject=(metric.name, "near"), **about)
            message = f"{scores} Only a leak would exceed that by over {self.above:g}."
            subject = (metric.name, "not above")
            yield self.against_limit(gap, -self.above, message, at_least=True, subject=subject, **about)
