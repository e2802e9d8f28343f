"""CatBoost's gradient boosting."""

import importlib.util
import inspect
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd

from validation_assets.backends.base import Training
from validation_assets.backends.common import params, trees
from validation_assets.backends.common.encoding import OrdinalEncoder
from validation_assets.backends.common.fitted import Learned, fit_encoded, scorer
from validation_assets.records.dataset import Array, Schema
from validation_assets.records.errors import import_extra
from validation_assets.records.predictor import Predictor

_MAIN_NAMES = {
    **dict.fromkeys(("n_estimators", "num_boost_round", "num_trees"), "iterations"),
    **{
        "eta": "learning_rate",
        "max_depth": "depth",
        "reg_lambda": "l2_leaf_reg",
        "random_state": "random_seed",
    },
}


class CatBoost(params.Tunable):
    """CatBoost's gradient-boosted trees. `monotone_constraints` go by column name."""

    backend: Literal["catboost"] = "catboost"

    libraries = ("catboost",)
    takes_weights = True
    reserved: ClassVar[Mapping[str, str]] = {
        "random_seed": params.SEED,
        "thread_count": params.THREADS,
        "task_type": "this backend runs on the CPU",
        "cat_features": params.COLUMN_TYPES,
        "text_features": params.COLUMN_TYPES,
        "early_stopping_rounds": "there is no validation set to stop on",
        "ignored_features": params.BY_POSITION,
        "feature_weights": params.BY_POSITION,
    }

    @classmethod
    def is_installed(cls) -> bool:
        return importlib.util.find_spec("catboost") is not None

    def identity(self) -> object:
        if not self.is_installed():
            import_extra("catboost", "catboost")
        return super().identity()

    def accepted(self) -> Collection[str]:
        return list(inspect.signature(import_extra("catboost", "catboost").CatBoostClassifier).parameters)

    def main_name(self, parameter: str) -> str:
        return _MAIN_NAMES.get(parameter, parameter)

    def fit(self, training: Training) -> Predictor:
        catboost = import_extra("catboost", "catboost")
        encoder = OrdinalEncoder(training.schema, training.features)

        def learn(matrix: Array, y: Array) -> Learned:
            settings: dict[str, Any] = {
                "iterations": trees.TREES,
                "learning_rate": 0.1,
                "depth": 4,
                "random_seed": training.seed,
            } | {self.main_name(name): value for name, value in self.params.items()}
            passed = {"allow_writing_files": False, "verbose": 0, "thread_count": training.threads} | settings
            if (monotone := settings.get("monotone_constraints")) is not None:
                passed["monotone_constraints"] = params.monotone_signs(monotone, encoder, training)
            kind = catboost.CatBoostClassifier if training.schema.classes else catboost.CatBoostRegressor
            model = kind(**passed, cat_features=encoder.categorical)
            model.fit(_with_codes(matrix, encoder.categorical), y, sample_weight=training.weights)
            return Learned(_CatBoostScorer(model, training.schema, encoder.categorical), settings)

        return fit_encoded(training, encoder, learn)


@dataclass(frozen=True)
class _CatBoostScorer:
    model: Any
    schema: Schema
    categorical: list[int]

    def __call__(self, matrix: Array) -> Array:
        return scorer(self.model, self.schema)(_with_codes(matrix, self.categorical))


def _with_codes(matrix: Array, categorical: list[int]) -> pd.DataFrame:
    """CatBoost takes a category only as text or a whole number."""
    return (
        pd.DataFrame(matrix)
        .fillna(dict.fromkeys(categorical, -1))
        .astype(dict.fromkeys(categorical, np.int64))
    )
