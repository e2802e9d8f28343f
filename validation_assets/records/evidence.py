"""Everything a check may look at."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any

import numpy as np
import pandas as pd

from validation_assets.records.cell import Cell
from validation_assets.records.dataset import Array, Facts, partitions_of
from validation_assets.records.estimate import MetricEstimate
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Outcome


@dataclass(frozen=True)
class Fold:
    """Several backends' predictions for the same test rows, in the same order."""

    split: str
    seed: int
    rows: Array
    train_size: int
    """0 where nothing was fitted, or the training rows are unknown."""
    predictions: dict[str, Array]


@dataclass
class Evidence:
    """`tables` holds `examples`, `rows`, `splits`, `predictions`, and what sources and probes added.

    A table that was never produced is absent. `metrics` and `findings` fill up phase by phase.
    """

    facts: Facts
    tables: Mapping[str, pd.DataFrame]
    cells: Sequence[Cell] = ()
    """Fits, then probes and contrasts; `step` tells them apart."""
    metrics: Sequence[MetricEstimate] = ()
    findings: Sequence[Finding] = ()
    split_by: str = "random"
    seed: int = 0
    """For resampling, through `stream`."""
    fixed_backends: frozenset[str] = frozenset()
    """Backends that learn nothing from the training rows."""
    memo: dict[Any, Any] = field(default_factory=dict, compare=False, repr=False)
    """Lets checks share a costly computation."""

    @property
    def examples(self) -> pd.DataFrame:
        return self.tables["examples"]

    @property
    def rows(self) -> pd.DataFrame:
        return self.tables["rows"]

    @cached_property
    def y(self) -> Array:
        return self.facts.encode(self.rows["y"])

    @property
    def lacks_labels(self) -> bool:
        """Some rows have no target, so answers can be probed but not scored."""
        return self.facts.task != "generation" and "y" in self.rows and bool(self.rows["y"].isna().any())

    @cached_property
    def groups(self) -> Array | None:
        """Each row's independent unit as a code from 0 (-1 where blank), or None when it is the row."""
        return np.asarray(pd.factorize(self.rows["group"])[0]) if "group" in self.rows else None

    @cached_property
    def partitions(self) -> dict[str, tuple[Array, Array]]:
        return partitions_of(self.tables["splits"]) if "splits" in self.tables else {}

    @property
    def fits(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.step == "fit"]

    @property
    def backends(self) -> list[str]:
        """Those that finished at least one cell, in the case's order."""
        return list(dict.fromkeys(cell.backend for cell in self.fits if cell.outcome is Outcome.OK))

    @property
    def labels_only(self) -> frozenset[str]:
        """Backends whose predictions are decisions, which only a metric that `takes_labels` may score."""
        return frozenset(cell.backend for cell in self.fits if cell.labels_only)

    def own_threshold(self, backend: str, split: str, seed: int) -> float | None:
        """The threshold that this fit decides by, if it has one. A learner may tune one in each fold."""
        key = backend, split, seed
        return next((c.threshold for c in self.fits if (c.backend, c.split, c.seed) == key), None)

    def metric(self, backend: str, name: str) -> MetricEstimate | None:
        return next((m for m in self.metrics if (m.backend, m.metric) == (backend, name)), None)

    def folds(self, backends: Sequence[str]) -> list[Fold]:
        """The cells that all of `backends` finished, on the rows that all of them answered."""
        folds = []
        for split, seed in dict.fromkeys(key[1:] for key in self._answers):
            answers = {name: self._answers.get((name, split, seed)) for name in backends}
            found = {name: answer for name, answer in answers.items() if answer is not None}
            if not found or len(found) < len(answers):
                continue
            rows = reduce(_common_rows, (own for own, _ in found.values()))
            predictions = {
                name: values if len(own) == len(rows) else values[np.searchsorted(own, rows)]
                for name, (own, values) in found.items()
            }
            train_size = len(self.partitions[split][0]) if split in self.partitions else 0
            folds.append(Fold(split, seed, rows, train_size, predictions))
        return folds

    @cached_property
    def _answers(self) -> dict[tuple[str, str, int], tuple[Array, Array]]:
        if "predictions" not in self.tables:
            return {}
        table = self.tables["predictions"]
        rows, values = table["row"].to_numpy(), table[self.facts.prediction_columns].to_numpy(np.float64)
        values = values if self.facts.task == "multiclass" else values[:, 0]
        cells = table.groupby(["backend", "split", "seed"], observed=True, sort=False).indices
        answers = {}
        for (backend, split, seed), positions in sorted(cells.items(), key=lambda cell: cell[1][0]):
            ordered = positions[np.argsort(rows[positions], kind="stable")]
            answers[str(backend), str(split), int(seed)] = rows[ordered], values[ordered]
        return answers


def _common_rows(first: Array, second: Array) -> Array:
    return first if np.array_equal(first, second) else np.intersect1d(first, second)
