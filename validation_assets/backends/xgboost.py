"""XGBoost's gradient boosting, on the CPU or a GPU."""

import json
from collections.abc import Collection, Mapping
from functools import partial
from typing import Any, ClassVar, Literal

from validation_assets.backends.base import Training
from validation_assets.backends.common import params, trees
from validation_assets.backends.common.devices import Accelerated, confirmed
from validation_assets.backends.common.encoding import OrdinalEncoder
from validation_assets.backends.common.fitted import Learned, fit_encoded, scorer
from validation_assets.records.dataset import Array
from validation_assets.records.predictor import Predictor


class XGBoost(Accelerated, params.Tunable):
    """XGBoost's gradient-boosted trees.

    Parameters have the names of its scikit-learn interface. `monotone_constraints` go by column name.
    """

    backend: Literal["xgboost"] = "xgboost"

    module = "xgboost"
    libraries = ("xgboost", "xgboost-cpu")
    takes_weights = True
    reserved: ClassVar[Mapping[str, str]] = {
        "random_state": params.SEED,
        "n_jobs": params.THREADS,
        "device": params.DEVICE,
        "enable_categorical": params.COLUMN_TYPES,
        "feature_types": params.COLUMN_TYPES,
        "early_stopping_rounds": "there is no validation set to stop on",
        "interaction_constraints": params.BY_POSITION,
        "feature_weights": params.BY_POSITION,
    }

    def accepted(self) -> Collection[str]:
        return list(self.library().XGBClassifier().get_params())

    def fit(self, training: Training) -> Predictor:
        xgboost = self.library()
        if training.device == "cuda" and not xgboost.build_info()["USE_CUDA"]:
            raise RuntimeError("CUDA was requested, and this build of XGBoost has no GPU support.")
        encoder = OrdinalEncoder(training.schema, training.features, most_levels=255)

        def learn(matrix: Array, y: Array) -> Learned:
            settings: dict[str, Any] = {
                "n_estimators": trees.TREES,
                "learning_rate": trees.LEARNING_RATE,
                "grow_policy": "lossguide",
                "max_leaves": trees.LEAVES,
                "reg_lambda": trees.L2,
                "random_state": training.seed,
                "device": training.device,
            } | self.params
            types = ["c" if name in encoder.codes else "q" for name in encoder.sources]
            passed = settings | {
                "n_jobs": training.threads,
                "feature_types": types,
                "enable_categorical": True,
            }
            if (monotone := settings.get("monotone_constraints")) is not None:
                passed["monotone_constraints"] = tuple(params.monotone_signs(monotone, encoder, training))
            model = (xgboost.XGBClassifier if training.schema.classes else xgboost.XGBRegressor)(**passed)
            model.fit(matrix, y, sample_weight=training.weights)
            # Without a visible GPU it only warns and uses the CPU, which its configuration gives away.
            booster = model.get_booster()
            used = json.loads(booster.save_config())["learner"]["generic_param"]["device"]
            thresholds = None if "missing" in self.params else partial(trees.xgboost_thresholds, booster)
            return Learned(scorer(model, training.schema), settings, confirmed(used, training), thresholds)

        return fit_encoded(training, encoder, learn)
