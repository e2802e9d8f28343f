"""Everything a check may look at."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import pairwise
from typing import Any, Protocol

import numpy as np
import pandas as pd

from validation_assets.records import limits, long_arrays
from validation_assets.records.attempts import Attempt
from validation_assets.records.cell import Cell
from validation_assets.records.dataset import Array, Facts, partitions_of
from validation_assets.records.decision import DecisionRule, Stakes
from validation_assets.records.estimate import MetricEstimate
from validation_assets.records.finding import Finding
from validation_assets.records.long_arrays import is_long, is_rising, picked, rowwise, stored, where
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
    rules: Mapping[str, DecisionRule] = field(default_factory=dict)
    """By backend. One that is absent decides for the likeliest class."""
    stakes: Stakes = field(default_factory=Stakes)
    intervals: Mapping[str, Array] = field(default_factory=dict)
    """By backend, the lower and upper ends of its prediction intervals, for all rows of the dataset."""

    @property
    def weights(self) -> Array | None:
        return None if self.stakes.weights is None else picked(self.stakes.weights, self.rows)

    def rule(self, backend: str) -> DecisionRule:
        return self.rules.get(backend, DecisionRule())

    def obstacle(self, backend: str) -> str:
        """Why the backend's answers give no decisions, as a clause. Empty if they do."""
        return self.rule(backend).obstacle(self.predictions[backend])

    def decisions(self, backend: str) -> Array:
        """Class positions, under the backend's threshold in this fold. Ask for the `obstacle` first."""
        return self.rule(backend).decide(self.predictions[backend])

    def take(self, positions: Array) -> "Fold":
        if (positions := np.asarray(positions)).dtype == bool:
            positions = np.flatnonzero(positions)
        answers = {name: picked(values, positions) for name, values in self.predictions.items()}
        return replace(self, rows=picked(self.rows, positions), predictions=answers)


class DecisionPolicy(Protocol):
    """What a case says about thresholds and costs."""

    def rule_for(self, evidence: "Evidence", cell: tuple[str, str, int], own: DecisionRule) -> DecisionRule:
        """`cell` is a backend, a split and a seed. `own` is how the model decides if left alone."""

    def row_costs(self, evidence: "Evidence") -> Array | None:
        """As `Stakes.costs`."""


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
    policy: DecisionPolicy | None = None
    attempt: Attempt | None = None

    @property
    def attempts(self) -> int:
        """So many candidates share the error rate. A `Pairing` from `pairing_of` heeds it by itself."""
        return self.attempt.one_of if self.attempt else 1

    @property
    def level(self) -> float:
        """Of an interval that can grant a PASS: 95%, or more where there are several attempts."""
        return round(1 - 0.05 / self.attempts, 12)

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
        return stored(pd.factorize(self.rows["group"])[0]) if "group" in self.rows else None

    @cached_property
    def weights(self) -> Array | None:
        """Each row's weight, or None when all count alike."""
        return self.rows["weight"].to_numpy(np.float64) if "weight" in self.rows else None

    @cached_property
    def stakes(self) -> Stakes:
        if "rows" not in self.tables:
            return Stakes()
        return Stakes(self.weights, self.policy.row_costs(self) if self.policy else None)

    def rule(self, backend: str, split: str, seed: int) -> DecisionRule:
        cell = backend, split, seed
        if (key := ("rule", *cell)) not in self.memo:
            own = self._own_rules.get(cell, DecisionRule())
            self.memo[key] = self.policy.rule_for(self, cell, own) if self.policy else own
        found: DecisionRule = self.memo[key]
        return found

    @cached_property
    def _own_rules(self) -> dict[tuple[str, str, int], DecisionRule]:
        return {(cell.backend, cell.split, cell.seed): _own_rule(cell) for cell in self.fits}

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
        """The cells that all of `backends` finished, on the rows that all of them answered.

        A row of weight 0 counts for nothing, and is left out.
        """
        folds = []
        for split, seed in dict.fromkeys(key[1:] for key in self._answers):
            answers = {name: self._answers.get((name, split, seed)) for name in backends}
            found = {name: answer for name, answer in answers.items() if answer is not None}
            if not found or len(found) < len(answers):
                continue
            rows = reduce(_common_rows, (own for own, _ in found.values()))
            if (weights := self.stakes.weights) is not None:
                rows = where(rows, picked(weights, rows) > 0)
            predictions = {
                name: values if len(own) == len(rows) else _answers_to(rows, own, values)
                for name, (own, values) in found.items()
            }
            train_size = len(self.partitions[split][0]) if split in self.partitions else 0
            rules = {name: self.rule(name, split, seed) for name in found}
            intervals = {
                name: ends for name in found if (ends := self._intervals.get((name, split, seed))) is not None
            }
            folds.append(Fold(split, seed, rows, train_size, predictions, rules, self.stakes, intervals))
        return folds

    @cached_property
    def _intervals(self) -> dict[tuple[str, str, int], Array]:
        if "lower" not in (table := self.tables["predictions"]):
            return {}
        intervals = {}
        for (backend, split, seed), own in table.groupby(["backend", "split", "seed"], observed=True):
            ends = np.full((len(self.rows), 2), np.nan)
            ends[own["row"].to_numpy()] = own[["lower", "upper"]].to_numpy(np.float64)
            intervals[str(backend), str(split), int(seed)] = ends
        return intervals

    @cached_property
    def _answers(self) -> dict[tuple[str, str, int], tuple[Array, Array]]:
        if "predictions" not in self.tables:
            return {}
        table = self.tables["predictions"]
        rows, columns = table["row"].to_numpy(), self.facts.prediction_columns
        if self.facts.task == "multiclass" and is_long(len(table) * len(columns)):
            by_class = (table[name].to_numpy(np.float64) for name in columns)
            values = rowwise(lambda *own: np.column_stack(own), *by_class)
        else:
            values = table[columns if self.facts.task == "multiclass" else columns[0]].to_numpy(np.float64)
        if (stretches := _stretches(table)) and all(is_rising(rows[own]) for own in stretches.values()):
            return {cell: (rows[own], values[own]) for cell, own in stretches.items()}
        cells = table.groupby(["backend", "split", "seed"], observed=True, sort=False).indices
        answers = {}
        for (backend, split, seed), positions in sorted(cells.items(), key=lambda cell: cell[1][0]):
            ordered = positions[np.argsort(rows[positions], kind="stable")]
            answers[str(backend), str(split), int(seed)] = rows[ordered], values[ordered]
        return answers


def _stretches(table: pd.DataFrame) -> dict[tuple[str, str, int], slice]:
    """Where each cell's answers stand in a large table, if they stand together and so need no copy."""
    if len(table) <= long_arrays.BLOCK:
        return {}
    keys = [table[name] for name in ("backend", "split", "seed")]
    changes = np.zeros(len(table) - 1, bool)
    for key in keys:
        values = key.array.codes if key.dtype == "category" else key.to_numpy()
        changes |= values[1:] != values[:-1]
    if np.count_nonzero(changes) >= limits.CELLS:
        return {}
    edges = [0, *(np.flatnonzero(changes) + 1).tolist(), len(table)]
    found = {
        (str(keys[0].iloc[start]), str(keys[1].iloc[start]), int(keys[2].iloc[start])): slice(start, end)
        for start, end in pairwise(edges)
    }
    return found if len(found) == len(edges) - 1 else {}


def _own_rule(cell: Cell) -> DecisionRule:
    if cell.labels_only:
        return DecisionRule(source="labels")
    return DecisionRule() if cell.threshold is None else DecisionRule(cell.threshold, "model")


def _answers_to(rows: Array, answered: Array, answers: Array) -> Array:
    return rowwise(lambda own: answers[np.searchsorted(answered, own)], rows)


def _common_rows(first: Array, second: Array) -> Array:
    return first if np.array_equal(first, second) else np.intersect1d(first, second)
