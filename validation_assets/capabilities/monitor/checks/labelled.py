"""What the checks on labelled rows share: their looks, and the reasons why labels can approve nothing."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from validation_assets.capabilities.monitor.baseline import Baseline
from validation_assets.capabilities.monitor.copying import copying_in
from validation_assets.capabilities.monitor.history import NO_LOG, LogHistory
from validation_assets.capabilities.monitor.log.layout import MODEL
from validation_assets.capabilities.monitor.meter import Gauge, Meter
from validation_assets.capabilities.monitor.parts import Partition
from validation_assets.capabilities.monitor.periods import iso_date
from validation_assets.checks.base import Check, Output
from validation_assets.checks.paired import Limit, deciding_metric, shown
from validation_assets.records.dataset import Array
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Family
from validation_assets.records.model import Texts
from validation_assets.records.verdict import Verdict
from validation_assets.stats.metrics import MetricName

_RECENT_PERIODS = 30
_UNSCORED_SHARE = 0.01
_EXTRA_MARGINS = 4
_LOOKS_OVERDUE = 3
SELECTIVE = "labels arrive selectively: the labelled rows have other predictions than the rest"


class LabelledCheck(Check):
    metric: MetricName | None = None
    """By default log loss or RMSE."""
    slices: Texts = ()
    """Columns whose every slice must pass."""
    min_slice_n: int = Field(30, ge=2)
    """The fewest rows of the reference that make a slice."""
    max_label_delay: int = Field(90, ge=0)
    """The days by which the latest look may lag behind the log, and still approve."""
    labels_selected_by: Literal["prediction"] | None = None
    """Vouches that only the prediction decides which rows get a label, as where only approved loans do."""

    family: ClassVar[Family] = "monitor"

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        if (history := LogHistory.of(evidence)) is None:
            yield self.finding(Verdict.NOT_CHECKED, NO_LOG)
        elif not len(history.days):
            yield self.finding(Verdict.INCONCLUSIVE, "The log has no rows.", subject=(self.chosen(evidence),))
        else:
            yield from self.judge(history, self.meter(history.baseline))

    @abstractmethod
    def judge(self, history: LogHistory, meter: Meter) -> Iterator[Output]:
        """On a log that has rows."""

    def chosen(self, evidence: Evidence) -> str:
        return deciding_metric(evidence, self.metric, [MODEL])

    def meter(self, baseline: Baseline) -> Meter:
        cuts = {name: Partition.of(baseline.examples[name], self.min_slice_n) for name in self.slices}
        return Meter(baseline, cuts)

    def gauges(self, meter: Meter, backend: str = MODEL) -> list[Gauge]:
        """What each period must measure for it: all rows first, then each slice."""
        whole = Gauge(self.chosen(meter.evidence), backend)
        parts = ((name, label) for name in self.slices for label in meter.partitions[name].labels)
        return [whole, *(whole._replace(column=name, label=label) for name, label in parts)]

    def at_random(self, history: LogHistory, looks: pd.DataFrame) -> Array:
        """Which looks hold no period whose labels arrived selectively."""
        before = np.concatenate([[0], np.cumsum(history.selective)])
        first, last = (
            history.days.searchsorted(looks[end].to_numpy(np.int64)) for end in ("since", "period")
        )
        return np.asarray(before[last + 1] == before[first])

    def too_few(self, history: LogHistory, meter: Meter, gauge: Gauge) -> str:
        """Why there is no look to judge, as a clause."""
        if not (labelled := int(history.counts("labelled").sum())):
            return "no label has arrived yet"
        if len(history.looks(gauge)):
            return SELECTIVE
        return self.doubt(history, None) or (
            f"the labels are too few: {labelled:,} have arrived, and a first look needs "
            f"{meter.rows_needed(gauge):,} "
            f"{'in this slice ' * bool(gauge.column)}that give the metric a value"
        )

    def doubt(self, history: LogHistory, looks: pd.DataFrame | None) -> str:
        """Why these looks cannot approve the present, as a clause. Empty if they can."""
        recent = np.flatnonzero(history.counts("labelled"))[-_RECENT_PERIODS:]
        labelled, usable = history.counts("labelled"), history.counts("usable")
        for periods in (recent, recent[-1:]):
            if (share := 1 - usable[periods].sum() / labelled[periods].sum()) > _UNSCORED_SHARE:
                return (
                    f"{shown(share, share=True)} of the latest labelled rows cannot be scored, for want of a "
                    "prediction, a weight, a cost or a known label"
                )
        if history.selective[recent].any():
            latest = iso_date(history.days[recent[history.selective[recent]][-1]])
            return f"{SELECTIVE}, most lately in the period of {latest}"
        if copying := copying_in(history, recent):
            return copying
        if looks is None:
            return ""
        last = int(looks["period"].max())
        if history.days[-1] - last > self.max_label_delay:
            return (
                f"the latest labels that suffice are from {iso_date(last)}, over {self.max_label_delay} "
                "days before the log ends"
            )
        gauge, since = Gauge(*looks[list(Gauge._fields)].iloc[0]), usable[history.days > last].sum()
        if not gauge.column and since > _LOOKS_OVERDUE * Meter(history.baseline, {}).rows_needed(gauge):
            return (
                f"the {since:,} labels after {iso_date(last)} give the metric no value, as one class or a "
                "few units alone would"
            )
        return ""


class DropCheck(LabelledCheck):
    limit: Limit | None = None
    """The drop that is harm; a share for RMSE and MAE. By default the margin of a swap."""
    slice_limit: Limit | None = None
    """The same in a slice. By default four of the metric's margins above `limit`."""

    def limits(self, meter: Meter, gauges: Sequence[Gauge]) -> tuple[float, float]:
        """For all rows, and for a slice."""
        margin = meter.metric(gauges[0]).margin_for(meter.evidence.y, meter.evidence.weights)
        in_slices = round(max(self.limit or 0, margin) + _EXTRA_MARGINS * margin, 12)
        return (
            margin if self.limit is None else self.limit,
            in_slices if self.slice_limit is None else self.slice_limit,
        )


class SlicedDropCheck(DropCheck):
    """Gives one finding for all rows, and one for all slices."""

    def judge(self, history: LogHistory, meter: Meter) -> Iterator[Output]:
        whole, *parts = gauges = self.gauges(meter)
        limit, slice_limit = self.limits(meter, gauges)
        yield from self.judge_together(history, meter, [whole], limit, self.limit is not None)
        if self.slices:
            yield from self.judge_together(history, meter, parts, slice_limit, self.slice_limit is not None)

    @abstractmethod
    def judge_together(
        self, history: LogHistory, meter: Meter, gauges: Sequence[Gauge], limit: float, is_set: bool
    ) -> Iterator[Output]:
        """One finding for the gauges together, which speaks of the worst."""
