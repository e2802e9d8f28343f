"""A case's `decision` section."""

from collections.abc import Sequence
from typing import ClassVar, Self

from pydantic import model_validator

from validation_assets.backends.base import Backend
from validation_assets.capabilities.decisions.checks.decision_rule import DecisionRuleCheck
from validation_assets.capabilities.decisions.costs import ErrorCosts
from validation_assets.capabilities.decisions.goal import LEAST_COST, Goal, rule_for_goal
from validation_assets.capabilities.decisions.training_answers import (
    TrainingAnswers,
    answers_to_training_rows,
)
from validation_assets.checks.base import Check
from validation_assets.checks.paired import Limit
from validation_assets.checks.section import Section
from validation_assets.records.dataset import Array, Dataset
from validation_assets.records.decision import DecisionRule, are_probabilities
from validation_assets.records.errors import InputError
from validation_assets.records.evidence import DecisionPolicy, Evidence
from validation_assets.records.probe import Probe


class Decision(Section):
    """How probabilities become decisions, and what wrong ones cost.

    A backend takes the first that it has of: `threshold`, `goal`, its own threshold, the one that `costs`
    imply, and above 0.5.
    """

    works_in_blocks: ClassVar[bool] = True

    threshold: Limit | dict[str, Limit] | None = None
    """Positive at or above it. A number, or one for each backend by name."""
    goal: Goal | None = None
    """Chooses each threshold on training rows: `least_cost`, `recall@0.8` or `flagged@0.1`."""
    costs: ErrorCosts | None = None
    """Gives the metric `expected_cost`."""

    @model_validator(mode="after")
    def _settles_something(self) -> Self:
        if self.threshold in (None, {}) and not (self.goal or self.costs):
            raise ValueError('needs a "threshold", a "goal" or "costs".')
        if self.goal and isinstance(self.threshold, float | int):
            raise ValueError('"goal" would do nothing beside a threshold for all backends.')
        if self.goal == LEAST_COST and not self.costs:
            raise ValueError(f'the goal {LEAST_COST} needs "costs".')
        return self

    def checks(self) -> Sequence[Check]:
        return [DecisionRuleCheck(costs=self.costs)]

    def probes_of(self, backends: Sequence[Backend]) -> list[Probe]:
        return [TrainingAnswers(backends=tuple(backends))] if self.goal else []

    def metrics_named(self) -> Sequence[str]:
        return ["expected_cost"] if self.costs else []

    def decision_policy(self) -> DecisionPolicy:
        return self

    def backends_cut(self) -> list[str]:
        """Those that have a threshold by name."""
        return list(self.threshold) if isinstance(self.threshold, dict) else []

    def threshold_of(self, backend: str) -> float | None:
        return self.threshold.get(backend) if isinstance(self.threshold, dict) else self.threshold

    def validate_against(self, dataset: Dataset) -> None:
        facts = dataset.facts
        if not facts.classes:
            raise InputError(f"Thresholds and costs are for classes, and this is a {facts.task} task.")
        if facts.task != "binary" and (self.threshold is not None or self.goal):
            raise InputError(
                f'A threshold parts two classes, and there are {len(facts.classes)}. Give "costs".'
            )
        if self.costs:
            self.costs.by_row(facts, dataset.examples, facts.encode(dataset.rows["y"]))
        answers = dataset.tables.get("predictions")
        for name, threshold in (
            self.threshold if isinstance(self.threshold, dict) else {"": self.threshold}
        ).items():
            scores = False
            if answers is not None:
                own = (answers["backend"] == name).to_numpy() if name else slice(None)
                stated = (answers[column].to_numpy()[own] for column in facts.prediction_columns)
                scores = not all(map(are_probabilities, stated))
            if threshold is not None and not (0 <= threshold <= 1 or scores):
                raise InputError(
                    f"threshold: {threshold:g} is not a probability from 0 to 1. For 20%, write 0.2."
                )

    def row_costs(self, evidence: Evidence) -> Array | None:
        return self.costs.by_row(evidence.facts, evidence.examples, evidence.y) if self.costs else None

    def rule_for(self, evidence: Evidence, cell: tuple[str, str, int], own: DecisionRule) -> DecisionRule:
        if own.source == "labels":
            return own
        if (threshold := self.threshold_of(cell[0])) is not None:
            return DecisionRule(threshold, "set")
        if self.goal:
            rows, scores = answers_to_training_rows(evidence, *cell)
            if not len(rows):
                unknown = "the training rows were not answered, so no threshold could be chosen"
                return DecisionRule(source="goal", unknown=unknown)
            stakes = evidence.stakes
            weights, costs = (None if part is None else part[rows] for part in (stakes.weights, stakes.costs))
            return rule_for_goal(self.goal, evidence.y[rows], scores, weights, costs)
        if self.costs and own.threshold is None:
            return self.costs.implied_rule(evidence.facts, evidence.examples, evidence.weights)
        return own
