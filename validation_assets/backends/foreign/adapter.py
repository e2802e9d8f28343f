"""What Assay needs to know of each kind of model."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from validation_assets.backends.common.columns import Levels
from validation_assets.backends.common.deciding import PublishedCut
from validation_assets.records.cell import Device
from validation_assets.records.dataset import Array


class Adapter(ABC):
    """Built from a model and the columns on offer. It reads only what the model publishes."""

    columns: list[str]
    """The table's names, in the model's order."""
    order_assumed: bool = False
    """The model names no columns, so it gets them in the table's order."""
    takes_given: bool = True
    classes: Sequence[object] | None = None
    """The model's own labels in the order of its answers, where it knows them."""
    classifies: bool | None = None
    labels_only: bool | None = False
    """None where only its answers can tell."""
    cut: PublishedCut | None = None
    levels: Mapping[str, Levels] = {}
    device: Device = "cpu"

    @abstractmethod
    def score(self, features: pd.DataFrame) -> Any:
        """The model's own answers."""

    def decide(self, features: pd.DataFrame) -> Any:
        """The labels that a classifier itself gives, where it has such a method beside its probabilities."""
        return None

    def split_points(self) -> dict[str, Array] | None:
        """By column, for those that the model reads as numbers."""
        return None
