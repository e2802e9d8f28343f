"""TabICL, a pretrained transformer that reads the training rows as context."""

import os
import pickle
import tempfile
from collections.abc import Collection
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

from pydantic import PositiveInt

from validation_assets.backends.base import Training
from validation_assets.backends.common.devices import confirmed
from validation_assets.backends.common.encoding import OrdinalEncoder
from validation_assets.backends.common.fitted import Learned, fit_encoded, scorer
from validation_assets.backends.common.pretrained import Pretrained, without_infinities
from validation_assets.records.dataset import Array, Schema
from validation_assets.records.predictor import Predictor


class TabICL(Pretrained):
    """TabICL, pretrained for larger tables, which downloads its weights.

    The default limits are the sizes for which its makers report results.
    """

    backend: Literal["tabicl"] = "tabicl"
    max_rows: PositiveInt = 100_000
    """More training rows than this are `unsupported`."""
    max_features: PositiveInt = 2_000
    """More features than this are `unsupported`."""

    module = "tabicl"
    libraries = ("tabicl", "torch")

    def library(self) -> ModuleType:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        return super().library()

    def accepted(self) -> Collection[str]:
        tabicl = self.library()
        return {*tabicl.TabICLClassifier().get_params(), *tabicl.TabICLRegressor().get_params()}

    def fit(self, training: Training) -> Predictor:
        self.decline_above(self.max_rows, len(training.y), "training rows")
        self.decline_above(self.max_features, len(training.schema.features), "features")
        tabicl = self.library()
        self.torch(training)

        def learn(matrix: Array, y: Array) -> Learned:
            kind = tabicl.TabICLClassifier if training.schema.classes else tabicl.TabICLRegressor
            model = kind(**self.arguments(training)).fit(without_infinities(matrix), y)
            score = _WithWeights(model, training.schema)
            return Learned(score, model.get_params(deep=False), confirmed(model.device_, training))

        return fit_encoded(training, OrdinalEncoder(training.schema, training.features), learn)


class _WithWeights:
    """A plain pickle leaves the weights out, and fetches them again wherever it is loaded."""

    def __init__(self, model: Any, schema: Schema) -> None:
        self.model, self.schema = model, schema

    def __call__(self, matrix: Array) -> Array:
        return scorer(self.model, self.schema)(without_infinities(matrix))

    def __getstate__(self) -> tuple[bytes, Schema]:
        with tempfile.TemporaryDirectory() as folder:
            self.model.save(file := Path(folder, "model.pkl"), save_model_weights=True)
            return file.read_bytes(), self.schema

    def __setstate__(self, state: tuple[bytes, Schema]) -> None:
        self.model, self.schema = pickle.loads(state[0]), state[1]
