"""A figure as people would have graded it: the judge's, corrected by the sample that they did grade."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from validation_assets.capabilities.documents.checks import scores
from validation_assets.capabilities.documents.checks.human_sample import (
    HumanSample,
    draw_of,
    graded_size,
    has_human_grades,
    human_sample,
    own_sample,
)
from validation_assets.capabilities.documents.checks.pairs import GRADED
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict
from validation_assets.stats.prediction_powered import (
    JudgedMean,
    WeightedValues,
    prediction_powered_interval,
    sample_to_settle,
)


@dataclass(frozen=True)
class Figure:
    """A weighted mean over graded items."""

    value: Callable[[pd.Series, pd.Series], pd.Series]
    """From scores and their full marks."""
    weight: Callable[[pd.DataFrame], pd.Series]
    """From items, with their output's number of `items` and its full `marks`."""
    in_marks: bool = False
    """Otherwise its values lie from 0 to 1."""


MEAN_SCORE = Figure(lambda score, _: score, lambda items: 1 / items["items"], in_marks=True)
SHARE_OF_MARKS = Figure(lambda score, top: score / top, lambda items: items["max_score"] / items["marks"])
OMISSION_RATE = Figure(lambda score, _: (score == 0) * 1.0, lambda items: items["critical"] * 1.0)


def share_of_item(item: str) -> Figure:
    return Figure(SHARE_OF_MARKS.value, lambda items: (items["item"] == item) * 1.0)


@dataclass(frozen=True)
class Correction:
    evidence: Evidence
    judge: Estimate
    corrected: Estimate | None = None
    """None while nobody has graded anything."""
    samples: tuple[HumanSample, ...] = ()

    @classmethod
    def of(
        cls, evidence: Evidence, figure: Figure, judge: Estimate, items: Mapping[str, pd.DataFrame]
    ) -> "Correction":
        """`items` holds a backend's graded baseline items; or those of two, for the first less the second."""
        if judge.value is None or not has_human_grades(evidence):
            return cls(evidence, judge)
        samples = tuple(human_sample(evidence, backend, own) for backend, own in items.items())
        return cls._by(samples, evidence, figure, judge, list(items.values()))

    @classmethod
    def of_part(
        cls, evidence: Evidence, judge: Estimate, *items: pd.DataFrame, figure: Figure = SHARE_OF_MARKS
    ) -> "Correction":
        """As `of`, for a slice or a variant. A judge may be kind there alone: only its grades count."""
        samples = tuple(own_sample(evidence, own) for own in items)
        return cls._by(samples, evidence, figure, judge, items)

    @classmethod
    def _by(
        cls,
        samples: tuple[HumanSample, ...],
        evidence: Evidence,
        figure: Figure,
        judge: Estimate,
        items: Sequence[pd.DataFrame],
    ) -> "Correction":
        means = [_mean(figure, *pair) for pair in zip(items, samples, strict=True)]
        top = max(float(own["max_score"].max()) for own in items) if figure.in_marks else 1.0
        estimand = f"{judge.estimand}, as people would grade"
        corrected = prediction_powered_interval(*means, top=top, estimand=estimand, level=judge.level)
        return cls(evidence, judge, corrected, samples)

    @property
    def estimate(self) -> Estimate:
        """The one that decides."""
        return self.corrected if self.corrected and self.corrected.value is not None else self.judge

    def explained(self, finding: Finding) -> Finding:
        """A finding about `estimate`, with the judge's own figure and what would settle it."""
        if self.corrected is None:
            return finding
        if self.corrected.value is None:
            said = (
                " That is the judge's own figure: the human grades hold no random sample of these outputs to"
                " correct it. Have every row of this run's sheet graded (assay grade RUN_DIR --sheet FILE)."
            )
            verdict = Verdict.INCONCLUSIVE if finding.verdict is Verdict.PASS else finding.verdict
            return finding.model_copy(update={"verdict": verdict, "message": finding.message + said})
        graded = len({key for each in self.samples for key in each.graded})
        earlier = any(each.earlier for each in self.samples)
        said = (
            f" That is corrected by people's grades of {graded:,} outputs{' of an earlier run' * earlier};"
            f" the judge alone gives {scores.spoken(self.judge)}."
        )
        details = {"judge": self.judge.model_dump(include={"value", "low", "high"}), "graded_outputs": graded}
        if finding.verdict is Verdict.INCONCLUSIVE and finding.limit is not None:
            advice, counts = self._to_settle(finding.limit, earlier=earlier)
            said, details = f"{said} {advice}", details | counts
        return finding.model_copy(
            update={"message": finding.message + said, "details": finding.details | details}
        )

    def _to_settle(self, limit: float, *, earlier: bool) -> tuple[str, dict[str, int]]:
        if earlier:
            return "A graded sample of this run may settle it.", {}
        size, draw = graded_size(self.evidence), draw_of(self.evidence)
        wanted = sample_to_settle(self.estimate, self.judge, limit, size, len(draw.order))
        if wanted is None:
            return "More grades are unlikely to settle it. Add cases.", {}
        items = scores.every_grade(self.evidence).drop_duplicates(GRADED)
        more = int(items["output"].isin(draw.order[size:wanted]).sum())
        return (
            f"About {more:,} more grades, of {wanted - size:,} outputs, would settle it: "
            f"assay grade RUN_DIR --sheet FILE --size {wanted}",
            {"more_grades": more, "sheet_size": wanted},
        )


def _mean(figure: Figure, items: pd.DataFrame, sample: HumanSample) -> JudgedMean:
    judged, sampled = _weighted(figure, items.assign(weight=1.0)), _weighted(figure, sample.rows)
    human = figure.value(sampled["human"], sampled["max_score"]).where(sampled["human"].notna())
    everything, part = (
        WeightedValues(
            figure.value(each["score"], each["max_score"]).to_numpy(float),
            each["weight"].to_numpy(float),
            each["case"].to_numpy(object),
        )
        for each in (judged, sampled)
    )
    return JudgedMean(everything, part, human.to_numpy(float), sample.ungraded_share)


def _weighted(figure: Figure, rows: pd.DataFrame) -> pd.DataFrame:
    totals = rows.drop_duplicates(GRADED).groupby("output")["max_score"].agg(items="size", marks="sum")
    rows = rows.join(totals, on="output")
    rows = rows.assign(weight=rows["weight"] * figure.weight(rows))
    return rows[rows["weight"] > 0]
