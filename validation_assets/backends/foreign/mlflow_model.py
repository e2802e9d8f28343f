"""Models that MLflow saved or serves, read through MLflow."""

import importlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from validation_assets.backends.common.portable import Portable
from validation_assets.backends.foreign.adapter import Adapter
from validation_assets.backends.foreign.matching import Offer
from validation_assets.records.errors import import_extra

# The generic flavor gives a classifier's labels, and these its probabilities.
_FLAVORS = ("sklearn", "lightgbm", "xgboost", "catboost", "onnx")


def is_mlflow_uri(reference: str) -> bool:
    return re.match(r"(models|runs|mlflow-artifacts):/", reference) is not None


def download(uri: str, folder: Path, tracking_uri: str | None, registry_uri: str | None) -> Path:
    with _mlflow(tracking_uri, registry_uri) as mlflow:
        where = {"tracking_uri": tracking_uri, "registry_uri": registry_uri or tracking_uri}
        return Path(mlflow.artifacts.download_artifacts(uri, dst_path=str(folder), **where))


def load_mlflow_folder(folder: Path) -> Any:
    """MLflow puts the code that was logged with the model on the import path."""
    with _mlflow() as mlflow:
        flavors = mlflow.models.Model.load(str(folder)).flavors
        flavor = next((name for name in _FLAVORS if name in flavors), "pyfunc")
        return importlib.import_module(f"mlflow.{flavor}").load_model(str(folder))


@contextmanager
def _mlflow(tracking_uri: str | None = None, registry_uri: str | None = None) -> Iterator[Any]:
    """MLflow resolves `models:/` by the environment, whatever its functions are told."""
    settings = {
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
        "MLFLOW_TRACKING_URI": tracking_uri,
        "MLFLOW_REGISTRY_URI": registry_uri or tracking_uri,
    }
    before = {name: os.environ.get(name) for name, value in settings.items() if value}
    os.environ.update({name: value for name, value in settings.items() if value})
    try:
        yield import_extra("mlflow", "mlflow")
    finally:
        for name, value in before.items():
            os.environ.pop(name, None)
            os.environ.update({name: value} if value is not None else {})


class PyfuncAdapter(Adapter):
    """The generic flavor, whose signature may publish names and types."""

    labels_only = None

    def __init__(self, model: Portable, offer: Offer) -> None:
        self.model = model
        signature = model.value.metadata.get_input_schema()
        self.tensor = signature.inputs[0] if signature and signature.is_tensor_spec() else None
        self.own_names = None
        if signature and signature.has_input_names() and not self.tensor:
            self.own_names = signature.input_names()
        width = self.tensor.shape[-1] if self.tensor else len(signature.inputs) if signature else None
        self.columns = offer.match(self.own_names, width)
        self.order_assumed = bool(signature) and offer.assumes_order(self.own_names)
        self.labels = self.own_names or [offer.label(name) for name in self.columns]
        self.types = signature.numpy_types() if signature and not self.tensor else []

    def score(self, features: pd.DataFrame) -> Any:
        table = features[self.columns].set_axis(self.labels, axis=1)
        if self.tensor:
            return self.model.value.predict(table.to_numpy(self.tensor.type))
        # A signature refuses a wider type than it names, and a text file has only the widest.
        for label, kind in zip(self.labels, self.types, strict=False):
            column = table[label]
            is_whole = (
                column.dtype.kind in "iu" and kind.kind == "i" and (column.astype(kind) == column).all()
            )
            if is_whole or (column.dtype.kind in "iuf" and kind.kind == "f"):
                table[label] = column.astype(kind)
        return self.model.value.predict(table)
