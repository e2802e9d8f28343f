"""scikit-learn's histogram gradient boosting."""

from collections.abc import Collection, Mapping
from functools import partial
from typing import ClassVar, Literal

from validation_assets.backends.base import Training
from validation_assets.backends.common import trees
from validation_assets.backends.common.encoding import OrdinalEncoder
from validation_assets.backends.common.fitted import Learned, fit_encoded, scorer
from validation_assets.backends.common.params import COLUMN_TYPES, SEED, Tunable, monotone_signs
from validation_assets.records.dataset import Array
from validation_assets.records.predictor import Predictor


class HistGB(Tunable):
    """scikit-learn's histogram gradient boosting. `monotonic_cst` takes signs by column name."""

    backend: Literal["histgb"] = "histgb"

    libraries = ("scikit-learn",)
    takes_weights = True
    reserved: ClassVar[Mapping[str, str]] = {"random_state": SEED, "categorical_features": COLUMN_TYPES}

    def accepted(self) -> Collection[str]:
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

        return {*HistGradientBoostingClassifier().get_params(), *HistGradientBoostingRegressor().get_params()}

    def fit(self, training: Training) -> Predictor:
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

        encoder = OrdinalEncoder(training.schema, training.features, self.params.get("max_bins", 255))

        def learn(matrix: Array, y: Array) -> Learned:
            kind = (
                HistGradientBoostingClassifier if training.schema.classes else HistGradientBoostingRegressor
            )
            model = kind(
                max_iter=trees.TREES,
                learning_rate=trees.LEARNING_RATE,
                max_leaf_nodes=trees.LEAVES,
                min_samples_leaf=trees.rows_per_leaf(len(y)),
                l2_regularization=trees.L2,
                early_stopping=False,
                random_state=training.seed,
            ).set_params(**self.params)
            settings = model.get_params()
            model.set_params(categorical_features=encoder.categorical or None)
            if model.monotonic_cst is not None:
                model.set_params(monotonic_cst=monotone_signs(model.monotonic_cst, encoder, training))
            model.fit(matrix, y, sample_weight=training.weights)
            thresholds = partial(trees.histogram_thresholds, model)
            return Learned(scorer(model, training.schema), settings, thresholds=thresholds)

        return fit_encoded(training, encoder, learn)
