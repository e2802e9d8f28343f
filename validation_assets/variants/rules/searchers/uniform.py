from typing import Literal

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.variants.rules.searchers.base import Searcher, State


class RandomSampling(Searcher):
    """Draws every point uniformly and independently."""

    searcher: Literal["RS"] = "RS"

    def next(
        self, state: State, units: Array, scores: Array, progress: float, random: np.random.Generator
    ) -> Array:
        return random.random(units.shape)
