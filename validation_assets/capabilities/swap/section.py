"""A case's `swap` section."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import Field, ValidationInfo, model_validator

from validation_assets.capabilities.swap.checks.worst_slice import FEWEST_ROWS
from validation_assets.capabilities.swap.limits import SWAP_LIMITS
from validation_assets.capabilities.swap.thresholds import Thresholds, thresholds_from
from validation_assets.checks.base import CHECKS, Check
from validation_assets.checks.paired import refuse_idle_limit
from validation_assets.checks.section import Section
from validation_assets.records import limits
from validation_assets.records.attempts import Attempt
from validation_assets.records.dataset import Dataset
from validation_assets.records.errors import InputError, unknown_name
from validation_assets.records.verdict import Verdict
from validation_assets.stats.metrics import METRICS, are_probabilities, default_metric, metrics_for

_ITEM_DROP = "item_drop"
_ONLY_IF_LIMITED = ("tokens_per_answer", "cost_per_answer")


class Swap(Thresholds, Section):
    """Asks whether one backend may replace another."""

    works_in_blocks: ClassVar[bool] = True

    incumbent: str
    """The backend in use."""
    candidate: str
    """The backend that would replace it."""
    baseline: str | None = None
    """A backend that the candidate must beat."""
    thresholds: Path | Thresholds | None = Field(None, exclude=True)
    """A JSON or YAML file of limits. Keys set here override it."""

    @model_validator(mode="before")
    @classmethod
    def _with_its_file(cls, settings: Any, info: ValidationInfo) -> Any:
        """The file's limits become the section's own, so that a frozen run does not depend on the file."""
        if not isinstance(settings, dict) or (given := settings.get("thresholds")) is None:
            return settings
        if isinstance(given, str | Path):
            given = Path((info.context or {}).get("folder", Path.cwd()), Path(given).expanduser())
        return thresholds_from(given) | {key: value for key, value in settings.items() if key != "thresholds"}

    @model_validator(mode="after")
    def _three_roles(self) -> Self:
        if self.candidate in (self.incumbent, self.baseline):
            raise ValueError(f'"{self.candidate}" cannot be compared with itself. Name two backends.')
        return self

    def backends_named(self) -> Sequence[str]:
        return list(filter(None, (self.incumbent, self.candidate, self.baseline)))

    def attempt(self) -> Attempt:
        return Attempt(self.candidate, self.attempts)

    def primary_metric(self) -> str | None:
        return self.primary

    def answer(self, verdict: Verdict) -> str:
        relation = {Verdict.PASS: "may replace", Verdict.FAIL: "is not cleared to replace"}
        return (
            f"{self.candidate} {relation.get(verdict, 'is not yet shown fit to replace')} {self.incumbent}."
        )

    def checks(self) -> Sequence[Check]:
        metric, overall = {"metric": self.primary}, self.limits["quality_drop"]
        sure = {"confident_prob": self.confident_prob}
        settings: dict[str, dict[str, Any]] = {
            "quality_drop": metric,
            "coverage": {},
            "decision_drop": metric,
            "baseline_gain": metric | {"baseline": self.baseline},
            "worst_slice": {
                **metric,
                "slices": tuple(dict.fromkeys(self.slices)),
                "min_slice_n": self.min_slice_n,
                "overall_limit": overall,
            },
            "calibration": {"measure": self.calibration},
            "disagreement": {
                **sure,
                "regression_gap_std": self.regression_gap_std,
                "near_margin": self.near_margin,
            },
            "confident_disagreement": sure,
            "where_they_differ": metric | {"regression_gap_std": self.regression_gap_std},
        }
        # A limit's check runs even if it is not listed here, so that no limit can go unheeded.
        unasked = [name for name in _ONLY_IF_LIMITED if self.limits[name] is None]
        settings |= {name: {} for name in self.limits if name not in (*settings, *unasked, _ITEM_DROP)}
        settings |= {"shortlist": {**metric, "limit": overall}, "attempts": {}, "valid_evaluation": {}}
        return [self._check(name, own) for name, own in settings.items()]

    def item_checks(self, *, has_rubric: bool) -> list[Check]:
        return [self._check(_ITEM_DROP, {})] if has_rubric or self.limits[_ITEM_DROP] is not None else []

    def _check(self, name: str, own: dict[str, Any]) -> Check:
        settings = {"incumbent": self.incumbent, "candidate": self.candidate, "limit": self.limits.get(name)}
        return CHECKS.classes[name](
            **{key: value for key, value in (settings | own).items() if value is not None}
        )

    def validate_against(self, dataset: Dataset) -> None:
        facts = dataset.facts
        metric = METRICS[self.primary or default_metric(facts.task)]
        if facts.task not in metric.tasks:
            raise InputError(
                f'"{metric.name}" is not a metric of a {facts.task} task. '
                f"Choose from: {', '.join(metrics_for(facts.task))}."
            )
        for key in (each.key for each in SWAP_LIMITS if each.on_the_metrics_scale):
            refuse_idle_limit(key, getattr(self, key), metric)
        labelling = facts.known.get("labels_only", ())
        as_balanced_accuracy = (self.primary, facts.task, len(labelling)) == ("auc", "binary", 2)
        if labelling and self.primary and not (metric.takes_labels or as_balanced_accuracy):
            raise InputError(
                f'"{metric.name}" cannot score labels, and the {labelling[0]} gives only those. '
                "Use a metric such as balanced_accuracy or f1, or save the probabilities."
            )
        answers = None if labelling and not self.primary else dataset.tables.get("predictions")
        if (
            metric.needs_probabilities
            and not metric.takes_labels  # a threshold may be set, which the case knows
            and answers is not None
            and not all(are_probabilities(answers[name].to_numpy()) for name in facts.prediction_columns)
        ):
            raise InputError(
                f'"{metric.name}" needs probabilities from 0 to 1, but some predictions are not. '
                "For scores, use --metric auc or --metric average_precision."
            )
        for name in self.slices:
            if name not in dataset.examples:
                known = facts.left_out.get(name)
                why = (
                    f'"{name}" is left out: {known}.'
                    if known
                    else unknown_name(name, "a column", dataset.examples)
                )
                raise InputError(f"slices: {why}")
            if dataset.examples[name].dtype.kind not in "iufM":
                common = dataset.examples[name].value_counts() >= (self.min_slice_n or FEWEST_ROWS)
                limits.refuse_above(limits.SLICES, int(common.sum()), f'slices of "{name}"')
