"""A case's `grading` section: the rubric, its judge and the thresholds of acceptance."""

import difflib
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Self

import pandas as pd
from pydantic import Field, model_validator

from validation_assets.capabilities.documents.checks.agreement import JudgeAgreement
from validation_assets.capabilities.documents.checks.corrected_checks import corrected
from validation_assets.capabilities.documents.checks.critical_omissions import CriticalOmissionRate
from validation_assets.capabilities.documents.checks.information_value import InformationValue
from validation_assets.capabilities.documents.checks.invariance import FormatInvariance, OrderInvariance
from validation_assets.capabilities.documents.checks.mean_score import MeanScore
from validation_assets.capabilities.documents.checks.output_coverage import OutputCoverage
from validation_assets.capabilities.documents.grading.grade_book import GradeBook
from validation_assets.capabilities.documents.grading.human_grade import human_grades_table
from validation_assets.capabilities.documents.grading.judge import Judge, Judging
from validation_assets.capabilities.documents.rubric import RubricItem
from validation_assets.checks.base import Check
from validation_assets.checks.section import Section
from validation_assets.records.model import Model
from validation_assets.records.probe import Probe
from validation_assets.records.storage import Storage

Share = Annotated[float, Field(ge=0, le=1)]


class Acceptance(Model):
    """Each is held against a whole 95% interval."""

    mean_score_min: float | None = Field(None, ge=0, allow_inf_nan=False)
    critical_omission_rate_max: Share | None = None
    judge_agreement_kappa_min: float | None = Field(None, ge=-1, le=1)
    """By default 0.6."""
    information_value_min: float | None = Field(None, gt=0, allow_inf_nan=False)
    """For documents marked critical. By default 0.02."""
    order_tolerance: Share | None = None
    format_tolerance: Share | None = None
    unscored_rate_max: float | None = Field(None, ge=0, lt=1)
    """The share of requests that may end without grades. By default none."""

    def meant_by(self, name: str) -> str:
        """The unset threshold of which `name` is a misspelling; empty if there is none."""
        nearest = difflib.get_close_matches(name.casefold(), type(self).model_fields, n=1, cutoff=0.8)
        return next((each for each in nearest if getattr(self, each) is None), "")


class Grading(Section):
    """Asks a judge to grade every output, and holds the outputs and the judge to the thresholds."""

    rubric: tuple[RubricItem, ...] = Field(min_length=1)
    judge: Judge = Judge()
    thresholds: Acceptance = Acceptance()
    unread_thresholds: tuple[str, ...] = ()
    """Thresholds of the pack that Assay does not know. Only a slip for one of ours keeps it from passing."""

    @model_validator(mode="after")
    def _each_item_once(self) -> Self:
        if twice := [name for name, count in Counter(item.id for item in self.rubric).items() if count > 1]:
            raise ValueError(f'the rubric lists "{twice[0]}" twice.')
        return self

    @property
    def judging(self) -> Judging:
        return Judging(rubric=self.rubric, judge=self.judge)

    def probes(self) -> Sequence[Probe]:
        return [self.judging]

    def stored_evidence(self, store: Storage) -> dict[str, pd.DataFrame]:
        grades = GradeBook.of(store, self.judging.key).read()
        return {"human_grades": human_grades_table(grades)} if grades else {}

    def checks(self) -> Sequence[Check]:
        limits = self.thresholds
        return [
            OutputCoverage(at_most=limits.unscored_rate_max),
            MeanScore(
                at_least=limits.mean_score_min,
                needed=limits.critical_omission_rate_max is None,
                unread={name: limits.meant_by(name) for name in self.unread_thresholds},
                rubric=self.rubric,
            ),
            CriticalOmissionRate(at_most=limits.critical_omission_rate_max),
            InformationValue(at_least=limits.information_value_min),
            OrderInvariance(tolerance=limits.order_tolerance),
            FormatInvariance(tolerance=limits.format_tolerance),
            JudgeAgreement(at_least=limits.judge_agreement_kappa_min, judge=self._judge_in_words),
        ]

    def corrected(self, check: Check) -> Check:
        """Another section's check, with people's grades taken in where it compares the judge's scores."""
        return corrected(check)

    @property
    def _judge_in_words(self) -> str:
        name = f"{self.judge.id} {self.judge.version}".strip()
        if endpoint := self.judge.endpoint:
            return f"“{name}” is {f'{endpoint.model} {endpoint.version}'.strip()}, at {endpoint.host}."
        return f"“{name}” is an offline stand-in that looks for the wording of the gold answers."
