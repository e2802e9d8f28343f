"""A control that a sound comparison must reject."""

from typing import Literal

from validation_assets.backends.base import Backend, Training
from validation_assets.backends.common.encoding import OrdinalEncoder
from validation_assets.backends.common.fitted import Learned, fit_encoded, scorer
from validation_assets.records.dataset import Array
from validation_assets.records.predictor import Predictor


class Weak(Backend):
    """Deliberately poor: one split on one column, the best among a random few."""

    backend: Literal["weak"] = "weak"

    libraries = ("scikit-learn",)
    takes_weights = True

    def fit(self, training: Training) -> Predictor:
        from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

        def learn(matrix: Array, y: Array) -> Learned:
            kind = DecisionTreeClassifier if training.schema.classes else DecisionTreeRegressor
            stump = kind(max_depth=1, max_features="sqrt", min_samples_leaf=0.1, random_state=training.seed)
            stump.fit(matrix, y, sample_weight=training.weights)
            return Learned(scorer(stump, training.schema), stump.get_params())

        return fit_encoded(training, OrdinalEncoder(training.schema, training.features), learn)
