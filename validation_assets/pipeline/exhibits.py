"""The plots that every dossier has, where the evidence allows."""

from collections.abc import Iterator

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Plot, Prose, Series, Table
from validation_assets.records.hashing import stream
from validation_assets.records.verdict import Outcome
from validation_assets.stats.calibration import BINS, claims
from validation_assets.stats.metrics import METRICS, are_probabilities, default_metric

_ROWS_A_BIN = 25
_ENOUGH_ROWS = 100_000
_DOTS = 400


def standard_exhibits(evidence: Evidence) -> list[Table | Plot | Prose]:
    """On the cells that all backends finished, as the metrics are."""
    exhibits: list[Table | Plot | Prose] = []
    if evidence.facts.task != "generation" and not evidence.lacks_labels and (answered := _answers(evidence)):
        draw = _calibration if evidence.facts.classes else _predicted_against_actual
        exhibits += draw(evidence, *answered)
    return [*exhibits, *_quality_against_cost(evidence)]


def _answers(evidence: Evidence) -> tuple[Array, dict[str, Array]] | None:
    """Targets and each backend's predictions, with a row's first prediction standing for its repeats."""
    if not (folds := evidence.folds(evidence.backends)):
        return None
    rows, kept = np.unique(np.concatenate([fold.rows for fold in folds]), return_index=True)
    if not len(rows):
        return None
    drawn = stream(evidence.seed, "exhibits").permutation(len(rows))[:_ENOUGH_ROWS]
    predictions = {
        name: np.concatenate([fold.predictions[name] for fold in folds])[kept[drawn]]
        for name in evidence.backends
    }
    return evidence.y[rows[drawn]], predictions


def _calibration(evidence: Evidence, y: Array, predictions: dict[str, Array]) -> Iterator[Plot]:
    curves = [_reliability(name, *claims(y, p)) for name, p in predictions.items() if are_probabilities(p)]
    if not curves:
        return
    binary = evidence.facts.task == "binary"
    claim = f"“{evidence.facts.classes[-1]}”" if binary else "the likeliest class"
    yield Plot(
        title="Calibration",
        caption=f"{len(y):,} test rows in bins of equal size. Below the diagonal, a model claims too much.",
        x_label=f"Stated probability of {claim}",
        y_label="Share that came true",
        series=(*curves, _diagonal("perfect", curves)),
    )


def _reliability(name: str, came_true: Array, stated: Array) -> Series:
    bins = int(np.clip(len(stated) // _ROWS_A_BIN, 2, BINS))
    edges = np.quantile(stated, np.arange(1, bins) / bins)
    _, members, sizes = np.unique(np.searchsorted(edges, stated), return_inverse=True, return_counts=True)
    x, y = (tuple(np.bincount(members, values) / sizes) for values in (stated, came_true))
    return Series(name=name, x=x, y=y)


def _predicted_against_actual(evidence: Evidence, y: Array, predictions: dict[str, Array]) -> Iterator[Plot]:
    metric = METRICS[default_metric(evidence.facts.task)]
    scores = {m.backend: m.value for m in evidence.metrics if m.metric == metric.name and m.value is not None}
    best = min(predictions, key=lambda name: scores.get(name, np.inf))
    dots = Series(name=best, x=tuple(y[:_DOTS]), y=tuple(predictions[best][:_DOTS]), style="points")
    which = f", by the backend with the lowest {metric.label}" if len(scores) > 1 else ""
    yield Plot(
        title="Predicted against actual",
        caption=f"{len(dots.x):,} test rows{' drawn at random' if len(y) > _DOTS else ''}{which}.",
        x_label=f"Actual {evidence.facts.target}",
        y_label="Predicted",
        series=(dots, _diagonal("perfect", [dots])),
    )


def _diagonal(name: str, series: list[Series]) -> Series:
    values = [value for each in series for value in (*each.x, *each.y) if value is not None] or [0.0]
    ends = min(values), max(values)
    return Series(name=name, x=ends, y=ends, style="reference")


def _quality_against_cost(evidence: Evidence) -> Iterator[Plot]:
    metric = METRICS[default_metric(evidence.facts.task)]
    finished = [cell for cell in evidence.fits if cell.outcome is Outcome.OK]
    points = []
    for name in evidence.backends:
        times = [cell.cost.fit_seconds for cell in finished if cell.backend == name and cell.cost.fit_seconds]
        quality = evidence.metric(name, metric.name)
        if times and quality and quality.value is not None and name not in evidence.fixed_backends:
            bounds = {"low": (quality.low,), "high": (quality.high,)}
            points.append(
                Series(name=name, x=(float(np.median(times)),), y=(quality.value,), style="points", **bounds)
            )
    if len(points) < 2:
        return
    contended = any(cell.cost.contended for cell in finished)
    yield Plot(
        title="Quality against cost",
        caption=f"{'Higher' if metric.higher_is_better else 'Lower'} and further left is better."
        + (" Workers waited for a core, so times overstate the cost." if contended else ""),
        x_label="Median seconds to fit",
        y_label=metric.label[0].upper() + metric.label[1:],
        series=tuple(points),
        log_x=True,
    )
