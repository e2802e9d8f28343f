"""What the models that read documents share: nothing to fit, and one reply a request."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from validation_assets.backends.base import Backend, Training
from validation_assets.capabilities.documents.reply import Reply, Request, outputs_table
from validation_assets.records.errors import UnsupportedError
from validation_assets.records.predictor import Predictor


class Reader(Backend):
    devices = ("cpu", "cuda")  # it computes nothing itself, so no device policy should exclude it
    learns = False

    @abstractmethod
    def answer(self, requests: Sequence[Request], journal: Path) -> list[Reply]:
        """One reply a request, in order. A failed call is a reply with its status, never an exception."""

    def described(self) -> dict[str, Any]:
        """Its settings, for the dossier."""
        return self.model_dump(mode="json", exclude={"name"})

    def fit(self, training: Training) -> Predictor:
        if training.schema.task != "generation":
            raise UnsupportedError(f"{self.backend} reads documents, and this case is a table.")
        return _Answering(self, training.journal)


@dataclass(frozen=True)
class _Answering(Predictor):
    reader: Reader
    journal: Path

    def predict(self, features: pd.DataFrame) -> pd.DataFrame:
        requests = [Request.model_validate(row) for row in features.to_dict("records")]
        return outputs_table(requests, self.reader.answer(requests, self.journal))

    @property
    def settings(self) -> dict[str, Any]:
        return self.reader.described()
