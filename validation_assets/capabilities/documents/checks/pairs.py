"""Which human grades count for a run, and the agreement between any two raters."""

import pandas as pd

from validation_assets.capabilities.documents.grading.human_grade import human_grades_table, set_aside
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Evidence
from validation_assets.stats.kappa import kappa_interval

GRADED = ["output", "item"]


def counted_grades(evidence: Evidence) -> pd.DataFrame:
    """The latest grades of all who have not been set aside."""
    grades = latest_grades(evidence)
    return grades[grades["set_aside"] == ""]


def latest_grades(evidence: Evidence) -> pd.DataFrame:
    """Each grader's latest grades, with the shares `first` (the judge's) and `second` (the person's).

    A grade from an earlier run counts too, if the same judge gave it and a real model wrote the output.
    `set_aside` holds the reason, if its grader has been.
    """
    humans = evidence.tables.get("human_grades", human_grades_table([]))
    grades = evidence.tables["grades"]
    grades = grades[grades["status"] == "graded"]
    humans = humans[humans["judge"].isin(grades["judge"])]
    reasons = set_aside(humans)
    humans = humans[humans["standing"] == ""] if "standing" in humans else humans
    humans = humans.assign(set_aside=[reasons.get(name, "") for name in humans["grader"]])
    revised = humans.duplicated([*GRADED, "grader"], keep="first")
    latest = humans.assign(revised=revised).drop_duplicates([*GRADED, "grader"], keep="last")
    now = grades.drop_duplicates(GRADED)[[*GRADED, "score"]].rename(columns={"score": "now"})
    both = latest.merge(now, "left", GRADED)
    carried = both["served_by"].isin(grades["served_by"]) & ~both["dry_run"].astype(bool)
    both = both[both["now"].notna() | carried]
    judge = both["now"].where(both["now"].notna(), both["judge_score"])
    return both.assign(first=judge / both["max_score"], second=both["score"] / both["max_score"])


def between_people(counted: pd.DataFrame) -> pd.DataFrame:
    """Every two graders of the same item of the same output."""
    own = counted[[*GRADED, "case", "grader", "second"]]
    both = own.rename(columns={"second": "first"}).merge(own, on=[*GRADED, "case"])
    return both[both["grader_x"] < both["grader_y"]]


def agreement(pairs: pd.DataFrame, seed: int) -> Estimate:
    first, second = (pairs[side].to_numpy(float) for side in ("first", "second"))
    return kappa_interval(first, second, pairs["case"], items=len(pairs.drop_duplicates(GRADED)), seed=seed)
