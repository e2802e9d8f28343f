"""Measures a metric on some labelled rows, with the variance of that measurement."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from validation_assets.capabilities.monitor.baseline import Baseline
from validation_assets.capabilities.monitor.log.layout import CHALLENGER, MODEL, REFERENCE, UNIT, WEIGHT, Y
from validation_assets.capabilities.monitor.parts import Partition
from validation_assets.records.dataset import Array
from validation_assets.records.decision import Stakes
from validation_assets.records.evidence import Evidence, Fold
from validation_assets.stats.folds import Measured, measure
from validation_assets.stats.gap import FEWEST_UNITS
from validation_assets.stats.metrics import METRICS, Metric, UndefinedError
from validation_assets.stats.scorers import RootMean, Scorer
from validation_assets.stats.weights import effective_units

FEWEST_ROWS = 100
AMPLE_ROWS = 20_000
"""So many labelled rows make a look, however rare a class is."""
_FEWEST_UNITS = 20
_COSTS = "costs"

Labelled = dict[str, Array]
"""Rows that can be scored: labels, answers, and any weights, units, costs and parts."""


class Gauge(NamedTuple):
    """What is measured: a metric of a backend, on all rows or on one part of a column."""

    metric: str
    backend: str = MODEL
    column: str = ""
    label: str = ""

    @property
    def place(self) -> str:
        return f"{self.column}: {self.label}" if self.column else ""


class Measurement(NamedTuple):
    """A loss is the metric turned so that more is worse, and squared if it is a root, so that means add up.

    The challenger's comes with the model's on the same rows.
    """

    rows: int
    units: int
    weight: float
    loss: float
    variance: float
    bias: float
    model_loss: float
    model_variance: float
    covariance: float
    floor: float
    """The variance of one more row decided the other way, which even rows that all agree cannot rule out."""


def take(rows: Labelled, chosen: Array) -> Labelled:
    return {name: values[chosen] for name, values in rows.items()}


def joined(parts: Sequence[Labelled]) -> Labelled:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


@dataclass(frozen=True)
class Meter:
    baseline: Baseline
    partitions: dict[str, Partition]
    _needed: dict[Gauge, int] = field(default_factory=dict)

    @property
    def evidence(self) -> Evidence:
        return self.baseline.evidence

    def metric(self, gauge: Gauge) -> Metric:
        return METRICS[gauge.metric].for_task(self.evidence.facts.task)

    @cached_property
    def reference(self) -> Labelled:
        evidence, at = self.evidence, self.baseline.fold.rows
        own = {WEIGHT: evidence.weights, UNIT: evidence.groups, _COSTS: evidence.stakes.costs, Y: evidence.y}
        rows = {name: values[at] for name, values in own.items() if values is not None}
        return rows | {MODEL: self.baseline.answers} | self._parts(self.baseline.examples)

    def labelled(self, rows: pd.DataFrame) -> Labelled:
        """From rows of the log that have a label, a prediction and whatever else scoring them needs."""
        layout, facts, policy = self.baseline.layout, self.evidence.facts, self.evidence.policy
        found = {name: rows[name].to_numpy() for name in (WEIGHT, UNIT) if name in rows}
        found |= {backend: layout.answers_in(rows, backend) for backend in layout.answers}
        found[Y] = rows[Y].to_numpy(np.int64 if facts.classes else np.float64)
        if policy and self.evidence.stakes.costs is not None and len(rows):
            labels = pd.DataFrame({"y": pd.Categorical.from_codes(found[Y], facts.classes)})
            found[_COSTS] = np.asarray(policy.row_costs(Evidence(facts, {"examples": rows, "rows": labels})))
        return found | self._parts(rows)

    def _parts(self, rows: pd.DataFrame) -> Labelled:
        return {f"part:{name}": partition.codes(rows[name]) for name, partition in self.partitions.items()}

    def members(self, gauge: Gauge, rows: Labelled) -> Array:
        inside = np.ones(len(rows[Y]), dtype=bool)
        if gauge.column:
            inside = rows[f"part:{gauge.column}"] == self.partitions[gauge.column].labels.index(gauge.label)
        if gauge.backend in rows and gauge.backend == CHALLENGER:
            inside &= np.isfinite(rows[CHALLENGER]).all(axis=tuple(range(1, rows[CHALLENGER].ndim)))
        return inside

    def rows_needed(self, gauge: Gauge) -> int:
        """For a look to be nearly normal. It follows from the reference, and never from the labels seen."""
        if gauge not in self._needed:
            metric, y = self.metric(gauge), self.reference[Y][self.members(gauge, self.reference)]
            share = 1.0
            if metric.on_classes and metric.limiting_units != "all":
                shares = np.bincount(y, minlength=len(self.evidence.facts.classes)) / len(y)
                share = shares.min() if metric.limiting_units == "rarest_class" else 1 - shares.max()
            self._needed[gauge] = max(
                math.ceil(FEWEST_UNITS / max(share, FEWEST_UNITS / AMPLE_ROWS)), FEWEST_ROWS
            )
        return self._needed[gauge]

    def look(self, gauge: Gauge, rows: Labelled) -> Measurement | None:
        """None if these members of the gauge are too few, or give its metric no value."""
        if len(rows[Y]) < self.rows_needed(gauge):
            return None
        try:
            found = self.measurement(gauge, rows)
        except UndefinedError:
            return None
        return found if found.units >= _FEWEST_UNITS else None

    def measurement(self, gauge: Gauge, rows: Labelled) -> Measurement:
        """Raises `UndefinedError`."""
        count = len(rows[Y])
        units = pd.factorize(rows[UNIT])[0] if UNIT in rows else np.arange(count)
        loss, errors, bias, step = own = self.linearised(gauge, rows, gauge.backend, units)
        other = own if gauge.backend == MODEL else self.linearised(gauge, rows, MODEL, units)
        if not np.isfinite(loss + other[0] + float(errors @ errors + other[1] @ other[1])):
            raise UndefinedError("these rows give it no finite value")
        return Measurement(
            rows=count,
            units=effective_units(units, rows.get(WEIGHT)),
            weight=float(rows[WEIGHT].sum()) if WEIGHT in rows else count,
            loss=loss,
            variance=float(errors @ errors),
            bias=bias,
            model_loss=other[0],
            model_variance=float(other[1] @ other[1]),
            covariance=float(errors @ other[1]),
            floor=step**2,
        )

    def scorer(self, gauge: Gauge, rows: Labelled, backend: str = MODEL) -> tuple[Scorer, Fold]:
        rule = self.evidence.rule(backend, REFERENCE, 0)
        stakes = Stakes(rows.get(WEIGHT), rows.get(_COSTS))
        fold = Fold(
            REFERENCE, 0, np.arange(len(rows[Y])), 0, {backend: rows[backend]}, {backend: rule}, stakes
        )
        return self.metric(gauge).scorer_in(fold, rows[Y], backend), fold

    def linearised(
        self, gauge: Gauge, rows: Labelled, backend: str, units: Array
    ) -> tuple[float, Array, float, float]:
        """The loss, terms whose squares sum to its variance, its possible bias, and the step of one row."""
        metric, (scorer, fold) = self.metric(gauge), self.scorer(gauge, rows, backend)
        (cell,) = measure(metric, [scorer], [fold], units)
        power, sign = power_of(scorer), -1.0 if metric.higher_is_better else 1.0
        slope = power * cell.value ** (power - 1)
        step = scorer.step() if metric.takes_labels or metric.allows_for_flips else 0.0
        bias = max(scorer.bias(), scorer.optimism())
        return sign * cell.value**power, sign * slope * _error_terms(cell, units), slope * bias, slope * step


def power_of(scorer: Scorer) -> int:
    return 2 if isinstance(scorer, RootMean) else 1


def _error_terms(cell: Measured, units: Array) -> Array:
    if cell.replicates is not None:
        spread = np.nan_to_num(cell.replicates - np.nanmean(cell.replicates))
        return np.asarray(spread / math.sqrt(max(np.isfinite(cell.replicates).sum() - 1, 1)))
    by_unit = np.bincount(units, cell.influence)
    return np.asarray(by_unit * math.sqrt(len(by_unit) / max(len(by_unit) - 1, 1)))
