"""TabPFN, a pretrained transformer that reads the training rows as context."""

import os
from collections.abc import Collection
from types import ModuleType
from typing import Any, Literal

from validation_assets.backends.base import Training
from validation_assets.backends.common.devices import confirmed
from validation_assets.backends.common.encoding import OrdinalEncoder
from validation_assets.backends.common.fitted import Learned, fit_encoded, scorer
from validation_assets.backends.common.pretrained import Pretrained, without_infinities
from validation_assets.records.dataset import Array
from validation_assets.records.predictor import Predictor


class TabPFN(Pretrained):
    """TabPFN, pretrained for small tables, which downloads its weights.

    Its checkpoint sets the limits on rows, features and classes, and has its own licence.
    """

    backend: Literal["tabpfn"] = "tabpfn"

    module = "tabpfn"
    libraries = ("tabpfn", "torch")

    def library(self) -> ModuleType:
        os.environ.setdefault("TABPFN_DISABLE_TELEMETRY", "1")
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        # A worker cannot wait for someone to accept a licence in a browser.
        os.environ.setdefault("TABPFN_NO_BROWSER", "1")
        return super().library()

    def accepted(self) -> Collection[str]:
        tabpfn = self.library()
        return {*tabpfn.TabPFNClassifier().get_params(), *tabpfn.TabPFNRegressor().get_params()}

    def fit(self, training: Training) -> Predictor:
        tabpfn = self.library()
        self.torch(training)
        encoder = OrdinalEncoder(training.schema, training.features)

        def learn(matrix: Array, y: Array) -> Learned:
            kind = tabpfn.TabPFNClassifier if training.schema.classes else tabpfn.TabPFNRegressor
            model = kind(**self.arguments(training), categorical_features_indices=encoder.categorical)
            self._keep_to_limits(model, training, matrix, y)
            model.fit(without_infinities(matrix), y)
            score = scorer(model, training.schema)
            return Learned(
                lambda rows: score(without_infinities(rows)),
                model.get_params(deep=False),
                confirmed(model.devices_[0], training),
            )

        return fit_encoded(training, encoder, learn)

    def _keep_to_limits(self, model: Any, training: Training, matrix: Array, y: Array) -> None:
        limits = model.get_inference_config()
        if training.schema.classes:
            self.decline_above(limits.MAX_NUMBER_OF_CLASSES, int(y.max()) + 1, "classes")
        if model.ignore_pretraining_limits:
            return
        self.decline_above(limits.MAX_NUMBER_OF_SAMPLES, len(matrix), "training rows")
        self.decline_above(limits.MAX_NUMBER_OF_FEATURES, matrix.shape[1], "features")
        if training.device == "cpu":
            self.decline_above(limits.MAX_CPU_SAMPLES, len(matrix), "training rows on the CPU")
