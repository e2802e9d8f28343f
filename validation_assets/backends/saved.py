"""A model that is already fitted."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, Self

import pandas as pd
from pydantic import TypeAdapter, ValidationInfo, field_validator, model_validator

from validation_assets.backends.base import Backend, Training
from validation_assets.backends.common.portable import Portable
from validation_assets.backends.foreign.adapting import Frame, adapter_for, library_of
from validation_assets.backends.foreign.matching import Offer
from validation_assets.backends.foreign.mlflow_model import is_mlflow_uri
from validation_assets.backends.foreign.reading import check_file, is_import_path, is_path, load_model
from validation_assets.backends.foreign.sample import read_sample
from validation_assets.backends.foreign.wrapped import Wrapped
from validation_assets.config.files import hashes_below
from validation_assets.config.user_code import code_identity
from validation_assets.records.dataset import Schema
from validation_assets.records.given import Given
from validation_assets.records.hashing import file_hash, fingerprint
from validation_assets.records.model import UserPath
from validation_assets.records.predictor import Predictor


class Saved(Backend):
    """A model that is already fitted. Reading a pickle runs its code, so name only files that you trust."""

    backend: Literal["saved"] = "saved"
    model: str
    """A model's file or folder, an MLflow URI, or `package.module:name` of a model or a function."""
    version: str | None = None
    """Your name for this version of it. By default, the start of the file's hash."""
    columns: tuple[str, ...] | None = None
    """The columns it takes, in its order. Only for a model that does not know their names."""
    classes: tuple[str, ...] | None = None
    """The table's labels in the order of its answers. Only for a model that does not know them."""
    trained_on: UserPath | None = None
    """A Parquet or Arrow file with some rows of its training frame, whose types it then gets."""
    frame: Frame | None = None
    """`given` hands a plain function the table as you gave it, as every other model gets it."""
    tracking_uri: str | None = None
    """For an MLflow URI. By default `MLFLOW_TRACKING_URI`."""
    registry_uri: str | None = None
    """For an MLflow URI. By default the tracking URI."""
    trusted: tuple[str, ...] = ()
    """Types that a skops file may hold, beyond those of the modelling libraries."""

    libraries = (
        *("scikit-learn", "lightgbm", "xgboost", "xgboost-cpu", "catboost"),
        *("onnxruntime", "skops", "mlflow", "autogluon.tabular"),
    )
    learns = False

    @field_validator("model", mode="before")
    @classmethod
    def _locate(cls, model: Any, info: ValidationInfo) -> Any:
        if not isinstance(model, str | os.PathLike) or (isinstance(model, str) and not is_path(model)):
            return model
        return str(TypeAdapter(UserPath).validate_python(model, context=info.context))

    @model_validator(mode="after")
    def _servers_need_a_uri(self) -> Self:
        if (self.tracking_uri or self.registry_uri) and not is_mlflow_uri(self.model):
            raise ValueError("a tracking or registry URI would do nothing: the model is not an MLflow URI.")
        return self

    @property
    def takes_given(self) -> bool:
        return True

    @property
    def live(self) -> bool:
        # Imported code may load weights from anywhere, and an alias may move. A declared version vouches.
        return not is_path(self.model) and self.version is None

    def identity(self) -> object:
        sample = self.trained_on and (len(read_sample(self.trained_on)), file_hash(self.trained_on))
        if is_path(self.model):
            return super().identity(), self._content(), sample
        return super().identity(), is_import_path(self.model) and code_identity(self.model), sample

    def model_identity(self) -> object:
        return (self._content(), self.version, self.columns, self.classes) if is_path(self.model) else None

    def _content(self) -> str:
        check_file(path := Path(self.model))
        if path.is_file():
            return file_hash(path)
        return fingerprint({name: each for name, each in hashes_below(path).items() if ".pyc" not in name})

    def load(self) -> Portable:
        servers = {"tracking_uri": self.tracking_uri, "registry_uri": self.registry_uri}
        return load_model(self.model, **servers, trusted=self.trusted)

    def fit(self, training: Training) -> Predictor:
        wrapped = self.wrap(self.load(), training.schema, (specimen := training.as_given).given)
        if is_path(self.model) and self.version is None:
            wrapped.about["version"] = self._content()[:12]
        wrapped.settle(specimen, self._sample())
        return wrapped

    def wrap(self, model: Portable, schema: Schema, given: Given | None = None) -> Wrapped:
        """Raises `InputError` if its columns or classes are not the table's. The model is not called."""
        name = Path(self.model).name if is_path(self.model) else self.model
        about = _about(model.value, name, self.version)
        offer = Offer(schema, given, self.columns, _order_of(self._sample(), schema))
        return Wrapped(adapter_for(model, offer, self.frame), schema, about, self.classes)

    def _sample(self) -> pd.DataFrame | None:
        return read_sample(self.trained_on) if self.trained_on else None


def as_predictor(
    model: Any,
    schema: Schema,
    *,
    name: str | None = None,
    version: str | None = None,
    columns: Sequence[str] | None = None,
    classes: Sequence[object] | None = None,
) -> Predictor:
    """A model or function in memory, under the same rules as the `saved` backend."""
    name = name or getattr(model, "__name__", type(model).__name__)
    adapter = adapter_for(Portable(model), Offer(schema, named=columns))
    return Wrapped(adapter, schema, _about(model, name, version), classes)


def _order_of(sample: pd.DataFrame | None, schema: Schema) -> list[str] | None:
    return None if sample is None else [str(name) for name in sample if name != schema.target]


def _about(model: Any, name: str | None, version: str | None) -> dict[str, Any]:
    package = library_of(model)
    release = getattr(sys.modules.get(package), "__version__", "")
    known = {
        "sklearn": "scikit-learn",
        "validation_assets": "assay",
        "builtins": "python",
        "functools": "python",
    }
    return {
        "model": name,
        "version": version,
        "framework": f"{known.get(package, package)} {release}".strip(),
    }
