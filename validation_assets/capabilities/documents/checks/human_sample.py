"""The human grades that are a random sample of a model's baseline outputs, each with its weight.

Grades of outputs that someone picked by hand say nothing of the rest, and are left out.
"""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd

from validation_assets.capabilities.documents.checks import scores
from validation_assets.capabilities.documents.checks.pairs import GRADED, counted_grades
from validation_assets.capabilities.documents.grading.sample import Draw
from validation_assets.records.evidence import Evidence
from validation_assets.records.hashing import fingerprint

_GRADED_A_GAP = 19
"""A sample may have one output in twenty without grades. The interval allows the worst for those."""


@dataclass(frozen=True)
class HumanSample:
    rows: pd.DataFrame
    """One a grade: `output`, `item`, `case`, `critical`, `max_score`, the judge's `score`, `human` (NaN if
    it was skipped) and `weight`."""
    ungraded_share: float
    earlier: bool = False
    """It was drawn from an earlier run of the same model on the same requests."""

    @property
    def cases(self) -> int:
        return int(self.rows["case"].nunique())

    @property
    def graded(self) -> set[str]:
        return set(self.rows.dropna(subset="human")["output"])


def has_human_grades(evidence: Evidence) -> bool:
    return "grades" in evidence.tables and not _counted(evidence).empty


def draw_of(evidence: Evidence) -> Draw:
    if "draw" not in evidence.memo:
        evidence.memo["draw"] = Draw(scores.every_grade(evidence))
    draw: Draw = evidence.memo["draw"]
    return draw


def graded_size(evidence: Evidence) -> int:
    """How far down the order of the draw people have graded this run."""
    if "graded_size" not in evidence.memo:
        judged, order = scores.every_grade(evidence), draw_of(evidence).order
        places = pd.MultiIndex.from_frame(_counted(evidence)[GRADED])
        has_grade = pd.Series(pd.MultiIndex.from_frame(judged[GRADED]).isin(places), judged["output"])
        complete = has_grade.groupby(level=0).all()[order].to_numpy()
        needed = order.isin(scores.baseline(judged)["output"])
        progress = np.cumsum([0, *np.where(complete, 1, -_GRADED_A_GAP * needed)])
        evidence.memo["graded_size"] = int(progress.argmax())
    return int(evidence.memo["graded_size"])


def human_sample(evidence: Evidence, backend: str, items: pd.DataFrame) -> HumanSample:
    """Of `items`, which are the backend's in the baseline; or, until this run is graded, an earlier one's."""
    own, earlier = own_sample(evidence, items), _earlier(evidence, backend, items)
    latest = next((each for each in reversed(earlier) if each.cases > 1), own)
    # A model can change behind its name, so a large old sample must not outvote a small new one.
    is_newer = own.cases > 1 and not own.graded <= latest.graded
    return own if is_newer or own.cases >= latest.cases else latest


def own_sample(evidence: Evidence, items: pd.DataFrame) -> HumanSample:
    """Of `items`, which may be any part of one backend's baseline."""
    chances = draw_of(evidence).chances(graded_size(evidence))
    drawn = items[items["output"].isin(chances.index)]
    # An output that the model gave twice was drawn once, and stands for both.
    copies = drawn.groupby(GRADED)["row"].transform("size")
    rows = drawn.assign(weight=copies / drawn["output"].map(chances)).drop_duplicates(GRADED)
    people = _counted(evidence)[[*GRADED, "score"]].rename(columns={"score": "human"})
    return HumanSample(_shared(rows.merge(people, "left", GRADED)), 1 - len(drawn) / max(len(items), 1))


def places_in_draw(evidence: Evidence, size: int) -> dict[str, dict[str, object]]:
    """For each baseline output, what its `HumanGrade` must record to serve a later run."""
    baseline, draw = scores.baseline(scores.every_grade(evidence)), draw_of(evidence)
    keys = {backend: _model_key(evidence, backend) for backend in baseline["backend"].unique()}
    chances, weights = draw.every_chance(size), dict[str, dict[str, float]]()
    for (output, backend), copies in baseline.groupby(["output", "backend"])["row"].nunique().items():
        weights.setdefault(output, {})[keys[backend]] = copies / chances[output]
    return {
        output: {"drawn": position, "weights": json.dumps(weights[output])}
        for position, output in enumerate(draw.order[draw.order.isin(weights)])
    }


def _earlier(evidence: Evidence, backend: str, items: pd.DataFrame) -> list[HumanSample]:
    """Oldest first. A judge may favour one model, so another model's grades correct nothing."""
    counted, key = _counted(evidence), _model_key(evidence, backend)
    if "drawn" not in counted:
        return []
    samples = []
    for _, grades in counted[counted["drawn"] >= 0].groupby("run_id", sort=False):
        by_position = grades.groupby("drawn")["item"].nunique()
        complete = by_position.index[by_position >= items["item"].nunique()]
        grades = grades[grades["drawn"] < (complete == np.arange(len(complete))).sum()]
        rows = grades.assign(
            weight=[json.loads(each).get(key, 0.0) for each in grades["weights"]],
            critical=grades["item"].isin(items.loc[items["critical"], "item"]),
            human=grades["score"],
            score=grades["judge_score"],
        )
        samples.append(HumanSample(_shared(rows[rows["weight"] > 0]), 1.0, earlier=True))
    return samples


def _shared(rows: pd.DataFrame) -> pd.DataFrame:
    """Those who graded the same item share its weight."""
    return rows.assign(weight=rows["weight"] / rows.groupby(GRADED)["item"].transform("size"))


def _model_key(evidence: Evidence, backend: str) -> str:
    outputs = evidence.tables["outputs"]
    served_by = set(outputs.loc[outputs["backend"] == backend, "served_by"]) - {""}
    cells = [cell.fingerprint or backend for cell in evidence.fits if cell.backend == backend]
    return fingerprint(cells, sorted(served_by))[:16]


def _counted(evidence: Evidence) -> pd.DataFrame:
    if "counted_grades" not in evidence.memo:
        evidence.memo["counted_grades"] = counted_grades(evidence)
    counted: pd.DataFrame = evidence.memo["counted_grades"]
    return counted
