"""One gauge's looks against one limit: its alarms, and how it stands now."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from validation_assets.capabilities.monitor.alarms import Alarm, timeline
from validation_assets.capabilities.monitor.log.layout import MODEL, Y
from validation_assets.capabilities.monitor.meter import Gauge, Measurement, Meter, power_of, take
from validation_assets.capabilities.monitor.periods import iso_date
from validation_assets.capabilities.monitor.scale import LossScale
from validation_assets.records.dataset import Array
from validation_assets.records.estimate import Estimate
from validation_assets.records.exhibit import Plot, Series
from validation_assets.records.verdict import Verdict
from validation_assets.stats.sequential import LookSeries, Surveillance, WindowBound
from validation_assets.stats.spread import quantile

METHOD = "confidence_sequence"
_PERIODS_DIFFER_BELOW = 0.01
_FEWEST_PERIODS = 5


@dataclass(frozen=True)
class Anchor:
    """A gauge on the reference."""

    measured: Measurement
    scale: LossScale
    between: float
    """The variance between its periods, beyond that of their rows. Days differ without any harm."""
    variance: float

    @classmethod
    def of(cls, meter: Meter, gauge: Gauge) -> "Anchor":
        """Raises `UndefinedError`."""
        gauge = gauge._replace(backend=MODEL)
        members = meter.members(gauge, meter.reference)
        rows = take(meter.reference, members)
        measured, between, shared = meter.measurement(gauge, rows), 0.0, 0.0
        if (periods := meter.baseline.periods) is not None and not meter.metric(gauge).resampled:
            errors = meter.linearised(gauge, rows, MODEL, np.arange(len(rows[Y])))[1]
            between, shared = _between_periods(errors * len(errors), periods[members])
        scale = LossScale(meter.metric(gauge), power_of(meter.scorer(gauge, rows)[0]))
        return cls(measured, scale, between, measured.variance + measured.floor + shared)

    def series(self, looks: pd.DataFrame, limit: float, shared_variance: float) -> LookSeries:
        """Against the loss `limit`. No look counts as steadier than so many rows of the reference are."""
        usual = self.measured.variance * self.measured.units / looks["units"]
        variance = np.maximum(looks["variance"], usual) + looks["floor"] + self.between / looks["spans"]
        excess, bias = looks["loss"] - limit, looks["bias"] + self.measured.bias
        excess, variance, weight, bias = (
            np.asarray(each, np.float64) for each in (excess, variance, looks["weight"], bias)
        )
        return LookSeries(excess, variance, weight, bias, 0 * bias, shared_variance)


def _between_periods(values: Array, periods: Array) -> tuple[float, float]:
    """By one-way analysis of variance: the periods' own variance, and what it adds to the mean's."""
    from scipy.special import fdtrc

    _, codes, sizes = np.unique(periods, return_inverse=True, return_counts=True)
    count, rows = len(sizes), len(values)
    if count < _FEWEST_PERIODS or rows < 2 * count:
        return 0.0, 0.0
    means = np.bincount(codes, values) / sizes
    within = ((values - means[codes]) ** 2).sum() / (rows - count)
    among = sizes @ (means - values.mean()) ** 2 / (count - 1)
    if not within or fdtrc(count - 1, rows - count, among / within) > _PERIODS_DIFFER_BELOW:
        return 0.0, 0.0
    between = float((among - within) * (count - 1) / (rows - sizes @ sizes / rows))
    return between, between * float(sizes @ sizes) / rows**2


@dataclass(frozen=True)
class Course:
    gauge: Gauge
    looks: pd.DataFrame
    series: LookSeries
    standing: Surveillance
    shown: Callable[[Array], Array]
    """From an excess to the figure that a finding gives, such as a drop."""

    @property
    def verdict(self) -> Verdict:
        if self.standing.alarmed:
            return Verdict.FAIL
        return Verdict.PASS if self.standing.clear else Verdict.INCONCLUSIVE

    @property
    def urgency(self) -> tuple[bool, bool, float]:
        """Greatest for the course that a finding should speak of."""
        bound = self.standing.bound
        return (
            self.standing.alarmed,
            not self.standing.clear,
            bound.low if self.standing.alarmed else bound.value,
        )

    def alarms(self, subject: str) -> list[Alarm]:
        return Alarm.of(subject, self.standing.episodes, self.looks["period"].to_numpy())

    def estimate(self, estimand: str, bound: WindowBound | None = None) -> Estimate:
        bound = bound or self.standing.bound
        value, *ends = self.shown(np.array([bound.value, bound.low, bound.high]))
        units = int(self.looks["units"].iloc[bound.first :].sum())
        return Estimate(
            value=value, low=min(ends), high=max(ends), estimand=estimand, method=METHOD, units=units
        )

    def span(self, bound: WindowBound | None = None) -> str:
        """The rows and periods that the estimate rests on."""
        window = self.looks.iloc[(bound or self.standing.bound).first :]
        first, last = iso_date(window["since"].min()), iso_date(window["period"].max())
        when = f"in the period of {first}" if first == last else f"from {first} to {last}"
        return f"{window['rows'].sum():,.0f} labelled rows {when}"

    def plot(self, title: str, y_label: str, caption: str, shown: Callable[[Array], Array]) -> Plot:
        arm = quantile(0.95) * np.sqrt(self.series.variance)
        value, one, other = (shown(self.series.excess + each) for each in (0, -arm, arm))
        line = Series(
            name="each period, with its own 95% band",
            x=tuple(self.looks["period"]),
            y=tuple(value),
            low=tuple(np.minimum(one, other)),
            high=tuple(np.maximum(one, other)),
        )
        return timeline(title, caption, y_label, [line], self.alarms(""), float(shown(np.zeros(1))[0]))
