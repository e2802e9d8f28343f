"""The contract of a searcher. It works in the unit cube, on the populations of many starting rows at once."""

from abc import abstractmethod

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.model import Model
from validation_assets.records.registry import Registry

State = dict[str, Array]
"""What a searcher remembers. Each array's first axis is the starting row, so that finished rows can leave."""


class Searcher(Model):
    searcher: str

    def first(self, state: State, shape: tuple[int, int, int], random: np.random.Generator) -> Array:
        """The first population, of the shape (rows, members, variables)."""
        return random.random(shape)

    @abstractmethod
    def next(
        self, state: State, units: Array, scores: Array, progress: float, random: np.random.Generator
    ) -> Array:
        """The population after `units`. A higher score is nearer a violation, and -inf is infeasible."""


def members(units: Array, chosen: Array) -> Array:
    """For each row, the members at its own positions in `chosen`."""
    return np.asarray(units[np.arange(len(units))[:, None], chosen])


SEARCHERS = Registry(
    Searcher,  # type: ignore[type-abstract]
    "searcher",
    group="validation_assets.variants.rules.searchers",
    packages=["capabilities.rules.searchers"],
)
