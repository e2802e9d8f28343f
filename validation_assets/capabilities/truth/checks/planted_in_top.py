from collections.abc import Iterator

import pandas as pd
from pydantic import Field

from validation_assets.capabilities.truth.checks.model_check import ModelCheck
from validation_assets.capabilities.truth.checks.ranking import PROBE, ranking_of
from validation_assets.capabilities.truth.planted import Truth
from validation_assets.checks.base import Output
from validation_assets.records.errors import unknown_name
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Table
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict, decide

_SHOWN = 15


class PlantedFeatureInTop(ModelCheck):
    """Detects a planted driver that the model does not rely on.

    Importance is the rise in held-out loss when a feature is shuffled, so any backend serves. A column counts
    as the driver if its values are a function of the driver's, whatever it is called. If the driver is
    absent, look for a dropped column or a failed join; if it ranks low, for a leak or a model too simple.
    """

    check: str = "planted_feature_in_top_k_importance"
    features: tuple[str, ...] = ()
    """By default every feature that has an effect."""
    k: int | None = Field(None, ge=1)
    """By default the number of features that have an effect."""

    probes = (PROBE,)

    def judge(self, evidence: Evidence, truth: Truth, backends: list[str]) -> Iterator[Output]:
        for name in self.features:
            if name not in truth.drivers:
                yield self.finding(Verdict.NOT_CHECKED, unknown_name(name, "a planted driver", truth.drivers))
        if not truth.drivers:
            yield self.finding(Verdict.NOT_APPLICABLE, "No feature has a planted effect.")
            return
        for backend in backends:
            if (ranking := ranking_of(evidence, backend)) is None:
                yield self.finding(Verdict.NOT_CHECKED, "Importance was not measured.", backend=backend)
                continue
            for name in (name for name in truth.drivers if name in (self.features or truth.drivers)):
                finding = self._placed(name, ranking, self.k or len(truth.drivers))
                yield finding.model_copy(update={"backend": backend, "subject": (name,)})
            yield _exhibit(ranking, truth, backend)

    def _placed(self, name: str, ranking: pd.DataFrame, k: int) -> Finding:
        found = ranking[ranking["planted"] & (ranking["feature"] == name)]
        if found.empty:
            return self.finding(
                Verdict.FAIL, f"No column of the table is derived from {name}, which has an effect."
            )
        own = found.iloc[0]
        called = name if own["columns"] == name else f"{name} (as {own['columns']})"
        verdict = decide(own["best"], own["worst"], k)
        message = f"{called} ranks {own['rank']} of {len(ranking)}, and must be in the top {k}."
        if own["high"] <= 0:
            verdict, message = Verdict.FAIL, f"The model loses nothing when {called} is shuffled."
        elif own["low"] <= 0 and verdict is Verdict.PASS:
            verdict, message = Verdict.INCONCLUSIVE, f"The model is not shown to use {called}."
        numbers = {"value": own["rank"], "low": own["best"], "high": own["worst"], "limit": k}
        return self.finding(
            verdict, message, method="permutation", details={"importance": own["value"]}, **numbers
        )


def _exhibit(ranking: pd.DataFrame, truth: Truth, backend: str) -> Table:
    roles = dict.fromkeys(truth.noise, "noise") | dict.fromkeys(truth.drivers, "driver")
    return Table(
        title=f"What {backend} relies on",
        caption="The rise in the first split's held-out loss when it is shuffled, with a 95% interval.",
        columns=("Rank", "Feature", "Planted as", "Columns", "Importance", "Low", "High"),
        rows=[
            (
                row.rank,
                row.feature,
                roles.get(row.feature, "") * row.planted,
                row.columns,
                row.value,
                row.low,
                row.high,
            )
            for row in ranking.head(_SHOWN).itertuples()
        ],
    )
