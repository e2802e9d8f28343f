"""AutoGluon's ensemble of named models."""

import io
import shutil
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Literal
from zipfile import ZipFile

import numpy as np
import pandas as pd
from pydantic import Field, field_validator

from validation_assets.backends.base import Training
from validation_assets.backends.common import params
from validation_assets.backends.common.encoding import OrdinalEncoder
from validation_assets.backends.common.fitted import Learned, fit_encoded
from validation_assets.records.dataset import Array
from validation_assets.records.errors import InputError, unknown_name
from validation_assets.records.hashing import library_version
from validation_assets.records.predictor import Predictor


class AutoGluon(params.Tunable):
    """AutoGluon's weighted ensemble of the models that you name. `params` go to `TabularPredictor.fit`."""

    backend: Literal["autogluon"] = "autogluon"
    models: dict[str, dict[str, Any]] = Field(default={"GBM": {}, "RF": {}, "XT": {}}, min_length=1)
    """AutoGluon's keys, as a list or each with its hyperparameters. If one fails, so does the cell."""

    libraries = ("autogluon.tabular", "scikit-learn", "lightgbm")
    reserved: ClassVar[Mapping[str, str]] = {
        "num_cpus": params.THREADS,
        "num_gpus": "this backend runs on the CPU",
        "hyperparameters": "write them under `models`",
        "raise_on_model_failure": "a model that fails must not go unnoticed",
    }

    @field_validator("models", mode="before")
    @classmethod
    def _from_names(cls, models: Any) -> Any:
        return {str(key): {} for key in models} if isinstance(models, list | tuple) else models

    def identity(self) -> object:
        if sys.version_info >= (3, 14) and library_version("autogluon.tabular") is None:
            raise InputError(
                f"{self.name}: AutoGluon needs Python 3.13 or older. Every other backend runs here."
            )
        from autogluon.tabular.registry import ag_model_registry

        for key in self.models:
            if key not in ag_model_registry.keys:
                raise InputError(
                    f"{self.name}.models: " + unknown_name(key, "a model", ag_model_registry.keys)
                )
        return super().identity()

    def fit(self, training: Training) -> Predictor:
        from autogluon.tabular import TabularPredictor

        encoder = OrdinalEncoder(training.schema, training.features)

        def learn(matrix: Array, y: Array) -> Learned:
            task = "regression" if not training.schema.classes else "multiclass" if y.max() > 1 else "binary"
            metric = "root_mean_squared_error" if task == "regression" else "log_loss"
            models = self._seeded_models(training.seed)
            folder = Path(tempfile.mkdtemp(dir=training.journal))
            # By default it drops the classes that have under ten rows.
            learner = {"random_state": training.seed, "label_count_threshold": 1}
            fitted = TabularPredictor(
                "y", task, metric, str(folder / "model"), 0, learner_kwargs=learner
            ).fit(
                _table(matrix, encoder.categorical).assign(y=y),
                hyperparameters=models,
                num_cpus=training.threads,
                num_gpus=0,
                raise_on_model_failure=True,
                **self.params,
            )
            settings = {"models": models, "fitted": fitted.model_names(), "best": fitted.model_best}
            fitted.save_space()
            archive = Path(shutil.make_archive(str(folder / "model"), "zip", fitted.path)).read_bytes()
            shutil.rmtree(folder)
            return Learned(_Archived(archive, encoder.categorical), settings | self.params)

        training.journal.mkdir(parents=True, exist_ok=True)
        return fit_encoded(training, encoder, learn)

    def _seeded_models(self, seed: int) -> dict[str, dict[str, Any]]:
        from autogluon.tabular.registry import ag_model_registry

        seeded = {}
        for key, settings in self.models.items():
            seed_name = ag_model_registry.key_to_cls(key).seed_name
            # Bagged folds have their own seed, and would otherwise start a Ray cluster inside the worker.
            bagging = {"model_random_seed": seed, "fold_fitting_strategy": "sequential_local"}
            seeded[key] = {"ag_args_ensemble": bagging} | ({seed_name: seed} if seed_name else {}) | settings
        return seeded


class _Archived:
    """AutoGluon's model is a folder, so the folder travels inside the pickle."""

    def __init__(self, archive: bytes, categorical: list[int]) -> None:
        from autogluon.tabular import TabularPredictor

        self.archive, self.categorical = archive, categorical
        with tempfile.TemporaryDirectory() as folder, ZipFile(io.BytesIO(archive)) as files:
            files.extractall(folder)
            self.predictor = TabularPredictor.load(folder, verbosity=0)
            self.predictor.persist(max_memory=None)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Archived, (self.archive, self.categorical)

    def __call__(self, matrix: Array) -> Array:
        table = _table(matrix, self.categorical)
        if self.predictor.problem_type == "regression":
            return np.asarray(self.predictor.predict(table))
        return np.asarray(self.predictor.predict_proba(table).sort_index(axis="columns"))


def _table(matrix: Array, categorical: list[int]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            f"x{at}": pd.Categorical(np.nan_to_num(column, nan=-1).astype(int))
            if at in categorical
            else column
            for at, column in enumerate(matrix.T)
        }
    )
