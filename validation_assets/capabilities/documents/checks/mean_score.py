from collections.abc import Iterator

import pandas as pd
from pydantic import Field

from validation_assets.capabilities.documents.checks import scores
from validation_assets.capabilities.documents.checks.correction import MEAN_SCORE, Correction
from validation_assets.capabilities.documents.rubric import RubricItem
from validation_assets.checks.base import Check, Output
from validation_assets.records.estimate import Estimate, MetricEstimate
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Table
from validation_assets.records.verdict import Verdict
from validation_assets.stats.means import mean_interval


class MeanScore(Check):
    """Detects a model whose outputs meet too little of the rubric.

    The baseline is every output with nothing withheld. Its interval rests on the number of cases, since
    distortions and samples of one case are not independent. Once people have graded a sample, their grades
    correct the judge's. Improve the model, or add cases or grades to narrow it.
    """

    check: str = "mean_score"
    at_least: float | None = Field(None, ge=0, allow_inf_nan=False)
    needed: bool = False
    """Nothing else holds the outputs to a standard, so a missing limit keeps the case from passing."""
    unread: dict[str, str] = Field(default_factory=dict)
    """Thresholds of the pack that nothing reads, each with the unset one that it resembles, if any."""
    rubric: tuple[RubricItem, ...] = ()
    """For the wording of the results by item."""

    family = "rubric"

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        yield from scores.nothing_judged(self, evidence)
        for name, meant in self.unread.items():
            message = f'The pack sets the threshold "{name}", which no check reads.'
            message += f' It looks meant as "{meant}" under "thresholds", which is not set.' * bool(meant)
            yield self.finding(Verdict.NOT_CHECKED, message, subject=[name], required=bool(meant))
        items = {name: scores.item_scores(evidence, name) for name in scores.judged(evidence)}
        for backend, own in items.items():
            by_judge = _mean(scores.output_scores(scores.baseline(own)), "mean score of baseline outputs")
            correction = Correction.of(evidence, MEAN_SCORE, by_judge, {backend: scores.baseline(own)})
            estimate = correction.estimate
            yield MetricEstimate(backend=backend, metric="mean_score", **estimate.model_dump())
            about = {"backend": backend, "subject": ["mean_score"]}
            message = f"{backend} scores {scores.spoken(estimate)} over {estimate.units:,} cases."
            if estimate.value is None:
                message = f"No output of {backend} was graded with nothing withheld."
                yield self.finding(Verdict.NOT_CHECKED, message, **about)
            elif self.at_least is None:
                message += " No mean_score_min is set."
                yield correction.explained(
                    self.finding(Verdict.NOT_CHECKED, message, required=self.needed, **about)
                )
            else:
                message += f" It must reach {self.at_least:g}."
                finding = self.against_limit(
                    estimate, self.at_least, message, at_least=True, limit_source="user", **about
                )
                yield correction.explained(finding)
        if items:
            yield self._by_item(items)
            if scores.axes(evidence):
                yield _by_level(items, scores.axes(evidence))

    def _by_item(self, items: dict[str, pd.DataFrame]) -> Table:
        baselines = [scores.baseline(own) for own in items.values()]
        rows = [
            [item.id, item.statement, item.critical, f"{item.max_score:g}"]
            + [_shown(own[own["item"] == item.id]) for own in baselines]
            for item in self.rubric
        ]
        return Table(
            title="Results by rubric item",
            caption="The judge's mean score with nothing withheld, and its 95% interval over cases.",
            columns=("Item", "Statement", "Critical", "Full marks", *items),
            rows=rows,
        )


def _by_level(items: dict[str, pd.DataFrame], axes: list[str]) -> Table:
    outputs = [scores.output_scores(own) for own in items.values()]
    rows = []
    for axis in axes:
        among = outputs if axis == "ablation" else [scores.baseline(own) for own in outputs]
        for level in dict.fromkeys(level for own in among for level in own[axis]):
            rows.append([level, *(_shown(own[own[axis] == level]) for own in among)])
    return Table(
        title="Results by distortion",
        caption="The judge's mean at each level, over the other axes. Only ablations withhold anything.",
        columns=("Level", *items),
        rows=rows,
    )


def _mean(scored: pd.DataFrame, estimand: str = "") -> Estimate:
    top = float(scored["max_score"].max()) if len(scored) else 1.0
    return mean_interval(scored["score"].to_numpy(), scored["case"], bounds=(0, top), estimand=estimand)


def _shown(scored: pd.DataFrame) -> str:
    return scores.spoken(_mean(scored)) if len(scored) else "not graded"
