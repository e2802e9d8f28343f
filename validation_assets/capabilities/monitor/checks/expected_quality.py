from collections.abc import Iterator

import numpy as np
import pandas as pd

from validation_assets.capabilities.monitor.checks.labelled import DropCheck
from validation_assets.capabilities.monitor.course import Anchor, Course
from validation_assets.capabilities.monitor.expectation import ASSUMPTION, expected_change
from validation_assets.capabilities.monitor.history import LogHistory
from validation_assets.capabilities.monitor.log.layout import MODEL
from validation_assets.capabilities.monitor.log.summary import SCORE
from validation_assets.capabilities.monitor.meter import Meter
from validation_assets.capabilities.monitor.periods import iso_date
from validation_assets.checks.base import Output
from validation_assets.checks.paired import shown, with_interval
from validation_assets.records.verdict import Verdict
from validation_assets.stats.metrics import UndefinedError
from validation_assets.stats.sequential import LookSeries, surveil

_FEWEST_ROWS = 30


class ExpectedQuality(DropCheck):
    """Estimates the quality of rows whose labels have not arrived, and warns if it is beyond the limit.

    It assumes that outcomes follow the predictions as they did in the reference. A changed world or a broken
    feed can break that unseen, so it never passes a model. On a warning, get labels sooner.
    """

    check: str = "expected_quality"

    def judge(self, history: LogHistory, meter: Meter) -> Iterator[Output]:
        gauge = self.gauges(meter)[0]
        metric, limit, counts = meter.metric(gauge), self.limits(meter, [gauge])[0], history.bins(SCORE)
        fields = {"backend": MODEL, "subject": (metric.name,)}
        try:
            anchor, mix = Anchor.of(meter, gauge), expected_change(meter, gauge, counts)
            rows = counts[:, 1:].sum(axis=1)
            if not (kept := (rows >= _FEWEST_ROWS) & np.isfinite(mix.change)).any():
                raise UndefinedError(f"no period has {_FEWEST_ROWS} predictions that give it a value")
            if metric.relative and not anchor.measured.loss:
                raise UndefinedError("the reference has no error")
        except UndefinedError as error:
            message = f"The {metric.label} cannot be estimated: {error}."
            yield self.finding(Verdict.NOT_CHECKED, message, required=False, **fields)
            return
        base, scale = anchor.measured.loss, anchor.scale
        harm, change, days = scale.dropped(base, limit), mix.change[kept], history.days[kept]
        # On a daily log, a window shorter than a week may be all weekend.
        rhythm = np.clip(change, 0, 4 * abs(harm - base)) * (history.baseline.layout.period == "day")
        variance = (mix.variance + mix.reference_variance)[kept]
        shared = float(np.median(mix.reference_variance[kept][-10:]))
        series = LookSeries(
            base + change - harm, variance, rows[kept].astype(float), 0 * change, rhythm, shared
        )
        looks = pd.DataFrame({"since": days, "period": days, "units": rows[kept]})
        course = Course(gauge, looks, series, surveil(series), lambda excess: scale.drop(base, harm + excess))

        drop = course.estimate(f"expected drop in {metric.label}, if {ASSUMPTION}")
        expected = scale.value(harm + course.standing.bound.value)
        message = (
            f"If {ASSUMPTION}, the {metric.label} since {iso_date(days[course.standing.bound.first])} "
            "is about "
            f"{shown(expected)}: a drop of {with_interval(drop, share=metric.relative)}."
        )
        details = {"assumption": ASSUMPTION, "expected": expected}
        if warns := course.standing.alarmed:
            details["warning_since"] = since = iso_date(course.alarms("")[-1].first_period)
            message += (
                f" That has been beyond the limit of {shown(limit, share=metric.relative)} since {since}."
            )
        measured = history.looks(gauge)["period"]
        yield self.finding(
            Verdict.INCONCLUSIVE if warns else Verdict.NOT_CHECKED,
            f"{message} Only labels can show that it is so.",
            # Where labels have arrived, they speak for themselves.
            required=warns and days[-1] not in measured.to_numpy(),
            limit=limit,
            limit_source="default" if self.limit is None else "user",
            details=details,
            **drop.model_dump(include={"value", "low", "high", "method"}),
            **fields,
        )
        plot = course.plot(
            f"Expected {metric.label} by period",
            metric.label,
            f"From the predictions alone, if {ASSUMPTION}.",
            lambda excess: scale.value(harm + excess),
        )
        lines = (
            each.model_copy(update={"name": each.name.replace("alarm", "warning")}) for each in plot.series
        )
        yield plot.model_copy(update={"series": tuple(lines)})
