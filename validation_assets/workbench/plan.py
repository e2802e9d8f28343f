"""The case that a draft makes, tried against its data so that a mistake shows before anything starts."""

from dataclasses import dataclass
from typing import Any

from validation_assets.case.case import Case
from validation_assets.case.translate import build_case
from validation_assets.pipeline.prepare import assign_splits
from validation_assets.records.dataset import Dataset
from validation_assets.records.errors import InputError
from validation_assets.workbench.choices import COSTS
from validation_assets.workbench.form import Form, as_number
from validation_assets.workbench.questions import Question
from validation_assets.workbench.survey import dataset_of, screening


@dataclass(frozen=True)
class CasePlan:
    settings: dict[str, Any]
    case: Case
    dataset: Dataset

    @classmethod
    def of(cls, question: Question, form: Form) -> "CasePlan":
        """Raises `InputError`."""
        case = build_case(settings := question.case_settings(form))
        dataset = dataset_of(question, form)
        for field in COSTS:
            if isinstance(cost := as_number(form[field]), str) and cost not in dataset.examples:
                raise InputError(f"{field}: Write a plain number, such as 1000, or the name of a column.")
        problems = []
        if screening(question, form).has_equal_answers and not _has_two_thresholds(case):
            problems.append(
                "Both sides hold the same predictions, so a PASS would mean nothing. Press “Change the data” "
                "and choose the candidate’s own file or column, or give each side its own threshold."
            )
        for key, section in case.sections_by_key.items():
            try:
                section.validate_against(dataset)
            except InputError as error:
                problems += [f"{key}: {_at_its_field(problem, form)}" for problem in error.problems]
        try:
            assign_splits(case, dataset)
        except InputError as error:
            problems += [f"split: {problem}" for problem in error.problems]
        if problems:
            raise InputError(*problems)
        return cls(settings, case, dataset)


def _has_two_thresholds(case: Case) -> bool:
    return bool(case.decision and len(set(map(case.decision.threshold_of, case.data.own_backends()))) > 1)


def _at_its_field(problem: str, form: Form) -> str:
    """Several fields make a decision, whose problems name only the value at fault."""
    openings = {field: f'The cost "{form[field]}"' for field in COSTS}
    openings["incumbent_threshold"] = f"{form['incumbent_threshold']} is not a probability"
    text = problem.removeprefix("threshold: ")
    return next((f"{field}: {text}" for field, words in openings.items() if text.startswith(words)), problem)
