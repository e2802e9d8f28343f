"""A model that is already fitted."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationInfo, field_validator

from validation_assets.backends.base import Backend, Training
from validation_assets.backends.common.portable import Portable
from validation_assets.backends.foreign.reading import check_file, is_import_path, load_model
from validation_assets.backends.foreign.wrapped import Wrapped
from validation_assets.config.user_code import code_identity
from validation_assets.records.dataset import Schema
from validation_assets.records.hashing import file_hash
from validation_assets.records.model import UserPath
from validation_assets.records.predictor import Predictor


class Saved(Backend):
    """A model that is already fitted. Reading a pickle runs its code, so name only files that you trust."""

    backend: Literal["saved"] = "saved"
    model: str
    """A LightGBM text file, a joblib or pickle file, or `package.module:name` of a model or a function."""
    version: str | None = None
    """Your name for this version of it. By default, the start of the file's hash."""
    columns: tuple[str, ...] | None = None
    """The columns it takes, in its order. Only for a model that does not know their names."""
    classes: tuple[str, ...] | None = None
    """The table's labels in the order of its answers. Only for a model that does not know them."""

    libraries = ("scikit-learn", "lightgbm", "xgboost", "xgboost-cpu")
    learns = False

    @field_validator("model", mode="before")
    @classmethod
    def _locate(cls, model: Any, info: ValidationInfo) -> Any:
        if not isinstance(model, str | os.PathLike) or (isinstance(model, str) and is_import_path(model)):
            return model
        return str(TypeAdapter(UserPath).validate_python(model, context=info.context))

    @property
    def live(self) -> bool:
        # Imported code may load weights from anywhere, so only a declared version vouches for them.
        return is_import_path(self.model) and self.version is None

    def identity(self) -> object:
        if is_import_path(self.model):
            return super().identity(), code_identity(self.model)
        check_file(Path(self.model))
        return super().identity(), file_hash(Path(self.model))

    def model_identity(self) -> object:
        if is_import_path(self.model):
            return None
        return file_hash(Path(self.model)), self.version, self.columns, self.classes

    def fit(self, training: Training) -> Predictor:
        model = load_model(self.model)
        if is_import_path(self.model):
            portable, about = Portable(model, self.model), _about(model, self.model, self.version)
        else:
            path = Path(self.model)
            portable, about = Portable(model), _about(model, path.name, self.version or file_hash(path)[:12])
        wrapped = Wrapped(portable, training.schema, about, self.columns, self.classes)
        wrapped.vet_levels(training.features)
        return wrapped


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
    return Wrapped(Portable(model), schema, _about(model, name, version), columns, classes)


def _about(model: Any, name: str | None, version: str | None) -> dict[str, Any]:
    package = type(model).__module__.partition(".")[0]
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
