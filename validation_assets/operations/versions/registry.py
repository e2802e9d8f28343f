"""Versions in MLflow's model registry."""

import importlib
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import cloudpickle

from validation_assets.operations.versions.version import Version
from validation_assets.records.errors import InputError, import_extra, listed
from validation_assets.records.hashing import fingerprint
from validation_assets.records.result import CaseResult

# The generic flavor gives a classifier's labels, and a swap needs its probabilities.
_FLAVORS = ("sklearn", "lightgbm", "xgboost")


@dataclass(frozen=True)
class ModelRegistry:
    name: str
    tracking_uri: str | None
    alias: str | None

    @cached_property
    def _mlflow(self) -> Any:
        mlflow = import_extra("mlflow", "mlflow")
        if self.tracking_uri:  # addresses of logged models resolve through these alone
            mlflow.set_tracking_uri(self.tracking_uri)
            mlflow.set_registry_uri(self.tracking_uri)
        return mlflow

    @cached_property
    def _client(self) -> Any:
        return self._mlflow.MlflowClient(self.tracking_uri, self.tracking_uri)

    def versions(self) -> list[Version]:
        quote = '"' if "'" in self.name else "'"
        found, token = [], None
        while True:
            page = self._client.search_model_versions(f"name={quote}{self.name}{quote}", page_token=token)
            found += [each for each in page if each.name == self.name and each.status == "READY"]
            if not (token := page.token):
                break
        in_use = self.incumbent()
        versions = [_version(each) for each in sorted(found, key=lambda each: int(each.version))]
        return [version for version in versions if version != in_use]

    def faults(self) -> dict[str, str]:
        return {}

    def ignored(self) -> list[str]:
        return []

    def copy(self, version: Version, path: Path) -> None:
        with tempfile.TemporaryDirectory() as folder:
            source = self._client.get_model_version_download_uri(self.name, version.name)
            local = self._mlflow.artifacts.download_artifacts(source, dst_path=folder)
            flavors = self._mlflow.models.Model.load(local).flavors
            if not (flavor := next((name for name in _FLAVORS if name in flavors), None)):
                raise InputError(
                    f"Version {version.name} of {self.name} has the flavors {listed(flavors)}. "
                    f"Assay reads {listed(_FLAVORS)}."
                )
            path.write_bytes(cloudpickle.dumps(importlib.import_module(f"mlflow.{flavor}").load_model(local)))

    def incumbent(self) -> Version | None:
        return (
            _version(self._client.get_model_version_by_alias(self.name, self.alias)) if self.alias else None
        )

    def report(self, version: Version, result: CaseResult) -> None:
        tags = {"run_id": result.run_id, "dossier": result.dossier, "verdict": result.verdict.value}
        for key, value in tags.items():
            self._client.set_model_version_tag(self.name, version.name, f"assay.{key}", str(value))


def _version(registered: Any) -> Version:
    return Version(str(registered.version), fingerprint(registered.creation_timestamp, registered.source))
