"""Any estimator that follows scikit-learn's conventions."""

import inspect
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from validation_assets.backends.base import Training
from validation_assets.backends.common.encoding import DenseEncoder, Encoder, OrdinalEncoder, TableEncoder
from validation_assets.backends.common.fitted import Learned, fit_encoded, no_probabilities, scorer
from validation_assets.backends.common.params import SEED, Tunable
from validation_assets.backends.common.portable import Portable
from validation_assets.backends.common.weighting import fit_weighted
from validation_assets.config.user_code import ImportPath, code_identity, import_object
from validation_assets.records.dataset import Array, Schema
from validation_assets.records.errors import InputError, UnsupportedError
from validation_assets.records.predictor import Predictor

_ENCODERS: dict[str, type[Encoder]] = {"dense": DenseEncoder, "ordinal": OrdinalEncoder, "none": TableEncoder}


class Estimator(Tunable):
    """Any estimator with scikit-learn's `fit` and `predict_proba` or `predict`."""

    backend: Literal["sklearn"] = "sklearn"
    estimator: ImportPath
    """A class, a function that returns an estimator, or an estimator, as `package.module:name`."""
    encoding: Literal["dense", "ordinal", "none"] = "dense"
    """`dense`: scaled, filled and one-hot. `ordinal`: codes and NaN, for trees. `none`: the DataFrame."""

    libraries = ("scikit-learn",)
    reserved: ClassVar[Mapping[str, str]] = {"random_state": SEED}

    def accepted(self) -> Collection[str]:
        found = import_object(self.estimator)
        if _is_instance(found):
            return list(found.get_params()) if hasattr(found, "get_params") else []
        arguments = inspect.signature(found).parameters
        open_ended = any(argument.kind is argument.VAR_KEYWORD for argument in arguments.values())
        return self.params if open_ended else arguments

    def identity(self) -> object:
        found = import_object(self.estimator)
        if not hasattr(found, "fit") and (isinstance(found, type) or not callable(found)):
            raise InputError(f'"{self.estimator}" is not an estimator: it has no fit method.')
        return super().identity(), code_identity(self.estimator)

    def fit(self, training: Training) -> Predictor:
        model = self._build(training)
        _refuse_other_task(model, training.schema)

        def learn(features: Any, y: Array) -> Learned:
            weighting = fit_weighted(model, features, y, training.weights)
            if training.schema.classes and not hasattr(model, "predict_proba"):
                raise UnsupportedError(no_probabilities(model))
            settings = _params(model) or self.params
            about = {"estimator": self.estimator, "encoding": self.encoding}
            plain = {key: value if _is_plain(value) else repr(value) for key, value in settings.items()}
            return Learned(_Scorer(Portable(model), training.schema), about | weighting | plain)

        return fit_encoded(training, _ENCODERS[self.encoding](training.schema, training.features), learn)

    def _build(self, training: Training) -> Any:
        from sklearn.base import clone

        found = import_object(self.estimator)
        if _is_instance(found):
            model = clone(found, safe=False)
            model = model.set_params(**self.params) if self.params else model
        else:
            model = found(**self.params)
        for key, value in _params(model).items():
            last = key.rpartition("__")[2]
            if last == "random_state":
                model.set_params(**{key: training.seed})
            elif last == "n_jobs" and value is not None and not 0 < value <= training.threads:
                model.set_params(**{key: training.threads})
        return model


@dataclass(frozen=True)
class _Scorer:
    model: Portable
    schema: Schema

    def __call__(self, features: Any) -> Array:
        return scorer(self.model.value, self.schema)(features)


def _refuse_other_task(model: Any, schema: Schema) -> None:
    kind = model.__sklearn_tags__().estimator_type if hasattr(model, "__sklearn_tags__") else None
    if kind not in (None, "classifier" if schema.classes else "regressor"):
        raise UnsupportedError(f"{type(model).__name__} is a {kind}, and the task is {schema.task}.")


def _is_instance(found: Any) -> bool:
    return hasattr(found, "fit") and not isinstance(found, type)


def _is_plain(value: object) -> bool:
    return value is None or isinstance(value, str | int | float | list | tuple | dict)


def _params(model: Any) -> dict[str, Any]:
    return dict(model.get_params()) if hasattr(model, "get_params") else {}
