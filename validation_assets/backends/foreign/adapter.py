"""What Assay needs to know of each kind of model."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from validation_assets.backends.common.columns import Levels
from validation_assets.records.cell import Device
from validation_assets.records.dataset import Array


class Adapter(ABC):
    """Built from a model, a schema and the user's own list of columns, if any."""

    columns: list[str]
    """The user's names, in the model's order."""
    classes: Sequence[object] | None = None
    """The model's own labels in the order of its answers, where it knows them."""
    classifies: bool | None = None
    levels: Mapping[str, Levels] = {}
    device: Device = "cpu"

    @abstractmethod
    def score(self, features: pd.DataFrame) -> Any:
        """The model's own answers."""

    def split_points(self) -> dict[str, Array] | None:
        """By column, for those that the model reads as numbers."""
        return None
