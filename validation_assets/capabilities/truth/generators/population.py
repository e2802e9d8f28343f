"""Correlated features with gaps, and the best prediction from what is left of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from validation_assets.capabilities.truth.generators.effect import Columns
from validation_assets.capabilities.truth.generators.feature import Feature
from validation_assets.capabilities.truth.generators.outcome import Drawn
from validation_assets.records.dataset import Array
from validation_assets.records.errors import unknown_name
from validation_assets.records.hashing import stream

_REDRAWS = 32


def correlations(features: Mapping[str, Feature], drivers: Sequence[str]) -> pd.DataFrame:
    """Among the correlated features. Drivers come first, so that no other feature can move them."""
    pairs: dict[frozenset[str], float] = {}
    for name, feature in features.items():
        for other, value in feature.correlated.items():
            if other not in features or other == name:
                raise ValueError(f"{name}: {unknown_name(other, 'another feature', set(features) - {name})}")
            if pairs.setdefault(frozenset((name, other)), value) != value:
                raise ValueError(f'"{name}" and "{other}" are given two different correlations.')
    names = sorted(set().union(*pairs), key=lambda name: (name not in drivers, name))
    matrix = pd.DataFrame(np.eye(len(names)), names, names)
    for (one, other), value in pairs.items():
        matrix.loc[one, other] = matrix.loc[other, one] = value
    if names and np.linalg.eigvalsh(matrix).min() < 1e-6:
        raise ValueError(f"the correlations among {', '.join(names)} cannot all hold. Weaken some.")
    return matrix


@dataclass(frozen=True)
class Population:
    specs: Mapping[str, Feature]
    matrix: pd.DataFrame
    draws: dict[str, Array]
    complete: dict[str, pd.Series]
    gaps: dict[str, Array]
    seed: int

    @classmethod
    def draw(
        cls, specs: Mapping[str, Feature], drivers: Sequence[str], normal: Callable[[str], Array], seed: int
    ) -> "Population":
        matrix, draws = correlations(specs, drivers), {name: normal(f"feature {name}") for name in specs}
        if len(matrix):
            mixed = np.linalg.cholesky(matrix) @ np.array([draws[name] for name in matrix])
            draws |= dict(zip(matrix, mixed, strict=True))
        gaps = {
            name: stream(seed, "gaps", name).random(len(draws[name])) < spec.missing
            for name, spec in specs.items()
            if spec.missing
        }
        complete = {name: spec.values(draws[name]) for name, spec in specs.items()}
        return cls(specs, matrix, draws, complete, gaps, seed)

    @property
    def observed(self) -> dict[str, pd.Series]:
        return self.complete | {name: self.complete[name].mask(gaps) for name, gaps in self.gaps.items()}

    def unrelated_to(self, drivers: Sequence[str]) -> tuple[str, ...]:
        related = set(drivers)
        for _ in self.matrix:
            related |= {name for name in self.matrix if self.matrix[name].reindex(list(related)).abs().sum()}
        return tuple(name for name in self.specs if name not in related)

    def best(self, drawn: Drawn, drivers: Columns) -> Array:
        """The true expectation, averaged over the values that a gap may hide (by Gibbs sampling)."""
        best = drawn.predict(drivers, len(drawn.labels))
        if not (hidden := [name for name in drivers if name in self.gaps]):
            return best
        rows = np.flatnonzero(np.any([self.gaps[name] for name in hidden], axis=0))
        names = [*self.matrix, *(name for name in hidden if name not in self.matrix)]
        precision = np.eye(len(names))
        precision[: len(self.matrix), : len(self.matrix)] = np.linalg.inv(self.matrix.to_numpy(float))
        draws = np.array([self.draws[name][rows] for name in names])
        gaps = {
            at: np.flatnonzero(self.gaps[name][rows]) for at, name in enumerate(names) if name in self.gaps
        }
        known = {name: column.take(rows) for name, column in drivers.items()}
        random, total = stream(self.seed, "redraws"), np.zeros_like(best[rows])
        for _ in range(_REDRAWS):
            for at, blank in gaps.items():
                step = random.standard_normal(len(blank)) / np.sqrt(precision[at, at])
                draws[at, blank] += step - precision[at] @ draws[:, blank] / precision[at, at]
            guessed = {name: self.specs[name].values(draws[names.index(name)]) for name in hidden}
            total += drawn.predict(known | guessed, len(rows))
        best[rows] = total / _REDRAWS
        return best
