from collections.abc import Iterator

import numpy as np
from pydantic import Field

from validation_assets.capabilities.leakage.causes import once
from validation_assets.checks.base import Check, Output
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.verdict import Verdict
from validation_assets.stats.metrics import score


class SuspiciousScore(Check):
    """Detects a score too good to go unremarked: an AUC, or in regression an R², of 0.99 or more.

    Few real problems are that easy, and a leak spread over several columns shows in no other way. Ask of
    each feature whether it is known at prediction time, and record the answer under `reviewed`.
    """

    check: str = "suspicious_score"
    limit: float = Field(default=0.99, gt=0.5, le=1)
    """The lowest score that is suspect."""

    family = "leak"
    default = True
    reviewable = True

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        if evidence.facts.task == "generation":
            yield self.finding(Verdict.NOT_APPLICABLE, "The task has neither an AUC nor an R².")
            return
        metric, label = ("r2", "R²") if evidence.facts.task == "regression" else ("auc", "AUC")
        values = {
            each.backend: _auc_where_defined(evidence, each.backend) if each.value is None else each.value
            for each in evidence.metrics
            if each.metric == metric
        }
        scores = {backend: value for backend, value in values.items() if value is not None}
        if not scores:
            yield self.finding(Verdict.NOT_CHECKED, f"No backend has an {label}.", subject=(metric,))
            return
        backend = max(scores, key=scores.__getitem__)
        fields = {"subject": (metric,), "value": scores[backend], "limit": self.limit, "backend": backend}
        if scores[backend] < self.limit:
            yield self.finding(
                Verdict.PASS, f"The best {label} is {scores[backend]:.3f} ({backend}).", **fields
            )
            return
        suspects = [found for found in evidence.findings if found.family == "leak" and found.is_open]
        columns = dict.fromkeys(
            name for found in suspects for name in found.subject if name in evidence.examples
        )
        advice = (
            f"Look first at {listed(columns)}." if columns else "Is every feature known at prediction time?"
        )
        message = f"{backend} reaches {label} {scores[backend]:.3f}, which few real problems allow. {advice}"
        finding = self.finding(Verdict.INCONCLUSIVE, message, details={"columns": list(columns)}, **fields)
        yield once(finding, suspects, lambda found: bool(found.contrast and found.contrast.without))


def _auc_where_defined(evidence: Evidence, backend: str) -> float | None:
    """The mean over the classes that each fold has, since one rare class leaves the usual AUC undefined."""
    values = []
    for fold in evidence.folds([backend]) if evidence.facts.classes else ():
        y, prediction = evidence.y[fold.rows], fold.predictions[backend]
        columns = {1: prediction} if prediction.ndim == 1 else dict(enumerate(prediction.T))
        values += [score("auc", y == code, column).value for code, column in columns.items()]
    defined = [value for value in values if value is not None]
    return float(np.mean(defined)) if defined else None
