"""Metrics with their intervals, as blocks."""

from collections.abc import Iterator

from validation_assets.dossier.bars import bars_on_one_scale
from validation_assets.dossier.blocks import Block, Grid, ListEntry
from validation_assets.dossier.wording import ABSENT, interval, method_in_words, number
from validation_assets.records.estimate import MetricEstimate
from validation_assets.records.result import CaseResult
from validation_assets.stats.metrics import METRICS


def metric_names(case: CaseResult) -> list[str]:
    """The primary one first."""
    return sorted(dict.fromkeys(m.metric for m in case.metrics), key=lambda name: name != case.primary_metric)


def backend_names(case: CaseResult) -> list[str]:
    """Those with no metric too, so that a failed model does not disappear."""
    return list(dict.fromkeys([*(cell.backend for cell in case.cells), *(m.backend for m in case.metrics)]))


def best_estimate(case: CaseResult) -> MetricEstimate | None:
    """The primary metric of the backend that did best on it."""
    metric = METRICS.get(case.primary_metric or "")
    measured = [m for m in case.metrics if m.metric == case.primary_metric and m.value is not None]
    if metric is None or not measured:
        return None
    return (max if metric.higher_is_better else min)(measured, key=lambda each: each.value or 0)


def label(name: str) -> str:
    """As in a sentence. A check's own metric has only its name."""
    return METRICS[name].label if name in METRICS else name


def _heading(name: str) -> ListEntry:
    if name not in METRICS:
        return ListEntry(name, style="name")
    direction = "higher" if METRICS[name].higher_is_better else "lower"
    return ListEntry(label(name)[0].upper() + label(name)[1:], f"{direction} is better", "name")


def metric_blocks(case: CaseResult, digits: int) -> Iterator[Block]:
    if not case.metrics:
        return
    names, backends = metric_names(case), backend_names(case)
    found = {(m.backend, m.metric): m for m in case.metrics}
    first = {backend: found[backend, names[0]] for backend in backends if (backend, names[0]) in found}
    bars = dict(zip(first, bars_on_one_scale(list(first.values())), strict=True))
    lead = _heading(names[0])
    yield Grid(
        title=", ".join(filter(None, [lead.text, lead.note])),
        caption=_basis(next(iter(first.values()))),
        columns=["Backend", lead.text, ""],
        rows=[
            [
                ListEntry(backend, style="name"),
                _estimate(first.get(backend), digits),
                ListEntry(bar=bars.get(backend)),
            ]
            for backend in backends
        ],
    )
    yield Grid(
        title="Other metrics",
        columns=["Metric", *backends],
        rows=[
            [
                _heading(name),
                *(_estimate(found.get((backend, name)), digits) for backend in backends),
            ]
            for name in names[1:]
        ],
    )
    bases: dict[str, dict[str, None]] = {}
    for each in case.metrics:
        bases.setdefault(f"{_basis(each)} {each.reason}".strip(), {})[each.metric] = None
    yield Grid(
        title="How each metric was estimated",
        folded=True,
        columns=["Metric", "Estimate"],
        rows=[[ListEntry(", ".join(metrics)), ListEntry(basis)] for basis, metrics in bases.items()],
    )


def _basis(estimate: MetricEstimate) -> str:
    what = f"{estimate.estimand[0].upper()}{estimate.estimand[1:].rstrip('.')}. " if estimate.estimand else ""
    if estimate.low is None:
        return f"{what}No interval."
    units = f", on {estimate.units:,} independent units" if estimate.units else ""
    return f"{what}{estimate.level:.0%} interval by {method_in_words(estimate.method or '')}{units}."


def _estimate(estimate: MetricEstimate | None, digits: int) -> ListEntry:
    if estimate is None:
        return ListEntry(ABSENT, "no result", "number")
    note = "undefined" if estimate.value is None else "no interval" if estimate.low is None else ""
    return ListEntry(number(estimate.value, digits), note or interval(estimate, digits), "number")
