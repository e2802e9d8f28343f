from collections.abc import Iterator

import numpy as np

from validation_assets.capabilities.monitor.contrasts import WatchedMeans, mean_and_variance, pooled
from validation_assets.checks.base import Check, Output
from validation_assets.checks.paired import Share, with_interval
from validation_assets.records.dataset import Array
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Plot, Series
from validation_assets.records.verdict import Verdict
from validation_assets.stats.sequential import ERROR_RATE
from validation_assets.stats.spread import quantile

_FEWEST_EVENTS = 10


class UseHolds(Check):
    """Detects a document system that people override too often, or that gets incomplete input.

    Its findings are `override_rate`, `input_completeness` and `override_trend`, from a pack's
    `monitoring.yaml`. The bounds hold at every look. Overrides show distrust, not error: read some of them.
    """

    check: str = "use_holds"
    override_rate_max: Share | None = None
    """The greatest share of outputs that people may override."""
    input_completeness_min: Share | None = None
    """The least mean share of the expected documents that an input must have."""
    override_trend_delta_max: Share | None = None
    """By how much the override rate may rise above that of the first period."""

    family = "monitor"

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        events = evidence.examples
        if not {"period", "overridden", "completeness"} <= set(events):
            yield self.finding(Verdict.NOT_CHECKED, "The case has no events.")
            return
        by_period = events.groupby("period", sort=False)
        periods, counts = list(by_period.groups), by_period.size().to_numpy()

        def sums(column: str) -> Array:
            squares = (events[column] ** 2).groupby(events["period"], sort=False).sum()
            return np.column_stack([counts, counts, by_period[column].sum(), squares])[:, np.newaxis]

        overrides = sums("overridden")
        yield from self._judged(
            "override_rate", "the override rate", overrides, periods, self.override_rate_max
        )
        yield from self._judged(
            "input_completeness",
            "the input completeness",
            sums("completeness"),
            periods,
            self.input_completeness_min,
            side=-1,
        )
        last, first = next(pooled(overrides, _FEWEST_EVENTS), (len(periods), overrides.sum(axis=0)))
        base, variance = (float(each[0]) for each in mean_and_variance(first))
        noun = f"the rise in the override rate from {base:.3g} in {periods[0]}"
        later = overrides[last + 1 :], periods[last + 1 :]
        yield from self._judged(
            "override_trend", noun, *later, self.override_trend_delta_max, base=(base, variance)
        )

    def _judged(
        self,
        check: str,
        noun: str,
        sums: Array,
        periods: list[str],
        limit: float | None,
        side: int = 1,
        base: tuple[float, float] = (0.0, 0.0),
    ) -> Iterator[Output]:
        fields = {"check": check, "required": limit is not None, "limit": limit, "at_least": side < 0}
        level = limit or 0.0
        means = WatchedMeans.of(sums, (side,), side * (level + base[0]), ERROR_RATE, _FEWEST_EVENTS, base[1])
        if means is None:
            yield self.finding(Verdict.NOT_CHECKED, f"There are too few events to judge {noun}.", **fields)
            return
        standing, names = means.standing, [periods[at] for at in means.ends]
        low, high = sorted(level + side * end for end in (standing.bound.low, standing.bound.high))
        figures = {
            "value": level + side * standing.bound.value,
            "low": max(low, -1 if base[1] else 0),
            "high": min(high, 1),
        }
        said = (
            f"From {names[standing.bound.first]} to {names[-1]}, {noun} is "
            f"{with_interval(Estimate(**figures))}"
        )
        if limit is None:
            yield self.finding(
                Verdict.NOT_CHECKED, f"{said}. No limit is set, so this decides nothing.", **figures, **fields
            )
            return
        alarms = [
            {
                "subject": check,
                "first_period": names[each.began],
                "ended": None if each.ended is None else names[each.ended],
            }
            for each in standing.episodes
        ]
        verdict, outcome = (
            (Verdict.PASS, "which meets")
            if standing.clear
            else (Verdict.INCONCLUSIVE, "which does not settle")
        )
        details: dict[str, object] = {"alarms": alarms}
        if standing.alarmed:
            details["first_period"] = alarms[-1]["first_period"]
            verdict, outcome = Verdict.FAIL, f"an alarm since {details['first_period']} at"
        message = f"{said}, {outcome} the limit of {limit:g}."
        yield self.finding(verdict, message, details=details, limit_source="user", **figures, **fields)
        x, value = tuple(means.ends + 1), level + side * means.series.excess
        arm, began = (
            quantile(0.95) * np.sqrt(means.series.variance),
            [x[each.began] for each in standing.episodes],
        )
        lines = [
            Series(name="each period", x=x, y=tuple(value), low=tuple(value - arm), high=tuple(value + arm)),
            Series(name="limit", x=(x[0], x[-1]), y=(limit, limit), style="reference"),
            *(
                [Series(name="alarm began", x=tuple(began), y=(None,) * len(began), style="events")]
                if began
                else []
            ),
        ]
        yield Plot(
            title=noun.capitalize(),
            x_label=f"Period, from {periods[0]}",
            y_label="share",
            section="periods",
            series=tuple(lines),
        )
