"""What the pages call their fields, and the command line's messages in those words, each at its field."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from validation_assets.capabilities.swap.limits import SWAP_LIMITS
from validation_assets.tables.formats import TABLE_SUFFIXES

_LABELS = {limit.key: limit.label for limit in SWAP_LIMITS} | {
    "drop": "Leave out",
    "categorical": "As category",
    "positive": "Positive class",
    "cv": "Folds",
    "primary": "Deciding metric",
    "id": "Row id",
    "by_position": "Match rows by position",
    "incumbent_table": "Incumbent’s predictions",
    "candidate_table": "Candidate’s predictions",
    "labels_table": "Labels",
    "reference_table": "Reference",
    "production_table": "Production log",
    "candidate_prediction": "Candidate’s column",
    "incumbent_threshold": "Incumbent’s threshold",
    "false_positive": "Cost of a false alarm",
    "false_negative": "Cost of a miss",
    "floor_metric": "Metric with a floor",
    "floor_slices": "In each slice of",
    "protected": "Protected columns",
    "favourable": "Favourable class",
    "reviewed": "Reviewed columns",
    "accepted": "Accepted findings",
    "reviewed_score": "A near-perfect score is plausible here",
    "review_reason": "Reason",
    "start": "Start from",
    "description": "What is predicted, and when",
    "assumptions": "Assumptions, one a line",
    "row": "What one row is",
    "known_at_decision": "What is known at decision time",
    "mechanism": "In words",
    "outcome": "Target",
    "rate": "Positive share",
    "mean": "Centre",
    "grader": "Your name",
    "field.description": "Meaning",
    "field.sd": "Std. deviation",
    "field.low": "Lowest",
    "field.high": "Highest",
    "field.categories": "Categories and their shares",
    "field.missing": "Share missing",
    "link.other": "Moves with",
    "effect.shape": "Effect",
    "effect.other": "With",
    "effect.favours": "Favours the class",
}
_ROWS = {"field": "Field", "link": "Relationship", "effect": "Effect"}
_CELL = re.compile(r"(field|link|effect)\.([a-z]+)\.(\d+)")
_KEY = re.compile(r"([a-z_]+(?:\.[\w@]+|\[\d+\])*): (.*)", re.DOTALL)
_FLAG = re.compile(r"(?<![\w\"-])--([a-z]+(?:-[a-z]+)*)")
_FIELD_OF_KEY = {
    r"data\.group\.pattern": "group_pattern",
    r"split(\.by)?": "split",
    r"swap": "candidate",
    r"data\.columns\.y": "target",
    r"decision\.costs|costs": "false_positive",
    r"decision(\.threshold(\.(?!incumbent$).*)?)?": "threshold",
    r"decision\.threshold\.incumbent": "incumbent_threshold",
    r"require.*\.slices": "floor_slices",
    r"require.*": "floor",
    r"fairness(\.groups)?": "protected",
    r"(data\.)?labels": "labels_table",
    r"metric": "primary",
    r"data|monitor": "",
}
_FIELD_OF_WORDS = {
    r"^The target|in the target|^Regression needs": "target",
    r"^The positive class|a positive class": "positive",
    r"^The group": "group",
    r"[Tt]he pattern": "group_pattern",
    r'^"max_harm"': "max_harm",
    r"^The time": "time",
    r'^The weight|and "weight"': "weight",
    r"needs probabilities|needs scores|cannot score labels|is not a metric of": "primary",
    r"ids are repeated|repeat the ids": "id",
    r"must answer the same rows": "candidate_table",
    r"^Regression has no classes": "task",
    r"^A \S+ split needs|folds by time": "cv",
    r"^Another variant|holds files that were not generated": "name",
    r"^the class .* would have|values \(rows x": "rows",
    r"fields are described": "predictors",
}
_REWORDED = {
    r'"id" is not a column': "id: Choose the column that names each row, or tick --by-position.",
    r'"y" is not a column': "target: Choose the column that holds the true value.",
    r'"prediction" is not a column': "prediction: Choose the column that holds the prediction.",
    r'It needs "id", "y"|Name your own with --id': "",
    r"expected_cost is named": "false_positive: The expected cost needs both costs. Give them here.",
    r"No column is left to predict from": "No column is left to predict from. Untick a “Leave out”.",
    r"Fairness is judged on decisions": "protected: These are for classes. Untick them, and use --slices.",
}
"""Problems of which the page's own sentence says all. An empty one is left to those beside it."""
_PHRASES = {
    r"use --metric auc or --metric average_precision": "choose AUC or average precision as --metric",
    r"should be a valid integer.*?, but is": "should be a whole number such as 1000, in digits alone, but is",
    r"should be a valid number.*?, but is": "should be a plain number (1000 for 1,000; 0.01 for 1%), but is",
    r', or "(?:time|group)" under "data"': "",
    r'list it under "reviewed"(?: with "check: \w+")?': "mark it as reviewed",
    r"Give this one a new name": "Give this one a new name, or tick “Replace”",
    r'"max_harm" would': "This would",
    r"list (the column|it) under": r"tick \1 as",
}


@dataclass(frozen=True)
class Mistake:
    field: str
    """The id of the control to mend. Empty if there is no single one."""
    text: str

    def __str__(self) -> str:
        return f"{label_of(self.field)}: {self.text}" if self.field else self.text


def label_of(field: str) -> str:
    if cell := _CELL.fullmatch(field):
        return f"{_ROWS[cell[1]]} {int(cell[3]) + 1}, {label_of(f'{cell[1]}.{cell[2]}')}"
    return _LABELS.get(field, field.rpartition(".")[2].replace("_", " ").capitalize())


def field_of(key: str) -> str:
    """The field that sets a dotted key of a case."""
    if _CELL.fullmatch(key := re.sub(r"\[\d+\]", "", key)):
        return key
    known = (field for pattern, field in _FIELD_OF_KEY.items() if re.fullmatch(pattern, key))
    return next(known, key.rpartition(".")[2])


def in_form_words(text: str) -> str:
    for pattern, words in _PHRASES.items():
        text = re.sub(pattern, words, text)
    return _FLAG.sub(lambda flag: f"“{label_of(field_of(flag[1].replace('-', '_')))}”", text)


def mistakes_in(problems: Iterable[str]) -> list[Mistake]:
    found: dict[tuple[str, str], Mistake] = {}
    for mistake in map(_mistake, filter(None, map(_reworded, problems))):
        # A setting that takes several types objects once for each.
        found.setdefault((mistake.field, re.sub("^should .*", "", mistake.text)), mistake)
    return list(found.values())


def _reworded(problem: str) -> str:
    return next((words for pattern, words in _REWORDED.items() if re.search(pattern, problem)), problem)


def _mistake(problem: str) -> Mistake:
    field = ""
    while (keyed := _KEY.fullmatch(problem)) and not keyed[1].endswith(TABLE_SUFFIXES):
        field, problem = field_of(keyed[1]) or field, keyed[2]
    if field in ("", "split", "protected", "candidate"):
        named = [field_of(flag.replace("-", "_")) for flag in _FLAG.findall(problem) if not field]
        named += [name for pattern, name in _FIELD_OF_WORDS.items() if re.search(pattern, problem)]
        field = next(iter(named), field)
    return Mistake(field, in_form_words(problem))
