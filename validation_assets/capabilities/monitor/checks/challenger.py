from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from validation_assets.capabilities.monitor.alarms import timeline
from validation_assets.capabilities.monitor.checks.labelled import SlicedDropCheck
from validation_assets.capabilities.monitor.course import Anchor, Course
from validation_assets.capabilities.monitor.history import LogHistory
from validation_assets.capabilities.monitor.log.layout import CHALLENGER, MODEL
from validation_assets.capabilities.monitor.meter import Gauge, Meter
from validation_assets.capabilities.monitor.periods import iso_date
from validation_assets.checks.base import Output
from validation_assets.checks.paired import better_or_worse, shown
from validation_assets.records.dataset import Array
from validation_assets.records.exhibit import Series
from validation_assets.records.verdict import Verdict, decide
from validation_assets.stats.metrics import UndefinedError
from validation_assets.stats.sequential import ERROR_RATE, LookSeries, WindowBound, cumulative_bounds, surveil

_UNANSWERED_SHARE = 0.01


@dataclass(frozen=True)
class _Trial:
    course: Course
    bounds: list[WindowBound]

    @property
    def verdicts(self) -> list[Verdict]:
        return [decide(bound.low, bound.high, 0) for bound in self.bounds]

    @property
    def urgency(self) -> tuple[bool, float]:
        return self.bounds[-1].low > 0, self.bounds[-1].high


class ShadowSwap(SlicedDropCheck):
    """Decides whether a challenger in shadow may replace the model, and says when that was settled.

    Its findings are a swap's, `quality_drop` and `worst_slice`. Both models are paired on every labelled row
    so far, within a confidence sequence, so looking every night costs nothing. If it is inconclusive, wait.
    """

    check: str = "shadow_swap"

    family = "swap"

    def gauges(self, meter: Meter, backend: str = CHALLENGER) -> list[Gauge]:
        return super().gauges(meter, backend)

    def judge_together(
        self, history: LogHistory, meter: Meter, gauges: Sequence[Gauge], limit: float, is_set: bool
    ) -> Iterator[Output]:
        metric, check = meter.metric(gauges[0]), "worst_slice" if gauges[0].column else "quality_drop"
        fields: dict[str, Any] = {
            "check": check,
            "backend": CHALLENGER,
            "limit_source": "user" if is_set else "default",
        }
        found = [self._trial(history, meter, gauge, limit, ERROR_RATE / len(gauges)) for gauge in gauges]
        doubts = [each if isinstance(each, str) else self._doubt_of(history, each) for each in found]
        doubt = next(filter(None, doubts), "")
        if not (trials := [each for each in found if not isinstance(each, str)]):
            message = f"The challenger cannot be judged: {doubt}."
            yield self.finding(Verdict.INCONCLUSIVE, message, subject=(metric.name,), limit=limit, **fields)
            return
        worst = max(trials, key=lambda trial: trial.urgency)
        course, verdicts, gauge = worst.course, worst.verdicts, worst.course.gauge
        verdict = Verdict.INCONCLUSIVE if doubt and verdicts[-1] is Verdict.PASS else verdicts[-1]
        drop = course.estimate(
            f"{'relative ' * metric.relative}drop in {metric.label} so far", worst.bounds[-1]
        )
        where = f" in {gauge.place} (the worst of {len(gauges)} slices)" if gauge.column else ""
        the_limit = f"the {'default ' * (not is_set)}limit of {shown(limit, share=metric.relative)}"
        message = (
            f"By {metric.label}{where}, the challenger is "
            f"{better_or_worse(drop, than='the model', share=metric.relative)} "
            f"on {course.span(worst.bounds[-1])}"
        )
        details = {"incumbent": MODEL, "settled": verdict is not Verdict.INCONCLUSIVE}
        if verdict is Verdict.INCONCLUSIVE:
            message += f". That does not yet settle {the_limit}{f': {doubt}' * bool(doubt)}."
        else:
            since = max((at + 1 for at, each in enumerate(verdicts) if each is not verdict), default=0)
            details["first_period"] = day = iso_date(course.looks["period"].iloc[since])
            message += (
                f", {'within' if verdict is Verdict.PASS else 'beyond'} {the_limit}. Settled since {day}."
            )
        subject = tuple(filter(None, (metric.name, gauge.column, gauge.label)))
        finding = self.against_limit(drop, limit, message, subject=subject, details=details, **fields)
        yield finding.model_copy(update={"verdict": verdict})
        value, low, high = (
            tuple(course.shown(np.array([getattr(bound, end) for bound in worst.bounds])))
            for end in ("value", "low", "high")
        )
        yield timeline(
            f"Challenger against the model{f' in {gauge.place}' * bool(where)}",
            "The swap is settled once the band has left the limit. Below 0, the challenger is better.",
            f"{'relative ' * metric.relative}drop in {metric.label}",
            [Series(name="all rows so far", x=tuple(course.looks["period"]), y=value, low=low, high=high)],
            limit=limit,
        )

    def _trial(
        self, history: LogHistory, meter: Meter, gauge: Gauge, limit: float, error_rate: float
    ) -> _Trial | str:
        if (looks := history.looks(gauge)).empty:
            return self._unanswered(history, 0) or self.too_few(history, meter, gauge)
        try:
            anchor = Anchor.of(meter, gauge)
        except UndefinedError as error:
            return f"on the reference, {error}"
        scale, own, weight = anchor.scale, looks["model_loss"].to_numpy(), looks["weight"].to_numpy()
        if not (base := float(np.average(own, weights=weight))) and scale.metric.relative:
            return "the model makes no error, so a relative drop has no scale"
        slope = scale.slope(base, limit)
        variance = looks["variance"] + slope**2 * looks["model_variance"] - 2 * slope * looks["covariance"]
        variance = np.maximum(variance.to_numpy(), 0) + looks["floor"].to_numpy()
        excess = looks["loss"].to_numpy() - scale.dropped(own, limit)
        series = LookSeries(
            excess, variance * _overdispersion(excess, variance), weight, looks["bias"].to_numpy(), 0 * own
        )
        harm = scale.dropped(base, limit)
        course = Course(
            gauge, looks, series, surveil(series, error_rate), lambda each: scale.drop(base, harm + each)
        )
        return _Trial(course, cumulative_bounds(series, looks["units"].to_numpy(), error_rate))

    def _doubt_of(self, history: LogHistory, trial: _Trial) -> str:
        looks = trial.course.looks
        if trial.course.standing.alarmed and trial.verdicts[-1] is Verdict.PASS:
            return f"it has been worse than that since {iso_date(trial.course.alarms('')[-1].first_period)}"
        return self._unanswered(history, int(looks["since"].min()) + 1) or self.doubt(history, looks)

    def _unanswered(self, history: LogHistory, since: int) -> str:
        """Its first period does not count, since it may have been switched on in the middle of it."""
        usable, answered = (
            history.counts(name)[history.days >= since].sum() for name in ("usable", "challenged")
        )
        if usable and (share := 1 - answered / usable) > _UNANSWERED_SHARE:
            return f"it has no prediction for {shown(share, share=True)} of the labelled rows"
        return ""


def _overdispersion(excess: Array, variance: Array) -> Array:
    """At each look, how much more successive looks have differed than their rows explain, and at least 1."""
    steps, usual = np.diff(excess) ** 2, variance[1:] + variance[:-1]
    ratios = np.cumsum(steps) / np.maximum(np.cumsum(usual), np.finfo(float).tiny)
    return np.asarray(np.maximum(np.concatenate([[1.0], np.where(np.cumsum(usual) > 0, ratios, 1.0)]), 1))
