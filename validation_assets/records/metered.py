"""A model whose every answer is a call to a service."""

from abc import abstractmethod
from dataclasses import dataclass

import pandas as pd

from validation_assets.records.dataset import Array
from validation_assets.records.predictor import Predictor


@dataclass(frozen=True)
class Asked:
    values: Array
    """As `predict` gives them. A row that got no answer holds a constant, so that it stays in the score."""
    labels_only: bool
    calls: pd.DataFrame
    """One a row, saved as `calls`: its `status`, which is `ok` if it was answered, and its `seconds`."""
    prompt: pd.DataFrame
    """The messages that precede every row, saved as `prompts`."""


class MeteredPredictor(Predictor):
    """Its cost is that of the calls that scored it, so it is never asked again to be timed."""

    @abstractmethod
    def ask(self, features: pd.DataFrame) -> Asked: ...

    def predict(self, features: pd.DataFrame) -> Array:
        asked = self.ask(features)
        if len(lost := asked.calls[asked.calls["status"] != "ok"]):
            raise ValueError(
                f"{len(lost):,} of {len(features):,} rows got no answer. {lost['reason'].iloc[0]}"
            )
        return asked.values
