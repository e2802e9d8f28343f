from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from validation_assets.capabilities.decisions.costs import ErrorCosts
from validation_assets.capabilities.decisions.training_answers import answers_to_training_rows
from validation_assets.checks.base import Check, Output
from validation_assets.checks.thresholds import stating_thresholds, threshold_phrase
from validation_assets.records.evidence import Evidence, Fold
from validation_assets.records.exhibit import Table
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict
from validation_assets.stats.metrics import METRICS
from validation_assets.stats.single import metric_interval


class DecisionRuleCheck(Check):
    """States each backend's threshold, and detects one that could not be set or chosen fairly.

    A fitted model cannot be fitted again without its training rows. If it has seen them, a threshold that is
    chosen there suits no new row. Give that model a fixed threshold.
    """

    check: str = "decision_rule"
    costs: SkipJsonSchema[ErrorCosts | None] = Field(None, exclude=True)
    """The case's, to be stated."""

    family = "decision"

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        answered = {name: folds for name in evidence.backends if (folds := evidence.folds([name]))}
        if not answered or not evidence.facts.classes:
            yield self.finding(Verdict.NOT_CHECKED, "No backend gave an answer to decide on.")
            return
        lines = []
        for name, folds in answered.items():
            if obstacle := next(filter(None, (fold.obstacle(name) for fold in folds)), ""):
                yield self.finding(Verdict.NOT_CHECKED, f"{name} decides nothing: {obstacle}.", backend=name)
                continue
            shares = _decided_shares(evidence, folds, name)
            yield stating_thresholds(self._stated(evidence, folds, name, shares), folds, [name])
            lines.append((name, threshold_phrase(folds, [name]), *shares))
        if lines and len(classes := evidence.facts.classes) <= 6:
            yield Table(
                title="Decisions",
                caption="The share of test rows for which each class is decided.",
                columns=("Backend", "Decided", *(f"As {label}" for label in classes)),
                rows=tuple(lines),
            )
        if self.costs and (matrix := self.costs.matrix):
            classes = evidence.facts.classes
            yield Table(
                title="Costs",
                caption="What each decision costs, as the case sets it.",
                columns=("True class", *(f"As {label}" for label in classes)),
                rows=tuple((true, *(matrix[true].get(label, 0) for label in classes)) for true in classes),
            )

    def _stated(
        self, evidence: Evidence, folds: Sequence[Fold], name: str, shares: Sequence[float]
    ) -> Finding:
        if name in evidence.fixed_backends and _knows_training_rows(evidence, folds[0], name):
            message = (
                f"{name} ranks the training rows clearly better than the test rows, so it may have been "
                "fitted on them, and a threshold chosen there would mislead. Give it a fixed threshold."
            )
            return self.finding(Verdict.INCONCLUSIVE, message, backend=name)
        label, share = evidence.facts.classes[-1], shares[-1]
        message = f'{name} decides "{label}" for {share:.1%} of the test rows.'
        details = {"costs": self.costs.in_words()} if self.costs else {}
        return self.finding(Verdict.PASS, message, backend=name, value=share, required=False, details=details)


def _decided_shares(evidence: Evidence, folds: Sequence[Fold], name: str) -> list[float]:
    classes = len(evidence.facts.classes)
    sizes = np.sum([np.bincount(fold.decisions(name), fold.weights, classes) for fold in folds], axis=0)
    return [float(size / (sizes.sum() or 1)) for size in sizes]


def _knows_training_rows(evidence: Evidence, fold: Fold, name: str) -> bool:
    if fold.rule(name).source != "goal":
        return False
    rows, scores = answers_to_training_rows(evidence, name, fold.split, fold.seed)
    trained, tested = (
        metric_interval(METRICS["auc"], evidence.y, [side], name, evidence.groups, learns=False)
        for side in (Fold(fold.split, fold.seed, rows, 0, {name: scores}, stakes=fold.stakes), fold)
    )
    return trained.low is not None and tested.high is not None and trained.low > tested.high
