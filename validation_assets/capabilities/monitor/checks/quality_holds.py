from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from validation_assets.capabilities.monitor.alarms import alarm_details, past_alarms
from validation_assets.capabilities.monitor.checks.labelled import SlicedDropCheck
from validation_assets.capabilities.monitor.course import Anchor, Course
from validation_assets.capabilities.monitor.expectation import expected_change
from validation_assets.capabilities.monitor.history import LogHistory
from validation_assets.capabilities.monitor.log.layout import MODEL
from validation_assets.capabilities.monitor.meter import Gauge, Meter
from validation_assets.capabilities.monitor.periods import iso_date
from validation_assets.checks.base import Output
from validation_assets.checks.paired import better_or_worse, shown
from validation_assets.checks.thresholds import stating_thresholds
from validation_assets.records.errors import listed
from validation_assets.records.exhibit import Table
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict
from validation_assets.stats.gap import FEWEST_UNITS
from validation_assets.stats.metrics import UndefinedError
from validation_assets.stats.sequential import ERROR_RATE, surveil

_REFERENCE_ERRORS = 3


class QualityHolds(SlicedDropCheck):
    """Detects a model that is worse in production than on its reference, by more than a limit.

    A test that is repeated every night alarms sooner or later. These bounds hold at every look, over recent
    windows of several lengths, and allow for the reference's own error. On an alarm, read `feed_intact` and
    `shift` for the cause. If it stays inconclusive, give a larger reference or set the drop that is harm.
    """

    check: str = "quality_holds"

    def judge_together(
        self, history: LogHistory, meter: Meter, gauges: Sequence[Gauge], limit: float, is_set: bool
    ) -> Iterator[Output]:
        found = {
            gauge: self._course(history, meter, gauge, limit, ERROR_RATE / len(gauges)) for gauge in gauges
        }
        courses = [each for each in found.values() if not isinstance(each, str)]
        unjudged = {gauge: why for gauge, why in found.items() if isinstance(why, str)}
        metric, sliced = meter.metric(gauges[0]), bool(gauges[0].column)
        fields = {"backend": MODEL, "limit": limit, "limit_source": "user" if is_set else "default"}
        if not courses:
            gauge, why = next(iter(unjudged.items()))
            where = f" in {gauge.place}" * sliced
            subject = (metric.name, *self.slices) if sliced else (metric.name,)
            message = f"The {metric.label}{where} cannot be judged: {why}."
            yield self.finding(Verdict.INCONCLUSIVE, message, subject=subject, **fields)
            return
        worst, anchor = max(courses, key=lambda each: each[0].urgency)
        doubts = [self.doubt(history, course.looks) for course, _ in courses]
        doubts += [
            f"{listed(gauge.place for gauge in unjudged)} cannot be judged: {why}"
            for why in unjudged.values()
        ]
        alarms = [
            alarm for course, _ in courses for alarm in course.alarms(course.gauge.place or metric.name)
        ]
        finding = self._finding(history, worst, anchor, next(filter(None, doubts), ""), len(gauges), fields)
        finding = finding.model_copy(
            update={
                "message": finding.message + past_alarms(alarms),
                "details": finding.details | alarm_details(alarms),
            }
        )
        yield (
            stating_thresholds(finding, [history.baseline.fold], [MODEL]) if metric.takes_labels else finding
        )
        base, scale = anchor.measured.loss, anchor.scale
        yield worst.plot(
            f"{metric.label[0].upper()}{metric.label[1:]} by period" + f" in {worst.gauge.place}" * sliced,
            metric.label,
            f"The reference has {shown(scale.value(base))}. A period beyond the limit is no alarm by itself.",
            lambda excess: scale.value(scale.dropped(base, limit) + excess),
        )
        if sliced:
            ranked = sorted(
                (course for course, _ in courses), key=lambda course: course.urgency, reverse=True
            )
            drops = ((course, course.estimate("")) for course in ranked)
            yield Table(
                title=f"Slices in production: drop in {metric.label}",
                caption="Worst first. The bounds hold for all at once, and at every look.",
                columns=("Column", "Slice", "Units", "Drop", "Low", "High", "Verdict"),
                rows=[(*c.gauge[2:], d.units, d.value, d.low, d.high, c.verdict.value) for c, d in drops],
            )

    def _course(
        self, history: LogHistory, meter: Meter, gauge: Gauge, limit: float, error_rate: float
    ) -> tuple[Course, Anchor] | str:
        """Or why there is none, as a clause."""
        try:
            anchor = Anchor.of(meter, gauge)
        except UndefinedError as error:
            return f"on the reference, {error}"
        base, scale = anchor.measured.loss, anchor.scale
        if scale.metric.relative and not base:
            return "the reference has no error, so a relative drop has no scale"
        if anchor.measured.rows < meter.rows_needed(gauge) / 2 or anchor.measured.units < FEWEST_UNITS:
            return f"its {anchor.measured.rows:,} rows in the reference are too few"
        looks = history.looks(gauge)
        if gauge.column or not self.labels_selected_by:
            looks = looks[self.at_random(history, looks)]
        if looks.empty:
            return self.too_few(history, meter, gauge)
        harm = scale.dropped(base, limit)
        series = anchor.series(looks, harm, anchor.variance * scale.slope(base, limit) ** 2)
        selected = ~self.at_random(history, looks)
        if not gauge.column and (selected.any() or history.baseline.layout.period == "day"):
            totals = np.cumsum(np.vstack([0 * history.labelled_bins[:1], history.labelled_bins]), axis=0)
            first, last = (
                history.days.searchsorted(looks[end].to_numpy(np.int64)) for end in ("since", "period")
            )
            mix = expected_change(meter, gauge, totals[last + 1] - totals[first])
            change, daily = np.nan_to_num(mix.change), history.baseline.layout.period == "day"
            series = replace(
                series,
                excess=series.excess - change * selected,
                rhythm=np.maximum(change, 0) * ~selected * daily,
                shared_variance=series.shared_variance + float((mix.reference_variance * selected).max()),
            )
        standing = surveil(series, error_rate)
        return Course(gauge, looks, series, standing, lambda excess: scale.drop(base, harm + excess)), anchor

    def _finding(
        self,
        history: LogHistory,
        course: Course,
        anchor: Anchor,
        doubt: str,
        family: int,
        fields: dict[str, Any],
    ) -> Finding:
        metric, gauge, limit = anchor.scale.metric, course.gauge, fields["limit"]
        drop = course.estimate(f"{'relative ' * metric.relative}drop in {metric.label} from the reference")
        verdict = Verdict.INCONCLUSIVE if doubt and course.verdict is Verdict.PASS else course.verdict
        the_limit = (
            f"the {'default ' * (fields['limit_source'] == 'default')}limit of "
            f"{shown(limit, share=metric.relative)}"
        )
        where = f" in {gauge.place} (the worst of {family} slices)" if gauge.column else ""
        reference = anchor.scale.value(anchor.measured.loss)
        base = f"the reference's {shown(reference)}"
        said = (
            f"{metric.label}{where} is {better_or_worse(drop, than=base, share=metric.relative)}, "
            f"on {course.span()}"
        )
        if verdict is Verdict.FAIL:
            began = iso_date(course.alarms("")[-1].first_period)
            message = f"Alarm since {began}: {said}, against {the_limit}."
        elif verdict is Verdict.PASS:
            message = f"No alarm: {said}, within {the_limit}."
        else:
            message = f"No alarm: {said}. " + (
                f"That approves nothing, since {doubt}."
                if doubt
                else f"That does not yet settle {the_limit}."
            )
            reach = abs(
                course.shown(np.array(_REFERENCE_ERRORS * course.series.shared_variance**0.5)) - limit
            )
            if not doubt and reach > limit:
                message += (
                    f" The reference's own error allows {shown(reach, share=metric.relative)}, so a larger "
                    "one would help most."
                )
        last = int(course.looks["period"].max())
        if waiting := int((history.days > last).sum()):
            message += f" {waiting:,} later period{'s wait' if waiting > 1 else ' waits'} for enough labels."
        details = {"reference": reference, "labelled_until": iso_date(last), "looks": len(course.looks)}
        fields = {key: value for key, value in fields.items() if key != "limit"}
        subject = tuple(filter(None, (metric.name, gauge.column, gauge.label)))
        finding = self.against_limit(drop, limit, message, subject=subject, details=details, **fields)
        return finding.model_copy(update={"verdict": verdict})
