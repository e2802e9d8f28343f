"""Logistic or ridge regression."""

from collections.abc import Collection
from typing import Literal

from validation_assets.backends.base import Training
from validation_assets.backends.common.encoding import DenseEncoder
from validation_assets.backends.common.fitted import Learned, fit_encoded, scorer
from validation_assets.backends.common.params import Tunable
from validation_assets.records.dataset import Array
from validation_assets.records.predictor import Predictor


class Linear(Tunable):
    """Logistic or ridge regression from scikit-learn, on standardised numbers and one-hot categories."""

    backend: Literal["linear"] = "linear"

    libraries = ("scikit-learn",)
    takes_weights = True

    def accepted(self) -> Collection[str]:
        from sklearn.linear_model import LogisticRegression, Ridge

        return {*LogisticRegression().get_params(), *Ridge().get_params()}

    def fit(self, training: Training) -> Predictor:
        from sklearn.linear_model import LogisticRegression, Ridge

        def learn(matrix: Array, y: Array) -> Learned:
            model = LogisticRegression(max_iter=1000) if training.schema.classes else Ridge()
            model.set_params(random_state=training.seed, **self.params).fit(
                matrix, y, sample_weight=training.weights
            )
            return Learned(scorer(model, training.schema), model.get_params())

        return fit_encoded(training, DenseEncoder(training.schema, training.features), learn)
