"""LightGBM's gradient boosting."""

from collections.abc import Collection, Mapping
from functools import cache, partial
from typing import Any, ClassVar, Literal

from validation_assets.backends.base import Training
from validation_assets.backends.common import params, trees
from validation_assets.backends.common.encoding import OrdinalEncoder
from validation_assets.backends.common.fitted import Learned, fit_encoded
from validation_assets.records.dataset import Array
from validation_assets.records.predictor import Predictor


class LightGBM(params.Tunable):
    """LightGBM's gradient-boosted trees, a strong default for tables.

    A parameter goes under any of its names. `monotone_constraints` takes signs by column name.
    """

    backend: Literal["lightgbm"] = "lightgbm"

    libraries = ("lightgbm",)
    takes_weights = True
    reserved: ClassVar[Mapping[str, str]] = {
        "seed": params.SEED,
        "num_threads": params.THREADS,
        "device_type": "this backend runs on the CPU",
        "categorical_feature": params.COLUMN_TYPES,
        "num_class": "it follows from the labels",
        "early_stopping_round": "there is no validation set to stop on",
        "interaction_constraints": params.BY_POSITION,
        "feature_contri": params.BY_POSITION,
        "max_bin_by_feature": params.BY_POSITION,
    }

    def accepted(self) -> Collection[str]:
        return _main_names()

    def main_name(self, parameter: str) -> str:
        return _main_names().get(parameter, parameter)

    def fit(self, training: Training) -> Predictor:
        import lightgbm

        encoder = OrdinalEncoder(training.schema, training.features)

        def learn(matrix: Array, y: Array) -> Learned:
            settings = _defaults(training, y) | {self.main_name(k): v for k, v in self.params.items()}
            passed = settings | {"num_threads": training.threads}
            if (monotone := settings.get("monotone_constraints")) is not None:
                passed["monotone_constraints"] = params.monotone_signs(monotone, encoder, training)
            rows = lightgbm.Dataset(
                matrix, y, weight=training.weights, categorical_feature=encoder.categorical
            )
            booster: Any = lightgbm.train(passed, rows)
            return Learned(booster.predict, settings, thresholds=partial(trees.booster_thresholds, booster))

        return fit_encoded(training, encoder, learn)


def _defaults(training: Training, y: Array) -> dict[str, Any]:
    objective: dict[str, Any] = {"objective": "regression"}
    if training.schema.classes:
        count = int(y.max()) + 1
        objective = {"objective": "multiclass", "num_class": count} if count > 2 else {"objective": "binary"}
    return objective | {
        "num_iterations": trees.TREES,
        "learning_rate": trees.LEARNING_RATE,
        "num_leaves": trees.LEAVES,
        "min_data_in_leaf": trees.rows_per_leaf(len(y)),
        "min_data_per_group": trees.rows_per_leaf(len(y)),
        "lambda_l2": trees.L2,
        "seed": training.seed,
        "deterministic": True,
        "force_col_wise": True,  # otherwise a timing test picks the layout, and sums can differ
        "verbosity": -1,
    }


@cache
def _main_names() -> dict[str, str]:
    from lightgbm.basic import _ConfigAliases

    aliases = _ConfigAliases._get_all_param_aliases()
    return {alias: main for main, names in aliases.items() for alias in (main, *names)}
