"""Several dated rows an entity, which resemble one another."""

import numpy as np
from pydantic import Field

from validation_assets.capabilities.truth.generators.base import Planted
from validation_assets.capabilities.truth.generators.table import FIRST_DAY, EntityTable, serial_keys
from validation_assets.capabilities.truth.prepare_task import PrepareTask
from validation_assets.records.dataset import Array
from validation_assets.records.hashing import stream


class Panel(EntityTable):
    """One table with a row for each entity at each `snapshot`. The entity is the case's group."""

    shape: str = "panel"
    snapshots: int = Field(4, ge=2, le=1000)
    """Rows an entity, 30 days apart."""
    persistence: float = Field(0.7, ge=0, le=1)
    """The share of a feature's variance that stays with the entity."""
    outcome_persistence: float = Field(0, ge=0, le=1)
    """The same for the outcome's noise. With both high, recognising the entity gives its label away."""
    forward: bool = False
    """Declares the snapshot as the case's time, so that models are tested on later rows."""

    @property
    def row_count(self) -> int:
        return self.rows * self.snapshots

    @property
    def group(self) -> str:
        return self.key

    @property
    def time(self) -> str | None:
        return "snapshot" if self.forward else None

    def task(self) -> PrepareTask:
        return super().task().model_copy(update={"cutoff": "snapshot"})

    def normal(self, seed: int, name: str) -> Array:
        share = self.outcome_persistence if name.startswith("outcome") else self.persistence
        lasting = stream(seed, "entity", name).standard_normal(self.rows).repeat(self.snapshots)
        return np.asarray(np.sqrt(share) * lasting + np.sqrt(1 - share) * super().normal(seed, name))

    def plant(self, seed: int) -> Planted:
        dates = FIRST_DAY + np.arange(self.snapshots) * np.timedelta64(30, "D")
        entities = serial_keys(self.entity, self.rows).repeat(self.snapshots)
        return self.planted(seed, {self.key: entities, "snapshot": np.tile(dates, self.rows)}, {})
