"""A fitted model, as everything outside `backends` sees it."""

from abc import ABC, abstractmethod
from typing import Any

import pandas as pd

from validation_assets.records.cell import Device
from validation_assets.records.dataset import Array
from validation_assets.records.given import OwnColumns


class Predictor(ABC):
    """Must survive pickling, and take its columns by name."""

    @abstractmethod
    def predict(self, features: pd.DataFrame) -> Array | pd.DataFrame:
        """One answer a row.

        Binary: the positive class's probability, shape (n,). Multiclass: shape (n, classes). Regression:
        the value. Generation: a table of replies, which is saved as `outputs` for a judge to score.
        """

    @property
    def settings(self) -> dict[str, Any]:
        """The settings in effect, defaults included."""
        return {}

    @property
    def device(self) -> Device:
        return "cpu"

    @property
    def own_columns(self) -> OwnColumns:
        """For `Dataset.features`. `predict` must also take a typed column in place of one as given."""
        return {}

    @property
    def threshold(self) -> float | None:
        """A binary model's own cut: it decides for the positive class at or above this probability."""
        return None

    @property
    def labels_only(self) -> bool:
        """It names a class and gives no probabilities, so `predict` is 1 for that class and 0 for others."""
        return False

    def split_points(self) -> dict[str, Array] | None:
        """Each numeric feature's sorted thresholds, in the user's units; `x <= t` goes left.

        None unless the model is certainly constant between them. An empty array is a feature that the
        model ignores; a feature that is not a key, such as a category or a date, carries no such promise.
        """
        return None
