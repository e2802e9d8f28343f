from collections.abc import Iterator

import numpy as np
from pydantic import Field

from validation_assets.capabilities.truth.checks.model_check import ModelCheck, near
from validation_assets.capabilities.truth.planted import Truth
from validation_assets.checks.base import Output
from validation_assets.records.evidence import Evidence
from validation_assets.records.verdict import Verdict
from validation_assets.stats.means import mean_interval


class PredictionsUnbiased(ModelCheck):
    """Detects predictions that are too high or too low on average.

    A constant bias barely moves a ranking or R², but every total built on the predictions carries it. Look
    for a transformed target that was not transformed back, or for class weights.
    """

    check: str = "predictions_unbiased"
    tolerance: float = Field(0.02, gt=0)
    """A share of the target's mean size."""

    def judge(self, evidence: Evidence, truth: Truth, backends: list[str]) -> Iterator[Output]:
        if evidence.facts.task == "multiclass":
            yield self.finding(Verdict.NOT_APPLICABLE, "Several classes have no mean.")
            return
        for backend in backends:
            folds = evidence.folds([backend])
            rows = np.concatenate([fold.rows for fold in folds])
            errors = np.concatenate([fold.predictions[backend] for fold in folds]) - evidence.y[rows]
            units = rows if evidence.groups is None else evidence.groups[rows]
            bias = mean_interval(errors / (np.abs(evidence.y[rows]).mean() or np.nan), units)
            size = "undefined" if bias.value is None else f"{bias.value:+.1%}"
            message = f"The bias of {backend} is {size}, and must be within {100 * self.tolerance:g}%."
            yield near(
                self, bias, 0, self.tolerance, message, backend=backend, subject=(evidence.facts.target,)
            )
