from typing import Literal

import numpy as np

from validation_assets.capabilities.rules.searchers.base import Searcher, State
from validation_assets.records.dataset import Array


class RandomSampling(Searcher):
    """Draws every point uniformly and independently."""

    searcher: Literal["RS"] = "RS"

    def next(
        self, state: State, units: Array, scores: Array, progress: float, random: np.random.Generator
    ) -> Array:
        return random.random(units.shape)
