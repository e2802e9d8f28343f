"""A period's decisions by protected group, as sums that can be added over periods."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from validation_assets.capabilities.monitor.baseline import Baseline, score_of
from validation_assets.capabilities.monitor.log.layout import CHALLENGER, MODEL, REFERENCE
from validation_assets.capabilities.monitor.parts import Partition
from validation_assets.checks.fairness import Fairness
from validation_assets.records.dataset import Array

KEYS, SUMS = ["grouping", "label", "rate"], ["weight", "weight_squares", "total", "squares"]
LOST = " lost"
"""Ends the name of a rate's change from the model to the challenger."""


@dataclass(frozen=True)
class GroupCounter:
    baseline: Baseline
    fairness: Fairness

    @cached_property
    def _quarters(self) -> dict[str, Partition]:
        """Where the reference cuts a quantity, which every period must cut alike."""
        unbanded = (name for name in self.fairness.groups if name not in self.fairness.bands)
        cuts = {name: Partition.of(self.baseline.examples[name], 1) for name in unbanded}
        return {name: cut for name, cut in cuts.items() if cut.edges is not None}

    def of_reference(self) -> pd.DataFrame:
        baseline, evidence = self.baseline, self.baseline.evidence
        rows = baseline.fold.rows
        units = None if evidence.groups is None else evidence.groups[rows]
        found = self.sums(
            baseline.examples, {MODEL: baseline.answers}, evidence.y[rows], baseline.fold.weights, units
        )
        return pd.DataFrame(found, columns=[*KEYS, *SUMS])

    def sums(
        self,
        rows: pd.DataFrame,
        answers: dict[str, Array],
        y: Array,
        weights: Array | None,
        units: Array | None,
    ) -> list[list[Any]]:
        """Lines of `KEYS` and `SUMS`. `y` is not finite where a row has no label."""
        columns = rows[list(self.fairness.groups)].reset_index(drop=True)
        for name, cut in self._quarters.items():
            columns[name] = np.array([*cut.labels, None])[cut.codes(columns[name])]
        weights = (
            np.ones(len(y)) if weights is None else np.where(np.isfinite(weights) & (weights > 0), weights, 0)
        )
        # A unit's rows count as one, which errs on the wide side.
        repeats = 1 if units is None else np.bincount(codes := pd.factorize(units)[0])[codes]
        lines = []
        for groups in self.fairness.groups_in(columns):
            for rate, values, among in self._rates(answers, y):
                own = weights * among
                terms = (own, own**2 * repeats, own * values, own * values**2)
                sums = np.array([np.bincount(groups.codes, each, len(groups.labels)) for each in terms]).T
                lines += [
                    [groups.name, label, rate, *each]
                    for label, each in zip(groups.labels, sums.tolist(), strict=True)
                    if each[0]
                ]
        return lines

    def _rates(self, answers: dict[str, Array], y: Array) -> Iterator[tuple[str, Array, Array]]:
        evidence = self.baseline.evidence
        favourable = self.fairness.favourable_in(evidence.facts.classes)[0]
        favoured = {
            name: (evidence.rule(name, REFERENCE, 0).decide(np.nan_to_num(own)) == favourable).astype(float)
            for name, own in answers.items()
        }
        answered = {name: np.isfinite(score_of(own).to_numpy()) for name, own in answers.items()}
        for rate, among in (
            ("favourable", answered[MODEL]),
            ("rightly favoured", answered[MODEL] & (y == favourable)),
            ("wrongly favoured", answered[MODEL] & np.isfinite(y) & (y != favourable)),
        ):
            yield rate, favoured[MODEL], among
            if CHALLENGER in answers:
                yield rate + LOST, favoured[MODEL] - favoured[CHALLENGER], among & answered[CHALLENGER]
