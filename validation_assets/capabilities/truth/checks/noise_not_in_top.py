from collections.abc import Iterator

from pydantic import Field

from validation_assets.capabilities.truth.checks.model_check import ModelCheck
from validation_assets.capabilities.truth.checks.ranking import PROBE, ranking_of
from validation_assets.capabilities.truth.planted import Truth
from validation_assets.checks.base import Output
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.verdict import Verdict


class NoiseNotInTop(ModelCheck):
    """Detects a feature of pure noise among those that the model relies on most.

    On held-out rows noise can only matter if the real drivers were lost, or the label seeped into it. Look
    for a dropped driver, or an encoding that uses the target.
    """

    check: str = "noise_not_in_top_importance"
    k: int | None = Field(None, ge=1)
    """By default the number of features that have an effect."""

    probes = (PROBE,)

    def judge(self, evidence: Evidence, truth: Truth, backends: list[str]) -> Iterator[Output]:
        if not (truth.noise and truth.drivers):
            yield self.finding(Verdict.NOT_APPLICABLE, "It takes both drivers and noise to rank them.")
            return
        k = self.k or len(truth.drivers)
        for backend in backends:
            if (ranking := ranking_of(evidence, backend)) is None:
                yield self.finding(Verdict.NOT_CHECKED, "Importance was not measured.", backend=backend)
                continue
            top = ranking.head(k)
            noise = top[top["planted"] & top["feature"].isin(truth.noise)]
            if noise.empty:
                message = f"None of the {len(truth.noise)} noise features is in the top {k}."
                yield self.finding(Verdict.PASS, message, backend=backend, value=0)
                continue
            yield self.finding(
                Verdict.FAIL if (noise["low"] > 0).any() else Verdict.INCONCLUSIVE,
                f"Pure noise is in the top {k}: {listed(noise['columns'])}.",
                backend=backend,
                subject=tuple(noise["feature"]),
                value=len(noise),
            )
