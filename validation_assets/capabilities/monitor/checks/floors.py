from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from validation_assets.capabilities.monitor.alarms import alarm_details, past_alarms
from validation_assets.capabilities.monitor.checks.labelled import LabelledCheck
from validation_assets.capabilities.monitor.course import Anchor, Course
from validation_assets.capabilities.monitor.history import LogHistory
from validation_assets.capabilities.monitor.log.layout import MODEL
from validation_assets.capabilities.monitor.meter import Gauge, Meter
from validation_assets.capabilities.monitor.periods import iso_date
from validation_assets.checks.base import Output
from validation_assets.checks.paired import Limit, with_interval
from validation_assets.records.verdict import Verdict
from validation_assets.stats.metrics import UndefinedError
from validation_assets.stats.sequential import ERROR_RATE, surveil

_AS_EVERYWHERE = "metric_limit"


class LimitHolds(LabelledCheck):
    """Detects a metric in production that misses an absolute limit, overall or in a slice.

    It is what `require` means in a monitored case, and its findings are named `metric_limit`. The bounds hold
    at every look, and do not rest on the reference's value.
    """

    check: str = "limit_holds"
    at_least: Limit | None = None
    """The least acceptable value."""
    at_most: Limit | None = None
    """The greatest acceptable value."""

    def judge(self, history: LogHistory, meter: Meter) -> Iterator[Output]:
        whole, *parts = self.gauges(meter)
        for limit, at_least in ((self.at_least, True), (self.at_most, False)):
            for gauges in ([whole], parts):
                if gauges and limit is not None:
                    yield from self._judged(history, meter, gauges, limit, at_least)

    def _judged(
        self, history: LogHistory, meter: Meter, gauges: Sequence[Gauge], limit: float, at_least: bool
    ) -> Iterator[Output]:
        metric, bound = meter.metric(gauges[0]), f"{'at least' if at_least else 'at most'} {limit:g}"
        fields: dict[str, Any] = {
            "check": _AS_EVERYWHERE,
            "backend": MODEL,
            "limit_source": "user",
            "at_least": at_least,
        }
        found = [
            self._course(history, meter, each, limit, at_least, ERROR_RATE / len(gauges)) for each in gauges
        ]
        courses = [each for each in found if not isinstance(each, str)]
        doubts = [each if isinstance(each, str) else self.doubt(history, each.looks) for each in found]
        doubt = next(filter(None, doubts), "")
        if not courses:
            message = f"The limit of {bound} on the {metric.label} cannot be judged: {doubt}."
            yield self.finding(Verdict.INCONCLUSIVE, message, subject=(metric.name,), limit=limit, **fields)
            return
        worst = max(courses, key=lambda course: course.urgency)
        gauge, value = worst.gauge, worst.estimate(f"{metric.label} in production")
        alarms = [a for each in courses for a in each.alarms(f"{each.gauge.place or metric.name} {bound}")]
        verdict = Verdict.INCONCLUSIVE if doubt and worst.verdict is Verdict.PASS else worst.verdict
        where = f" in {gauge.place} (the worst of {len(gauges)} slices)" if gauge.column else ""
        said = f"{metric.label}{where} is {with_interval(value)} on {worst.span()}"
        if verdict is Verdict.FAIL:
            message = (
                f"Alarm since {iso_date(worst.alarms('')[-1].first_period)}: the {said}, and must be {bound}."
            )
        else:
            outcome = "meets" if verdict is Verdict.PASS else "does not settle"
            message = f"The {said}, which {outcome} the limit of {bound}{f': {doubt}' * bool(doubt)}."
        subject = tuple(filter(None, (metric.name, gauge.column, gauge.label)))
        yield self.against_limit(
            value,
            limit,
            message + past_alarms(alarms),
            subject=subject,
            details=alarm_details(alarms),
            **fields,
        ).model_copy(update={"verdict": verdict})
        yield worst.plot(
            f"Limit on {metric.label}{f' in {gauge.place}' * bool(where)}",
            metric.label,
            f"It must be {bound}.",
            worst.shown,
        )

    def _course(
        self, history: LogHistory, meter: Meter, gauge: Gauge, limit: float, at_least: bool, error_rate: float
    ) -> Course | str:
        looks = history.looks(gauge)
        if (looks := looks[self.at_random(history, looks)]).empty:
            return self.too_few(history, meter, gauge)
        try:
            anchor = Anchor.of(meter, gauge)
        except UndefinedError as error:
            return f"on the reference, {error}"
        scale, harm = anchor.scale, anchor.scale.loss(limit)
        # A limit may also keep a metric from being too good.
        side = 1 if at_least == scale.metric.higher_is_better else -1
        series = anchor.series(looks, harm, 0.0)
        series = replace(series, excess=side * series.excess)
        return Course(
            gauge,
            looks,
            series,
            surveil(series, error_rate),
            lambda excess: scale.value(harm + side * excess),
        )
