from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from validation_assets.capabilities.documents.checks import scores
from validation_assets.capabilities.documents.checks.correction import Correction
from validation_assets.capabilities.documents.checks.human_sample import has_human_grades
from validation_assets.checks.base import Check, Output
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict
from validation_assets.stats.means import mean_interval

_TOLERANCE = 0.1


class _Invariance(Check):
    tolerance: float | None = Field(None, ge=0, le=1)
    """How far item scores may move on average, as a share of full marks. The default of 0.1 holds a case
    back only when the judge's value is above it, or people's whole interval."""

    family = "rubric"
    axis: ClassVar[str]
    usual: ClassVar[str]
    """The level with which the others are compared, if the battery has it; else its first."""

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        levels = list(evidence.examples[self.axis].unique()) if self.axis in scores.axes(evidence) else []
        if len(levels) < 2:
            verdict = Verdict.NOT_APPLICABLE if self.tolerance is None else Verdict.NOT_CHECKED
            yield self.finding(verdict, f"The battery does not vary the {self.axis}.")
            return
        yield from scores.nothing_judged(self, evidence)
        usual = self.usual if self.usual in levels else levels[0]
        for backend in scores.judged(evidence):
            yield from (self._of(evidence, backend, usual, level) for level in levels if level != usual)

    def _of(self, evidence: Evidence, backend: str, usual: str, level: str) -> Finding:
        about: dict[str, Any] = {
            "backend": backend,
            "subject": [level],
            "required": self.tolerance is not None,
        }
        if scores.is_fixed(evidence, backend):
            message = f"The outputs of {backend} are recordings, none of them made under {level}."
            return self.finding(Verdict.NOT_CHECKED, message, **about)
        items = scores.baseline(scores.item_scores(evidence, backend))
        keys = ["case", "item", *(axis for axis in scores.axes(evidence) if axis != self.axis)]
        before, after = (items[items[self.axis] == each][[*keys, "share"]] for each in (usual, level))
        pairs = _paired(before, after, keys)
        if pairs.empty:
            message = f"No case was graded under both {usual} and {level}."
            return self.finding(Verdict.NOT_CHECKED, message, **about)
        by_case = pairs.groupby("case")[["shift", "change"]].mean().round(12)
        estimate = by_judge = _larger(by_case["shift"].to_numpy(), by_case["change"].to_numpy())
        by_people = ""
        if has_human_grades(evidence):
            sides = (items[items[self.axis] == each] for each in (level, usual))
            estimate, by_people = _with_people(estimate, Correction.of_part(evidence, estimate, *sides))
        limit = _TOLERANCE if self.tolerance is None else self.tolerance
        too_far = max(by_judge.value or 0, estimate.low or 0) > limit
        message = (
            f"From {usual} to {level}, the item scores of {backend} move by {scores.spoken(estimate)}, "
            f"and their mean by {by_case['shift'].mean():+.2f}."
        )
        message += by_people
        if too_far and evidence.examples["sample"].max() == 0:
            message += " With one sample a request, that includes any randomness of the model and the judge."
        about |= {"limit_source": "user" if about["required"] else "default"}
        return self.against_limit(
            estimate, limit, message, **about | {"required": about["required"] or too_far}
        )


class OrderInvariance(_Invariance):
    """Detects answers that depend on the order of the documents.

    Items are compared one by one, since a model that reads only the first document can keep its mean while
    every answer changes. With `n_samples` above 1, chance variation is taken out. Have the prompt ask for
    every document, or fix their order in service.
    """

    check: str = "order_invariance"

    axis = "order"
    usual = "order:original"


class FormatInvariance(_Invariance):
    """Detects answers that depend on how the documents are laid out.

    Records rarely arrive as tidy as a test case. It measures as `order_invariance` does. Normalise the
    input before the model sees it, or narrow the intended use to the formats that hold up.
    """

    check: str = "format_invariance"

    axis = "format"
    usual = "format:structured"


def _paired(usual: pd.DataFrame, other: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """For each item of each case: the `shift` of its mean, and its `change` beyond that between repeats."""

    def distance(first: pd.DataFrame, second: pd.DataFrame) -> pd.Series:
        both = first.reset_index().merge(second.reset_index(), on=keys)
        both = both[both["index_x"] != both["index_y"]]
        return (both["share_x"] - both["share_y"]).abs().groupby([both[key] for key in keys]).mean()

    across = distance(usual, other)
    within = sum(distance(side, side).reindex(across.index, fill_value=0) for side in (usual, other)) / 2
    shift = other.groupby(keys)["share"].mean() - usual.groupby(keys)["share"].mean()
    return pd.DataFrame({"shift": shift.reindex(across.index), "change": across - within}).reset_index()


def _with_people(judge: Estimate, correction: Correction) -> tuple[Estimate, str]:
    """People grade too few pairs to show single items move, but can show a shift that the judge hides."""
    shift = correction.corrected
    if shift is None or shift.value is None or shift.low is None or shift.high is None:
        said = " That is the judge's own figure: people have graded too few outputs of these two levels."
        return judge.model_copy(update={"high": 1.0}), said
    ends = {
        "value": max(judge.value or 0, abs(shift.value)),
        "low": max(judge.low or 0, shift.low, -shift.high),
        "high": max(1.0 if judge.high is None else judge.high, shift.high, -shift.low),
    }
    said = (
        f" The movement takes in people's grades, by which the mean shifts by {scores.spoken(shift)};"
        f" the judge alone gives {scores.spoken(judge)}."
    )
    return judge.model_copy(update=ends), said


def _larger(shifts: np.ndarray, changes: np.ndarray) -> Estimate:
    """Taking chance out shrinks a steady shift as well, so the shift itself stands beside the change."""
    estimand = "mean movement of item scores, as a share of full marks"
    shift, change = (
        mean_interval(values, bounds=(min(float(values.min()), 0), 1), estimand=estimand)
        for values in (shifts if shifts.mean() >= 0 else -shifts, changes)
    )
    ends = {"value": max(abs(float(shifts.mean())), float(changes.mean()))}
    if shift.low is not None and shift.high is not None:
        ends |= {"low": max(shift.low, change.low or 0, 0), "high": max(shift.high, change.high or 0)}
    return change.model_copy(update=ends)
