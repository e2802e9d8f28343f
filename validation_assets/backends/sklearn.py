"""Any estimator that follows scikit-learn's conventions."""

import inspect
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import model_validator

from validation_assets.backends.base import Training
from validation_assets.backends.common.deciding import own_threshold, published_cut
from validation_assets.backends.common.encoding import DenseEncoder, Encoder, OrdinalEncoder, TableEncoder
from validation_assets.backends.common.fitted import (
    Learned,
    classes_seen,
    fit_encoded,
    no_probabilities,
    scorer,
)
from validation_assets.backends.common.params import SEED, Tunable
from validation_assets.backends.common.portable import Portable
from validation_assets.backends.common.weighting import fit_weighted
from validation_assets.backends.foreign.learning import fit_as_given, is_ready_for, prepares_its_input
from validation_assets.backends.foreign.reading import check_file, load_model
from validation_assets.config.user_code import ImportPath, code_identity, import_object
from validation_assets.records.dataset import Array, Schema
from validation_assets.records.errors import InputError, UnsupportedError
from validation_assets.records.hashing import file_hash
from validation_assets.records.model import UserPath
from validation_assets.records.predictor import Predictor

_ENCODERS: dict[str, type[Encoder]] = {"dense": DenseEncoder, "ordinal": OrdinalEncoder, "none": TableEncoder}


class Estimator(Tunable):
    """Any estimator with scikit-learn's `fit` and `predict_proba` or `predict`."""

    backend: Literal["sklearn"] = "sklearn"
    estimator: ImportPath | None = None
    """A class, a function that returns an estimator, or an estimator, as `package.module:name`."""
    file: UserPath | None = None
    """Or a joblib or pickle file of an estimator, which is cloned. Reading it runs its code."""
    encoding: Literal["dense", "ordinal", "none", "given", "auto"] = "dense"
    """`dense`: scaled, filled and one-hot. `ordinal`: codes and NaN, for trees. `none`: the typed DataFrame.
    `given`: your own frame and labels. `auto`: `given`, or `dense` if a bare estimator refuses that."""

    libraries = ("scikit-learn", "lightgbm", "xgboost", "xgboost-cpu", "catboost")
    reserved: ClassVar[Mapping[str, str]] = {"random_state": SEED}

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if (self.estimator is None) == (self.file is None):
            raise ValueError('needs an "estimator" or a "file", and not both.')
        return self

    @property
    def takes_given(self) -> bool:
        return self.encoding in ("given", "auto")

    def accepted(self) -> Collection[str]:
        found = self._found()
        if _is_instance(found):
            return list(found.get_params()) if hasattr(found, "get_params") else []
        arguments = inspect.signature(found).parameters
        open_ended = any(argument.kind is argument.VAR_KEYWORD for argument in arguments.values())
        return self.params if open_ended else arguments

    def identity(self) -> object:
        if self.file:
            check_file(self.file)
            return super().identity(), file_hash(self.file)
        found = self._found()
        if not hasattr(found, "fit") and (isinstance(found, type) or not callable(found)):
            raise InputError(f'"{self.estimator}" is not an estimator: it has no fit method.')
        return super().identity(), code_identity(str(self.estimator))

    def fit(self, training: Training) -> Predictor:
        unfitted, schema = self._build(training), training.schema
        _refuse_other_task(unfitted, schema)
        about: dict[str, Any] = {"estimator": self.estimator or type(unfitted).__name__, "encoding": "given"}

        def fitted(features: Any, y: Array) -> Any:
            about.update(fit_weighted(model := self._build(training), features, y, training.weights))
            if schema.classes and not hasattr(model, "predict_proba"):
                raise UnsupportedError(no_probabilities(model))
            settings = _params(model) or self.params
            about.update({key: value if _is_plain(value) else repr(value) for key, value in settings.items()})
            return model

        if self.takes_given and len(classes_seen(training)[0]) != 1:
            if self.encoding == "given" or prepares_its_input(unfitted):
                return fit_as_given(unfitted, fitted, training, about)
            if is_ready_for(unfitted, training.as_given, list(schema.features)):
                # It refuses text or dates, as each library does in its own way.
                with suppress(Exception):
                    return fit_as_given(unfitted, fitted, training, about)
        about["encoding"] = "dense" if self.takes_given else self.encoding

        def learn(features: Any, y: Array) -> Learned:
            model = fitted(features, y)
            threshold = _threshold(model, features) if schema.task == "binary" else None
            return Learned(_Scorer(Portable(model), schema), about, decision_threshold=threshold)

        if self.takes_given:
            _refuse_named_classes(unfitted, training)
        return fit_encoded(training, _ENCODERS[about["encoding"]](schema, training.features), learn)

    def _found(self) -> Any:
        return load_model(str(self.file)).value if self.file else import_object(str(self.estimator))

    def _build(self, training: Training) -> Any:
        from sklearn.base import clone

        found = self._found()
        if _is_instance(found):
            model = clone(found, safe=False)
            model = model.set_params(**self.params) if self.params else model
        else:
            model = found(**self.params)
        for key, value in _params(model).items():
            last = key.rpartition("__")[2]
            if last == "random_state":
                # An object's own seed stands in the first fit, which is then the one that its maker knows.
                own = value if self.file and isinstance(value, int) else 0
                model.set_params(**{key: (own + training.seed) % 2**31})
            elif last == "n_jobs" and value is not None and not 0 < value <= training.threads:
                model.set_params(**{key: training.threads})
        return model


def _threshold(model: Any, features: Any) -> float | None:
    if (cut := published_cut(model)) is None and not hasattr(model, "response_method"):
        return None
    published = cut.for_positive(np.arange(2)) if cut else None
    return own_threshold(model.predict_proba(features)[:, 1], model.predict(features), published)[0]


def _refuse_named_classes(model: Any, training: Training) -> None:
    """Encoded, the classes are numbered with the positive one last, so a weight could land on another."""
    classes = training.schema.classes
    is_numbered = classes in (tuple(map(str, range(len(classes)))), ("False", "True"))
    for key, value in _params(model).items():
        names_one = isinstance(value, dict) if key.endswith("class_weight") else key.endswith("pos_label")
        if names_one and value is not None and not is_numbered:
            raise UnsupportedError(
                f"{key} names a class. Put the estimator in a pipeline that encodes the table."
            )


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
