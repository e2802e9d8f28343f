"""The constant baseline."""

from typing import Literal

from validation_assets.backends.base import Backend, Training
from validation_assets.backends.common.fitted import Constant
from validation_assets.records.predictor import Predictor


class Dummy(Backend):
    """Ignores the features: answers with the training mean, or the training share of each class."""

    backend: Literal["dummy"] = "dummy"

    takes_weights = True

    def fit(self, training: Training) -> Predictor:
        return Constant.of(training)
