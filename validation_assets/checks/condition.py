"""The `when:` of a check."""

from typing import Self

from pydantic import FiniteFloat, field_validator, model_validator

from validation_assets.records.dataset import Task
from validation_assets.records.evidence import Evidence
from validation_assets.records.model import Model
from validation_assets.records.verdict import Verdict
from validation_assets.stats.metrics import METRICS, unknown_metric


class Condition(Model):
    """Holds when all of its parts do."""

    task: Task | None = None
    metric: str | None = None
    """Holds if this metric is `above` or `below` the given value for any backend, or for `backend`."""
    backend: str | None = None
    above: FiniteFloat | None = None
    below: FiniteFloat | None = None
    check: str | None = None
    """Holds if a finding of this check has `verdict`."""
    verdict: Verdict | None = None

    @field_validator("metric")
    @classmethod
    def _is_reported(cls, name: str | None) -> str | None:
        others = ["critical_omission_rate"]  # its check estimates that one
        if name is not None and name not in others and name not in METRICS:
            raise ValueError(unknown_metric(name, others))
        return name

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.metric is None) != (self.above is None and self.below is None):
            raise ValueError('"metric" goes with "above" or "below".')
        if self.above is not None and self.below is not None and self.above >= self.below:
            raise ValueError(f"can never hold: nothing is above {self.above:g} and below {self.below:g}.")
        if (self.check is None) != (self.verdict is None):
            raise ValueError('"check" goes with "verdict".')
        if self.backend and not self.metric:
            raise ValueError('"backend" goes with "metric".')
        if not (self.task or self.metric or self.check):
            raise ValueError('needs "task", "metric" or "check".')
        return self

    def holds(self, evidence: Evidence) -> bool | None:
        """None when the evidence cannot tell, which must not be mistaken for a false condition."""
        parts = [self.task in (None, evidence.facts.task), self._metric(evidence), self._finding(evidence)]
        return False if False in parts else None if None in parts else True

    def _metric(self, evidence: Evidence) -> bool | None:
        if self.metric is None:
            return True
        values = [
            estimate.value
            for estimate in evidence.metrics
            if estimate.metric == self.metric and self.backend in (None, estimate.backend)
        ]
        if any(value is not None and self._in_range(value) for value in values):
            return True
        return None if not values or None in values else False

    def _in_range(self, value: float) -> bool:
        return (self.above is None or value > self.above) and (self.below is None or value < self.below)

    def _finding(self, evidence: Evidence) -> bool | None:
        if self.check is None:
            return True
        verdicts = [finding.verdict for finding in evidence.findings if finding.check == self.check]
        return self.verdict in verdicts if verdicts else None

    def __str__(self) -> str:
        bounds = [
            f"{word} {bound:g}" for word in ("above", "below") if (bound := getattr(self, word)) is not None
        ]
        metric = f"{self.metric} of {self.backend}" if self.backend else self.metric
        parts = [
            self.task and f"the task is {self.task}",
            self.metric and f"{metric} is {' and '.join(bounds)}",
            self.check and f"{self.check} is {self.verdict}",
        ]
        return " and ".join(part for part in parts if part)
