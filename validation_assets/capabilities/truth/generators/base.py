"""The contract of a generator: source tables, and the truth about them."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import pandas as pd

from validation_assets.capabilities.truth.planted import Condition
from validation_assets.capabilities.truth.prepare_task import PrepareTask
from validation_assets.records.dataset import Array
from validation_assets.records.model import Model
from validation_assets.records.registry import Registry


@dataclass(frozen=True)
class Planted:
    """A prepare function sees only `tables`. The rest has a row for each row of the entity table."""

    tables: dict[str, pd.DataFrame]
    labels: pd.Series
    features: pd.DataFrame
    """What a correct training table would hold, by which renamed and transformed columns are recognised."""
    best: Array | None = None
    """The best prediction from those features: the value, or one probability for each of `shares`."""
    shares: Mapping[str, float] = field(default_factory=dict)
    """Each class's planted share. Of two, the second is the positive class."""
    drivers: tuple[str, ...] = ()
    noise: tuple[str, ...] = ()
    near_misses: Mapping[str, Mapping[str, Array]] = field(default_factory=dict)
    """For an aggregate among `features`: its values under each wrong window, by a description of that."""
    totals: pd.DataFrame | None = None
    """Known totals of the target: `segment`, `cutoff`, `known`, and `source` as the events add up."""
    segment: str | None = None
    """The feature that `totals` goes by."""
    notes: tuple[str, ...] = ()


class Generator(Model):
    shape: str

    @abstractmethod
    def task(self) -> PrepareTask:
        """What the prepare function is asked to do."""

    @abstractmethod
    def plant(self, seed: int) -> Planted:
        """Draw through `stream(seed, name)`, so that one column never moves another."""

    @property
    def group(self) -> str | None:
        """The entity's key, where an entity has several rows."""
        return None

    @property
    def time(self) -> str | None:
        """The cutoff, where models are to be tested forward in time."""
        return None

    def varied(self, condition: Condition, value: float) -> Self:
        """The same generator at one point of a sweep. Raises `ValueError` if it has no such condition."""
        if condition not in type(self).model_fields:
            raise ValueError(f'the shape "{self.shape}" has no "{condition}" to sweep.')
        return self.changed({condition: value})

    def changed(self, settings: dict[str, Any]) -> Self:
        return self.model_validate(self.model_dump(exclude_defaults=True) | settings)


GENERATORS = Registry(
    Generator,  # type: ignore[type-abstract]
    "shape",
    group="validation_assets.data.generators",
    packages=["capabilities.truth.generators"],
)
