from collections.abc import Iterator, Sequence
from typing import Self

from pydantic import Field, model_validator

from validation_assets.checks.base import Check, Output
from validation_assets.checks.paired import Limit, pairing_of, with_interval
from validation_assets.checks.thresholds import stating_thresholds
from validation_assets.records.errors import listed
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Table
from validation_assets.records.finding import Finding
from validation_assets.records.model import Model, Texts
from validation_assets.records.verdict import Verdict, decide
from validation_assets.stats.gap import DecidingEstimate
from validation_assets.stats.metrics import METRICS, Metric, MetricName
from validation_assets.stats.pairing import Pairing
from validation_assets.stats.single import deciding_interval
from validation_assets.stats.slices import MISSING, RARE, cut, with_usable_folds
from validation_assets.stats.spread import LEVEL

_CONSTANT = "dummy"
_URGENCY = (Verdict.FAIL, Verdict.INCONCLUSIVE, Verdict.PASS)
_MOST_SHOWN = 15

Part = tuple[tuple[str, ...], int, Estimate]
"""A slice's column and label, its number of rows, and the metric in it."""


class MetricBounds(Model):
    """An absolute limit on one metric."""

    at_least: Limit | None = None
    """The least acceptable value."""
    at_most: Limit | None = None
    """The greatest acceptable value."""
    slices: Texts = ()
    """Columns in whose every slice the limit must hold too."""
    min_slice_n: int = Field(30, ge=2)
    """The fewest rows that make a slice."""
    backends: Texts = ()
    """Those that it binds. By default a swap's candidate, or else all but `dummy`."""

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        if self.at_least is None and self.at_most is None:
            raise ValueError('needs "at_least" or "at_most".')
        if self.at_least is not None and self.at_most is not None and self.at_least >= self.at_most:
            raise ValueError('"at_least" must be below "at_most".')
        return self

    def impossible_for(self, metric: Metric) -> str:
        """Why a limit is outside the metric's range, as one meant in percent is. Empty if none is."""
        least, most = metric.bounds
        for limit in (self.at_least, self.at_most):
            if limit is not None and not least <= limit <= most:
                return f"{metric.name} lies from {least:g} to {most:g}, so {limit:g} cannot be its limit."
        return ""


class MetricLimit(MetricBounds, Check):
    """Detects a model whose metric is not shown to meet an absolute limit, overall or in a slice.

    Being no worse than the incumbent is not being good enough. It passes only if the whole 95% interval
    meets the limit, and the bounds of all slices hold at once. If it is inconclusive, test on more rows.
    """

    check: str = "metric_limit"
    metric: MetricName
    """The metric to limit."""

    family = "decision"

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if problem := self.impossible_for(METRICS[self.metric]):
            raise ValueError(problem)
        return self

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        metric, task = METRICS[self.metric], evidence.facts.task
        tried = list(dict.fromkeys(cell.backend for cell in evidence.fits))
        backends = self.backends or [name for name in tried if name != _CONSTANT] or tried
        if task not in metric.tasks or evidence.lacks_labels or not backends:
            yield self._unchecked(f"{metric.name} cannot be measured in this case", None)
            return
        metric = metric.for_task(task)
        for backend in backends:
            alone = pairing_of(evidence, backend, backend)
            if (overall := deciding_interval(metric, alone)).value is None:
                yield self._unchecked(
                    f"The {metric.label} of {backend} is undefined: {overall.reason}", backend
                )
                continue
            yield from self._judged(metric, alone, [((), len(alone.tested), overall)])
            if self.slices:
                yield from self._in_slices(evidence, metric, alone)

    def _unchecked(self, why: str, backend: str | None) -> Finding:
        return self.finding(
            Verdict.NOT_CHECKED,
            f"{why}, so its limit cannot be met.",
            backend=backend,
            subject=(self.metric,),
            limit=self.at_most if self.at_least is None else self.at_least,
            at_least=self.at_least is not None,
            limit_source="user",
        )

    def _in_slices(self, evidence: Evidence, metric: Metric, alone: Pairing) -> Iterator[Output]:
        cuts = [cut(evidence.examples[name], alone.tested, self.min_slice_n) for name in self.slices]
        if empty := [each.column for each in cuts if set(each.labels) <= {RARE, MISSING}]:
            yield self._unchecked(f"No value of {listed(empty)} has {self.min_slice_n} rows", alone.candidate)
            return
        level, parts = 1 - (1 - LEVEL) / sum(len(each.labels) for each in cuts), []
        for column in cuts:
            for code, label in enumerate(column.labels):
                inside = alone.within(column.codes == code)
                found = deciding_interval(metric, inside, level=level, by_size=True)
                if found.value is None and (usable := with_usable_folds(metric, inside)):
                    found = deciding_interval(metric, usable, level=level, by_size=True)
                parts.append(((column.column, label), int(column.sizes[code]), found))
        left = [f"{rest:,} by {c.column}" for c in cuts if (rest := len(alone.tested) - int(c.sizes.sum()))]
        unjudged = f" Rows in no slice of {self.min_slice_n} were not judged: {listed(left)}." if left else ""
        yield from self._judged(metric, alone, parts, unjudged)

    def _judged(
        self, metric: Metric, alone: Pairing, parts: Sequence[Part], more: str = ""
    ) -> Iterator[Output]:
        """For each limit, the finding of the worst part."""
        for limit, at_least in ((self.at_least, True), (self.at_most, False)):
            if limit is None:
                continue
            ranked = _worst_first(parts, limit, at_least)
            (where, rows, found), verdict = ranked[0]
            bound = f"{'at least' if at_least else 'at most'} {limit:g}"
            outcome = {Verdict.PASS: "meets", Verdict.FAIL: "misses"}.get(verdict, "does not settle")
            size = "undefined" if found.value is None else with_interval(found)
            place = (
                f" in {': '.join(where)} ({rows:,} rows, the worst of {len(parts)} slices)" if where else ""
            )
            doubtful = verdict is Verdict.INCONCLUSIVE
            caveat = f" {found.caveat}" if doubtful and isinstance(found, DecidingEstimate) else ""
            finding = self.against_limit(
                found,
                limit,
                f"The {metric.label} of {alone.candidate}{place} is {size}, which {outcome} the limit of "
                f"{bound}{f': {found.reason}' if found.reason else ''}.{caveat}{more}",
                at_least=at_least,
                backend=alone.candidate,
                subject=(metric.name, *where),
                limit_source="user",
            ).model_copy(update={"verdict": verdict})
            yield (
                stating_thresholds(finding, alone.folds, [alone.candidate])
                if metric.takes_labels
                else finding
            )
            if where:
                yield Table(
                    title=f"Slices of {alone.candidate}: {metric.label} {bound}",
                    caption=f"Worst first, of {len(parts)}. The bounds hold for all at once.",
                    columns=("Column", "Slice", "Rows", "Value", "Low", "High", "Verdict"),
                    rows=tuple(
                        (*keys, count, each.value, each.low, each.high, own.value)
                        for (keys, count, each), own in ranked[:_MOST_SHOWN]
                    ),
                )


def _worst_first(parts: Sequence[Part], limit: float, at_least: bool) -> list[tuple[Part, Verdict]]:
    def verdict_of(found: Estimate) -> Verdict:
        verdict = decide(found.low, found.high, limit, at_least=at_least)
        return Verdict.INCONCLUSIVE if found.reason and verdict is Verdict.PASS else verdict

    judged = [(part, verdict_of(part[2])) for part in parts]
    sign = 1 if at_least else -1
    return sorted(judged, key=lambda pair: (_URGENCY.index(pair[1]), sign * (pair[0][2].value or 0)))
