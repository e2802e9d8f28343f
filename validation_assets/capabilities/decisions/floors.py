"""A case's `require`: absolute limits by metric."""

from collections.abc import Sequence
from typing import ClassVar

from validation_assets.capabilities.decisions.checks.metric_limit import MetricBounds, MetricLimit
from validation_assets.checks.base import Check
from validation_assets.checks.section import Section
from validation_assets.data.weights import column_named
from validation_assets.records import limits
from validation_assets.records.dataset import Dataset
from validation_assets.records.errors import InputError
from validation_assets.stats.metrics import METRICS, metrics_for


class Floors(Section):
    works_in_blocks: ClassVar[bool] = True

    bounds: dict[str, MetricBounds]
    candidate: str | None = None
    """The backend that the limits bind, unless they name others."""

    def checks(self) -> Sequence[Check]:
        bound = {"backends": [self.candidate]} if self.candidate else {}
        return [
            MetricLimit.model_validate({"metric": name} | bound | own.model_dump(exclude_defaults=True))
            for name, own in self.bounds.items()
        ]

    def backends_named(self) -> Sequence[str]:
        return [name for own in self.bounds.values() for name in own.backends]

    def metrics_named(self) -> Sequence[str]:
        return list(self.bounds)

    def validate_against(self, dataset: Dataset) -> None:
        facts = dataset.facts
        for name, own in self.bounds.items():
            if facts.task not in METRICS[name].tasks:
                choices = ", ".join(metrics_for(facts.task))
                raise InputError(f'"{name}" is not a metric of a {facts.task} task. Choose from: {choices}.')
            for column in (
                column_named(each, "slices", dataset.examples, facts.left_out) for each in own.slices
            ):
                if column.dtype.kind not in "iufM":
                    common = int((column.value_counts() >= own.min_slice_n).sum())
                    limits.refuse_above(limits.SLICES, common, f'slices of "{column.name}"')
