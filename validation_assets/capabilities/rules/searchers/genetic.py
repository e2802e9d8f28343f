from typing import Literal

import numpy as np
from pydantic import Field

from validation_assets.capabilities.rules.searchers.base import Searcher, State, members
from validation_assets.records.dataset import Array


class Genetic(Searcher):
    """Breeds the members that are nearest a violation, and redraws some of the children's values."""

    searcher: Literal["GA"] = "GA"
    mutation_prob: float = Field(0.3, ge=0, le=1)
    """The chance that a child's value is redrawn."""
    elite_ratio: float = Field(0.05, ge=0, lt=1)
    """The share of the population that stays unchanged."""
    crossover_prob: float = Field(0.7, ge=0, le=1)
    """The chance that a child has two parents."""
    parents_ratio: float = Field(0.3, gt=0, le=1)
    """The share of the population that breeds."""
    crossover_op: Literal["uniform", "one_point", "two_point"] = "uniform"

    def next(
        self, state: State, units: Array, scores: Array, progress: float, random: np.random.Generator
    ) -> Array:
        size = units.shape[1]
        ranked = members(units, np.argsort(-scores, axis=1, kind="stable"))
        parents = max(1, round(self.parents_ratio * size))
        mother, father = (members(ranked, random.integers(parents, size=scores.shape)) for _ in range(2))
        crosses = random.random((*scores.shape, 1)) < self.crossover_prob
        children = np.where(crosses & self._from_father(units.shape, random), father, mother)
        children = np.where(
            random.random(units.shape) < self.mutation_prob, random.random(units.shape), children
        )
        elite = int(self.elite_ratio * size)
        children[:, :elite] = ranked[:, :elite]
        return children

    def _from_father(self, shape: tuple[int, ...], random: np.random.Generator) -> Array:
        if self.crossover_op == "uniform":
            return random.random(shape) < 0.5
        cuts = random.integers(1, max(2, shape[2]), (1 + (self.crossover_op == "two_point"), *shape[:2], 1))
        return np.asarray(np.logical_xor.reduce(np.arange(shape[2]) >= cuts))
