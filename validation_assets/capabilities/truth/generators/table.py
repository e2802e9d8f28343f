"""One row an entity. The other shapes build on it."""

from collections.abc import Mapping
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from validation_assets.capabilities.truth.generators.base import Generator, Planted
from validation_assets.capabilities.truth.generators.feature import Feature
from validation_assets.capabilities.truth.generators.outcome import PlantedOutcome
from validation_assets.capabilities.truth.generators.population import Population, correlations
from validation_assets.capabilities.truth.planted import Condition
from validation_assets.capabilities.truth.prepare_task import PrepareTask
from validation_assets.records import limits
from validation_assets.records.dataset import Array
from validation_assets.records.hashing import stream
from validation_assets.records.model import Model

FIRST_DAY = np.datetime64("2025-01-01", "us")
_MOST_VALUES = 500_000_000


def serial_keys(entity: str, count: int) -> Array:
    """Text, so that a pipeline that rescales every number leaves them alone."""
    width = len(str(count))
    return np.array([f"{entity}-{str(number).zfill(width)}" for number in range(1, count + 1)], dtype=object)


class Leak(Model):
    """A column that was written after the outcome, and is not declared as such."""

    name: str
    noise: float = Field(0.2, ge=0, le=100)
    """In standard deviations of the target. At 0 the column is a copy of it."""


class EntityTable(Generator):
    """One table with a key, the features and the target."""

    shape: str = "table"
    entity: str = Field("entity", min_length=1)
    """What a row is. The table has this name, and its key is `<entity>_id`."""
    rows: int = Field(2000, ge=20, le=limits.ROWS)
    """How many entities."""
    features: dict[str, Feature] = Field(default_factory=dict)
    irrelevant: int = Field(0, ge=0, le=limits.COLUMNS)
    """Further columns of pure noise: `noise_1`, `noise_2` and so on."""
    missing: float = Field(0, ge=0, lt=1)
    """The share of gaps in each feature that does not set its own."""
    outcome: PlantedOutcome = PlantedOutcome()
    leak: Leak | None = None

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        joined = self.joined_features()
        if not (self.specs or joined):
            raise ValueError('needs "features" or "irrelevant".')
        task, leak = self.task(), [self.leak.name] if self.leak else []
        names = pd.Index([*self.features, *self._noise_names, *joined, *task.row_key, task.target, *leak])
        if names.has_duplicates:
            raise ValueError(f'two columns would be named "{names[names.duplicated()][0]}".')
        limits.refuse_above(limits.ROWS, self.row_count, "generated rows")
        limits.refuse_above(_MOST_VALUES, self.row_count * len(names), "generated values")
        correlations(self.specs, ())
        for effect in self.outcome.effects:
            effect.validate_against({**self.specs, **joined})
        return self

    @property
    def key(self) -> str:
        return f"{self.entity}_id"

    @property
    def row_count(self) -> int:
        return self.rows

    @property
    def _noise_names(self) -> list[str]:
        return [f"noise_{number + 1}" for number in range(self.irrelevant)]

    @property
    def specs(self) -> dict[str, Feature]:
        every = self.features | dict.fromkeys(self._noise_names, Feature())
        return {
            name: spec.model_copy(update={"missing": spec.missing or self.missing})
            for name, spec in every.items()
        }

    def joined_features(self) -> Mapping[str, Feature]:
        """Features that come from other tables, which effects may also name."""
        return {}

    def task(self) -> PrepareTask:
        return PrepareTask(
            entities=self.entity, key=self.key, target=self.outcome.name, kind=self.outcome.task
        )

    def varied(self, condition: Condition, value: float) -> Self:
        if condition == "noise":
            return self.changed(
                {"outcome": self.outcome.model_dump(exclude_defaults=True) | {"noise": value}}
            )
        return super().varied(condition, value)

    def plant(self, seed: int) -> Planted:
        return self.planted(seed, {self.key: serial_keys(self.entity, self.rows)}, {})

    def normal(self, seed: int, name: str) -> Array:
        return stream(seed, name).standard_normal(self.row_count)

    def planted(self, seed: int, keys: Mapping[str, Array], joined: Mapping[str, pd.Series]) -> Planted:
        """The entity table with its target, given its key columns and the features from other tables."""
        outcome, normal = self.outcome, partial(self.normal, seed)
        population = Population.draw(self.specs, outcome.drivers, normal, seed)
        drivers = {name: {**population.complete, **joined}[name] for name in outcome.drivers}
        drawn, own = outcome.draw(drivers, normal), population.observed
        if self.leak:
            label = drawn.labels
            truth = (
                label if label.dtype.kind in "if" else label.map({k: i for i, k in enumerate(outcome.shares)})
            )
            own[self.leak.name] = (truth + self.leak.noise * truth.std() * normal("leak")).round(4)
        units = [f"{name} in {spec.unit}" for name, spec in self.features.items() if spec.unit]
        units += [f"{outcome.name} in {outcome.unit}"] if outcome.unit else []
        return Planted(
            tables={self.entity: pd.DataFrame({**keys, **own, outcome.name: drawn.labels})},
            labels=drawn.labels,
            features=pd.DataFrame({**own, **joined}, copy=False),
            best=population.best(drawn, drivers),
            shares=outcome.shares,
            drivers=outcome.drivers,
            noise=population.unrelated_to(outcome.drivers),
            notes=(str(outcome), *([f"Units: {', '.join(units)}."] if units else [])),
        )
