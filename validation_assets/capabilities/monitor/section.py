"""A case's `monitor` section."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from validation_assets.capabilities.monitor.baseline import Baseline
from validation_assets.capabilities.monitor.checks.challenger import ShadowSwap
from validation_assets.capabilities.monitor.checks.expected_quality import ExpectedQuality
from validation_assets.capabilities.monitor.checks.fairness_holds import FairnessHolds
from validation_assets.capabilities.monitor.checks.feed_intact import FeedIntact
from validation_assets.capabilities.monitor.checks.floors import LimitHolds
from validation_assets.capabilities.monitor.checks.labelled import LabelledCheck
from validation_assets.capabilities.monitor.checks.predictions_match import PredictionsMatch
from validation_assets.capabilities.monitor.checks.quality_holds import QualityHolds
from validation_assets.capabilities.monitor.checks.shift import Shift
from validation_assets.capabilities.monitor.group_sums import GroupCounter
from validation_assets.capabilities.monitor.log.layout import MODEL, LogLayout
from validation_assets.capabilities.monitor.log.summaries import SummaryPlan
from validation_assets.capabilities.monitor.log.tables import evidence_tables
from validation_assets.capabilities.monitor.meter import Meter
from validation_assets.capabilities.monitor.periods import day_number, iso_date
from validation_assets.capabilities.monitor.source import ProductionLog
from validation_assets.checks.base import Check
from validation_assets.checks.fairness import Fairness
from validation_assets.checks.paired import Limit, Share, refuse_idle_limit
from validation_assets.checks.section import Section
from validation_assets.data.features import as_feature
from validation_assets.records import limits
from validation_assets.records.dataset import Dataset
from validation_assets.records.decision import are_probabilities
from validation_assets.records.errors import InputError, listed, unknown_name
from validation_assets.records.evidence import Evidence
from validation_assets.records.model import Model, Texts
from validation_assets.records.storage import WorkCache
from validation_assets.records.verdict import Verdict
from validation_assets.stats.metrics import METRICS, MetricName, default_metric, metrics_for
from validation_assets.stats.slices import MISSING, RARE


class MonitorLimits(Model):
    """What counts as harm in production."""

    primary: MetricName | None = None
    """The deciding metric. By default log loss or RMSE."""
    max_quality_drop: Limit | None = None
    """The drop that is harm; a share for RMSE and MAE. By default the margin of a swap."""
    slices: Texts = ()
    """Columns whose every slice must pass."""
    max_slice_drop: Limit | None = None
    """The drop that is harm in a slice."""
    min_slice_n: int | None = Field(None, ge=2)
    """The fewest rows of the reference that make a slice. By default 30."""
    max_challenger_drop: Limit | None = None
    """The challenger's own limit, in place of `max_quality_drop`. Negative demands a gain."""
    max_shift: Share | None = None
    """The share of rows by which any input may move. Without it, `shift` only explains."""
    expected_to_move: Texts = ()
    """Columns whose values may go anywhere. Dates, and columns that follow the calendar, are known."""
    max_silent_days: int | None = Field(None, ge=0)
    """The most days in a row without a logged row. By default it is learned from the log."""
    max_label_delay: int | None = Field(None, ge=0)
    """The days by which labels may lag behind the log, and still approve. By default 90."""
    labels_selected_by: Literal["prediction"] | None = None
    """Vouches that only the prediction decides which rows get a label, so that such labels can alarm."""


class Monitoring(MonitorLimits, Section):
    """Asks whether a model in production still deserves its PASS."""

    log: SkipJsonSchema[ProductionLog | None] = Field(None, exclude=True)
    floors: SkipJsonSchema[dict[str, Any]] = Field(default_factory=dict, exclude=True)
    amounts: SkipJsonSchema[tuple[str, ...]] = Field((), exclude=True)
    fairness: SkipJsonSchema[Fairness | None] = Field(None, exclude=True)

    def within(
        self,
        log: ProductionLog,
        require: Mapping[str, Model],
        amounts: Sequence[str],
        fairness: Fairness | None,
    ) -> "Monitoring":
        """With what the rest of the case says: its data, absolute limits, columns of costs and fairness."""
        floors = {name: bounds.model_dump(exclude_defaults=True) for name, bounds in require.items()}
        return self.model_copy(
            update={"log": log, "floors": floors, "amounts": tuple(amounts), "fairness": fairness}
        )

    def primary_metric(self) -> str | None:
        return self.primary

    def metrics_named(self) -> Sequence[str]:
        return [*super().metrics_named(), *self.floors]

    def answer(self, verdict: Verdict) -> str:
        if self.log and self.log.challenger:
            return ""  # two questions, each answered by its own finding
        answers = {Verdict.PASS: "The model still deserves its PASS.", Verdict.FAIL: "An alarm is open."}
        return answers.get(verdict, "No alarm is open, but the model is not shown to be as good as it was.")

    def checks(self) -> Sequence[Check]:
        assert self.log
        own = self.model_dump(exclude_defaults=True)

        def settings(*keys: str, **renamed: Any) -> dict[str, Any]:
            chosen = {key: own.get(key) for key in keys} | renamed
            return {key: value for key, value in chosen.items() if value is not None}

        labels = settings("max_label_delay", "labels_selected_by")
        overall = settings(metric=self.primary, limit=self.max_quality_drop)
        sliced = labels | overall | settings("slices", "min_slice_n", slice_limit=self.max_slice_drop)
        checks: list[Check] = [
            FeedIntact(**settings("expected_to_move", "max_silent_days")),
            *([PredictionsMatch()] if self.log.model else []),
            QualityHolds(**sliced),
            *(
                LimitHolds(metric=name, **labels, **_without_backends(own))
                for name, own in self.floors.items()
            ),
            ExpectedQuality(**overall),
            Shift(**settings("expected_to_move", limit=self.max_shift)),
        ]
        if self.fairness:
            checks.append(FairnessHolds(fairness=self.fairness, **settings("max_label_delay")))
        if self.log.challenger:
            checks.append(ShadowSwap(**sliced | settings(limit=self.max_challenger_drop)))
        return checks

    def validate_against(self, dataset: Dataset) -> None:
        assert self.log
        facts, labels_only = dataset.facts, bool(dataset.facts.known["labels_only"])
        answers = dataset.tables["predictions"][facts.prediction_columns].to_numpy()
        primary = self.primary or ("balanced_accuracy" if labels_only else default_metric(facts.task))
        for metric in (METRICS[name] for name in (primary, *self.floors)):
            if facts.task not in metric.tasks:
                choices = ", ".join(metrics_for(facts.task))
                raise InputError(
                    f'"{metric.name}" is not a metric of a {facts.task} task. Choose from: {choices}.'
                )
            if labels_only and not metric.takes_labels:
                raise InputError(f'"{metric.name}" needs scores, but the predictions are labels.')
            if metric.needs_probabilities and not metric.takes_labels and not are_probabilities(answers):
                raise InputError(
                    f'"{metric.name}" needs probabilities from 0 to 1, but some predictions are not. '
                    "For scores, use --metric auc or --metric average_precision."
                )
        for key in ("max_quality_drop", "max_slice_drop", "max_challenger_drop"):
            refuse_idle_limit(key, getattr(self, key), METRICS[primary])
        for key, names in (("slices", self._sliced), ("expected_to_move", self.expected_to_move)):
            for name in (name for name in names if name not in dataset.examples or name == facts.target):
                raise InputError(f"{key}: {unknown_name(name, 'an input', facts.features)}")
        if self.fairness:
            self.fairness.refuse_unfit(facts, dataset.examples)
        idle = {
            "max_slice_drop": self.slices,
            "min_slice_n": self.slices,
            "max_challenger_drop": self.log.challenger,
        }
        for key in (key for key, needed in idle.items() if getattr(self, key) is not None and not needed):
            raise InputError(
                f'"{key}" would do nothing without {"a challenger" if "challenger" in key else "slices"}.'
            )
        if any(set(own.get("backends", ())) - {MODEL} for own in self.floors.values()):
            raise InputError('In a monitored case, "require" binds the model in production alone.')

    def summarise(self, evidence: Evidence, cache: WorkCache) -> Evidence:
        assert self.log
        baseline = Baseline.of(evidence := self._reading_what_limits_need(evidence))
        checks = [check for check in self.checks() if isinstance(check, LabelledCheck)]
        meters = [check.meter(baseline) for check in checks]
        partitions = {name: own for meter in meters for name, own in meter.partitions.items()}
        for name, partition in partitions.items():
            if any(meter.partitions.get(name, partition).labels != partition.labels for meter in meters):
                raise InputError(f'slices: "{name}" is cut in two ways. Give it one "min_slice_n".')
            if set(partition.labels) <= {RARE, MISSING}:
                raise InputError(f'slices: no value of "{name}" has enough rows in the reference.')
            limits.refuse_above(limits.SLICES, len(partition.labels), f'slices of "{name}"')
        meter = Meter(baseline, partitions)
        gauges = list(dict.fromkeys(gauge for check in checks for gauge in check.gauges(meter)))
        counter = GroupCounter(baseline, self.fairness) if self.fairness else None
        found = SummaryPlan(self.log, meter, gauges, list(self.amounts), counter).summaries(cache)
        as_of = day_number(self.log.as_of) if self.log.as_of else None
        tables = evidence_tables(found, meter, gauges, as_of)
        notes = list(found.notes)
        if found.undated:
            notes.append(f"{found.undated:,} rows of the log have no time, and are left out.")
        if repeated := int(tables["periods"]["repeated"].sum()):
            notes.append(
                f"{repeated:,} rows of the log repeat an id within a period. The latest of each counts."
            )
        if empty := [iso_date(day) for day in tables["periods"].query("rows == 0")["period"]]:
            notes.append(f"{len(empty):,} periods have no rows, and count for nothing: {listed(empty, 3)}.")
        read = {
            "as_of": as_of,
            "undated": found.undated,
            "summarised": [iso_date(day) for day in found.fresh],
        }
        facts = evidence.facts
        changes = {
            "known": facts.known | {"log_read": read},
            "sources": facts.sources | found.sources,
            "notes": (*facts.notes, *notes),
            "reading_notes": (*facts.reading_notes, *notes),
        }
        return replace(evidence, facts=facts.model_copy(update=changes), tables={**evidence.tables, **tables})

    @property
    def _sliced(self) -> list[str]:
        return [*self.slices, *(name for own in self.floors.values() for name in own.get("slices", ()))]

    def _reading_what_limits_need(self, evidence: Evidence) -> Evidence:
        """A column to slice by, a protected one, or one of costs need not be a feature."""
        facts, layout = evidence.facts, LogLayout.of(evidence.facts)
        protected = self.fairness.groups if self.fairness else ()
        others = (name for name in (*self._sliced, *self.amounts, *protected) if name not in layout.columns)
        kinds = {name: as_feature(evidence.examples[name], layout.read.date_format)[0] for name in others}
        layout = layout.model_copy(update={"columns": layout.columns | kinds})
        known = facts.known | {"log": layout.model_dump(mode="json")}
        return replace(evidence, facts=facts.model_copy(update={"known": known}), memo={})


def _without_backends(bounds: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in bounds.items() if key != "backends"}
