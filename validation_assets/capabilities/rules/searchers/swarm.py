from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from validation_assets.capabilities.rules.searchers.base import Searcher, State, members
from validation_assets.records.dataset import Array

_TOP_SPEED = 0.5


class ParticleSwarm(Searcher):
    """Particles drawn towards their own best point and the swarm's, with an inertia that fades."""

    searcher: Literal["PSO"] = "PSO"
    c_1: float = Field(2.0, ge=0, le=100)
    """The pull of a particle's own best point."""
    c_2: float = Field(2.0, ge=0, le=100)
    """The pull of the swarm's best point."""
    w_max: float = Field(0.9, ge=0, le=100)
    """Inertia at the start."""
    w_min: float = Field(0.4, ge=0, le=100)
    """Inertia at the end."""

    @model_validator(mode="after")
    def _inertia_fades(self) -> Self:
        if self.w_min > self.w_max:
            raise ValueError(f"w_min ({self.w_min:g}) must not be above w_max ({self.w_max:g}).")
        return self

    def next(
        self, state: State, units: Array, scores: Array, progress: float, random: np.random.Generator
    ) -> Array:
        if not state:
            state.update(best=units, score=scores, speed=random.uniform(-_TOP_SPEED, _TOP_SPEED, units.shape))
        # Ties move on, so that a swarm on a plateau keeps roaming.
        better = scores >= state["score"]
        state["best"] = np.where(better[..., None], units, state["best"])
        state["score"] = np.where(better, scores, state["score"])
        leader = members(state["best"], state["score"].argmax(axis=1)[:, None])
        speed = (self.w_max - (self.w_max - self.w_min) * progress) * state["speed"]
        speed += self.c_1 * random.random(units.shape) * (state["best"] - units)
        speed += self.c_2 * random.random(units.shape) * (leader - units)
        state["speed"] = np.clip(speed, -_TOP_SPEED, _TOP_SPEED)
        return np.asarray(np.clip(units + state["speed"], 0, 1))
