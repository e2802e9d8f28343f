"""The test rows that the exhibits draw on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.evidence import Evidence, Fold
from validation_assets.records.exhibit import Series
from validation_assets.records.hashing import stream
from validation_assets.records.long_arrays import is_rising, joined, picked, shuffled
from validation_assets.stats.metrics import METRICS, default_metric

_ENOUGH_ROWS = 100_000


@dataclass(frozen=True)
class Tested:
    """Each test row once, in random order. A row's first answer stands for its repeats."""

    folds: Sequence[Fold]
    rows: Array
    y: Array
    weights: Array
    predictions: dict[str, Array]
    """Without the backends that give only labels."""
    decisions: dict[str, Array]
    """Class positions, of the backends that decide."""
    basis: str
    """The rows in words, to begin a caption."""

    def varies(self, backend: str) -> bool:
        """A constant differs between folds, so pooled it would seem to rank the rows."""
        return any(np.ptp(fold.predictions[backend], axis=0).any() for fold in self.folds)


def tested_rows(evidence: Evidence) -> Tested | None:
    if not (folds := [fold for fold in evidence.folds(evidence.backends) if len(fold.rows)]):
        return None
    every, first = joined([fold.rows for fold in folds]), None
    if not is_rising(every):
        every, first = np.unique(every, return_index=True)
    drawn = shuffled(len(every), stream(evidence.seed, "exhibits"))[:_ENOUGH_ROWS].copy()
    rows, kept = every[drawn], drawn if first is None else first[drawn]
    predictions = {
        name: picked(joined([fold.predictions[name] for fold in folds]), kept)
        for name in evidence.backends
        if name not in evidence.labels_only
    }
    decisions = {
        name: joined([fold.decisions(name) for fold in folds])[kept]
        for name in evidence.backends
        if evidence.facts.classes and not any(fold.obstacle(name) for fold in folds)
    }
    basis = f"{len(rows):,} test rows" + (f" drawn at random from {len(every):,}" * (len(rows) < len(every)))
    if evidence.weights is None:
        return Tested(folds, rows, evidence.y[rows], np.ones(len(rows)), predictions, decisions, basis)
    basis += f", weighted by {evidence.facts.weight}"
    return Tested(folds, rows, evidence.y[rows], evidence.weights[rows], predictions, decisions, basis)


def best_first(evidence: Evidence, backends: Sequence[str]) -> list[str]:
    """By the task's default metric, which is an error."""
    metric = METRICS[default_metric(evidence.facts.task)]
    errors = {m.backend: m.value for m in evidence.metrics if m.metric == metric.name and m.value is not None}
    return sorted(backends, key=lambda name: errors.get(name, np.inf))


def diagonal(name: str, series: Sequence[Series]) -> Series:
    values = [value for each in series for value in (*each.x, *each.y) if value is not None] or [0.0]
    ends = min(values), max(values)
    return Series(name=name, x=ends, y=ends, style="reference")
