from collections.abc import Iterator

import numpy as np
import pandas as pd
from pydantic import Field

from validation_assets.checks.base import Check, Output
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict

_WAYS = {
    "alone": "when it is predicted alone",
    "batch": "in another batch",
    "reordered": "in another order",
    "reloaded": "after saving and loading",
}


class InferenceConsistency(Check):
    """Detects a model whose answer for a row depends on the rows beside it, their order, or a reload.

    Scaling by the batch's own statistics lets test rows inform one another, and the score will not be seen
    in service. Fit all preprocessing once, switch off randomness at prediction, and save all state.
    """

    check: str = "inference_consistency"
    tolerance: float = Field(default=1e-4, ge=0)
    """The largest change allowed: in a probability, or in standard deviations of a regression target."""

    family = "leak"
    default = True
    probes = ("inference_consistency",)

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        if not evidence.facts.features or evidence.facts.task == "generation":
            yield self.finding(Verdict.NOT_APPLICABLE, "There is no model of a table to ask again.")
            return
        if not evidence.backends:
            yield self.finding(Verdict.NOT_CHECKED, "No backend finished a fit.")
        changes = evidence.tables.get(
            "consistency", pd.DataFrame(columns=["backend", "way", "row", "change"])
        )
        steady = {}
        for backend in evidence.backends:
            finding = self._of_backend(evidence, backend, changes[changes["backend"] == backend])
            if finding.verdict is Verdict.PASS:
                steady[backend] = finding.value or 0.0
            else:
                yield finding
        if steady:
            yield self.finding(
                Verdict.PASS,
                "A row gets the same prediction alone, in a batch, in another order, and after saving and "
                f"loading ({listed(steady, 10)}).",
                value=max(steady.values()),
                limit=self.tolerance,
                details={"largest_change": steady},
            )

    def _of_backend(self, evidence: Evidence, backend: str, changes: pd.DataFrame) -> Finding:
        if "calls" in evidence.tables and backend in set(evidence.tables["calls"]["backend"]):
            message = f"{backend} gets each row in a call of its own, and was not asked again."
            return self.finding(Verdict.NOT_CHECKED, message, backend=backend, required=False)
        if set(changes["way"]) != set(_WAYS):
            reasons = [c.reason for c in evidence.cells if (c.step, c.backend) == (self.probes[0], backend)]
            message = f"{backend} could not be asked again. {' '.join(reasons)}".strip()
            return self.finding(Verdict.NOT_CHECKED, message, backend=backend)
        scale = float(np.std(evidence.y)) or 1.0 if evidence.facts.task == "regression" else 1.0
        sizes = changes["change"].fillna(np.inf) / scale
        fields = {"backend": backend, "value": sizes.max(), "limit": self.tolerance}
        moved = changes[sizes > self.tolerance]
        if moved.empty:
            return self.finding(Verdict.PASS, "", **fields)
        ways = [text for way, text in _WAYS.items() if way in set(moved["way"])]
        return self.finding(
            Verdict.FAIL,
            f"{backend} moves a row's prediction by up to {sizes.max() * scale:.3g} {', '.join(ways)}.",
            details={
                "rows_changed": moved["way"].astype(str).value_counts().to_dict(),
                "example_ids": list(evidence.rows["id"].take(moved["row"].unique()[:5])),
            },
            **fields,
        )
