"""Finds and reads a saved model."""

import re
import shutil
import zipfile
from collections.abc import Collection
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from validation_assets.backends.common.portable import Portable
from validation_assets.backends.foreign import mlflow_model
from validation_assets.config.user_code import import_object, search_working_directory
from validation_assets.records.errors import InputError, import_extra, listed

_TEXT_STARTS = (b"tree\n", b"tree\r", b"\xef\xbb\xbftree")
_MLFLOW, _AUTOGLUON = "MLmodel", "predictor.pkl"
_TRUSTED = ("sklearn.", "lightgbm.", "xgboost.", "catboost.", "numpy.dtype", "collections.OrderedDict")


class ModelFolder(Portable):
    """A model that is a folder, with its code and artifacts. The folder travels inside the pickle."""

    def __init__(self, archive: bytes) -> None:
        self.archive, self._folder = archive, TemporaryDirectory(prefix="assay-model-")
        with zipfile.ZipFile(BytesIO(archive)) as files:
            files.extractall(folder := Path(self._folder.name))
        if (folder / _MLFLOW).is_file():
            super().__init__(mlflow_model.load_mlflow_folder(folder))
        else:
            from autogluon.tabular import TabularPredictor

            super().__init__(TabularPredictor.load(str(folder), verbosity=0))
            self.value.persist(max_memory=None)

    @classmethod
    def of(cls, path: Path) -> "ModelFolder":
        with TemporaryDirectory() as scratch:
            return cls(Path(shutil.make_archive(f"{scratch}/model", "zip", path)).read_bytes())

    def __reduce__(self) -> tuple[Any, ...]:
        return ModelFolder, (self.archive,)


def is_import_path(reference: str) -> bool:
    return re.fullmatch(r"\w+(\.\w+)*:\w+(\.\w+)*", reference) is not None


def is_path(reference: str) -> bool:
    return not (is_import_path(reference) or mlflow_model.is_mlflow_uri(reference))


def check_file(path: Path) -> None:
    """What can be told without running any of the file's code."""
    if path.is_dir():
        if not any((path / name).is_file() for name in (_MLFLOW, _AUTOGLUON)):
            raise InputError(f"The folder {path} has no {_MLFLOW} (MLflow) and no {_AUTOGLUON} (AutoGluon).")
        return
    if not path.is_file():
        raise InputError(f"There is no model file {path}. An import path is written package.module:name.")
    if not path.stat().st_size:
        raise InputError(f"The model file {path} is empty.")
    # LightGBM aborts the process on half a file.
    if _start(path).startswith(_TEXT_STARTS) and not _is_whole(_text(path)):
        raise InputError(f"The LightGBM model in {path} is cut short.")


def load_model(
    reference: str,
    *,
    tracking_uri: str | None = None,
    registry_uri: str | None = None,
    trusted: Collection[str] = (),
) -> Portable:
    """The model in a file or folder, at an MLflow URI, or at an import path."""
    if is_import_path(reference):
        return Portable(import_object(reference), reference)
    search_working_directory()
    try:
        if mlflow_model.is_mlflow_uri(reference):
            with TemporaryDirectory() as folder:
                return ModelFolder.of(
                    mlflow_model.download(reference, Path(folder), tracking_uri, registry_uri)
                )
        check_file(path := Path(reference))
        return ModelFolder.of(path) if path.is_dir() else Portable(_read(path, trusted))
    except (MemoryError, InputError):
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {error}".partition("Stack trace:")[0].strip()
        raise InputError(f"Cannot read {reference} as a model: {cause}") from error


def _read(path: Path, trusted: Collection[str]) -> Any:
    start = _start(path)
    if start.startswith(_TEXT_STARTS):
        import lightgbm

        return lightgbm.Booster(model_str=_text(path))
    if start.startswith(b"CBM1"):
        return _catboost(path)
    if start.startswith(b"{"):
        return _xgboost(path)
    if start.startswith(b"PK"):
        return _skops(path, trusted)
    if path.suffix.lower() == ".onnx":
        return import_extra("onnx", "onnx").load(str(path))
    import joblib

    return joblib.load(path)


def _catboost(path: Path) -> Any:
    catboost = import_extra("catboost", "catboost")
    classifies = len(catboost.CatBoost().load_model(str(path)).classes_) > 0
    return (catboost.CatBoostClassifier if classifies else catboost.CatBoostRegressor)().load_model(str(path))


def _xgboost(path: Path) -> Any:
    """An estimator's file is read as an estimator, which unlike a booster stops at its best iteration."""
    xgboost, content = import_extra("xgboost", "xgboost"), bytearray(path.read_bytes())
    booster = xgboost.Booster(model_file=content)
    if (saved_by := booster.attr("scikit_learn")) is None:
        return booster
    model = xgboost.XGBClassifier() if "classifier" in saved_by else xgboost.XGBRegressor()
    model.load_model(content)
    return model


def _skops(path: Path, trusted: Collection[str]) -> Any:
    skops = import_extra("skops.io", "skops")
    named = skops.get_untrusted_types(file=path)
    if doubtful := [name for name in named if name not in trusted and not name.startswith(_TRUSTED)]:
        raise InputError(
            f"{path.name} holds types that skops does not trust: {listed(doubtful)}. "
            "If you do, list them under `trusted`."
        )
    return skops.load(path, trusted=named)


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(8)


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _is_whole(text: str) -> bool:
    _, found, rest = text.rpartition("\nend of parameters")
    # Python adds the categories' levels as a last line. LightGBM's other interfaces end before it.
    if rest.strip():
        return bool(found) and re.search(r"pandas_categorical:(null|\[\]|\[\[.*\]\])\s*$", rest) is not None
    return bool(found)
