"""A person's score for one rubric item of one output: the rows of `human_grades`."""

from collections.abc import Sequence
from typing import Literal

import pandas as pd

from validation_assets.records.model import Model


class HumanGrade(Model):
    judge: str
    """The key of the rubric, prompt and judge model that it calibrates."""
    output: str
    """The key of the case and the output that were graded."""
    case: str
    item: str
    grader: str
    score: float
    max_score: float
    note: str = ""
    judge_score: float
    """What the judge gave, so that the pair outlives the run."""
    served_by: str = ""
    """The model that the judge's service said had answered."""
    dry_run: bool = False
    """The output was a stand-in's, so it says nothing of how the judge treats a real one."""
    sheet: str = ""
    """The hash of the file that it came from, if that file named no grader."""
    drawn: int = -1
    """The output's place among the baseline's in its run's random order, from 0; -1 if it has none."""
    weights: str = "{}"
    """JSON: by the key of each model that gave this output, how many outputs the grade stands for."""
    run_id: str = ""
    recorded: str = ""
    standing: Literal["", "set_aside", "restored"] = ""
    """If given, this line is no grade. It says whether the grader's grades count, and `note` says why."""


def human_grades_table(grades: Sequence[HumanGrade]) -> pd.DataFrame:
    return pd.DataFrame([grade.model_dump() for grade in grades], columns=list(HumanGrade.model_fields))


def set_aside(humans: pd.DataFrame) -> dict[str, str]:
    """The graders whose grades do not count, each with the reason."""
    if "standing" not in humans:
        return {}
    latest = humans[humans["standing"] != ""].drop_duplicates("grader", keep="last")
    return dict(latest.loc[latest["standing"] == "set_aside", ["grader", "note"]].to_numpy())
