"""The case that a draft makes, tried against its data so that a mistake shows before anything starts."""

from dataclasses import dataclass
from typing import Any

from validation_assets.case.case import Case
from validation_assets.case.translate import build_case
from validation_assets.pipeline.prepare import assign_splits
from validation_assets.records.dataset import Dataset
from validation_assets.records.errors import InputError
from validation_assets.workbench.form import Form, as_number
from validation_assets.workbench.questions import Question
from validation_assets.workbench.survey import dataset_of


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
        for field in ("false_positive", "false_negative"):
            if isinstance(cost := as_number(form[field]), str) and cost not in dataset.examples:
                raise InputError(f"{field}: Write a plain number, such as 1000, or the name of a column.")
        problems = []
        for key, section in case.sections_by_key.items():
            try:
                section.validate_against(dataset)
            except InputError as error:
                problems += [f"{key}: {problem}" for problem in error.problems]
        try:
            assign_splits(case, dataset)
        except InputError as error:
            problems += [f"split: {problem}" for problem in error.problems]
        if problems:
            raise InputError(*problems)
        return cls(settings, case, dataset)
