"""Versions in MLflow's model registry. Their files are only fetched here: a worker loads them."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from validation_assets.backends.foreign.mlflow_model import download
from validation_assets.operations.versions.version import Version
from validation_assets.records.errors import InputError, import_extra
from validation_assets.records.hashing import fingerprint
from validation_assets.records.result import CaseResult

# MLflow would try an unreachable server for minutes, and Dagster gives a sensor one.
_SETTINGS = {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2"}


@dataclass(frozen=True)
class ModelRegistry:
    name: str
    tracking_uri: str | None
    alias: str | None
    registry_uri: str | None = None

    def versions(self) -> list[Version]:
        in_use = self.incumbent()
        ready = (_version(each) for each in self._registered() if each.status == "READY")
        return [version for version in ready if version != in_use]

    def faults(self) -> dict[str, str]:
        failed = (each for each in self._registered() if each.status == "FAILED_REGISTRATION")
        return {str(each.version): f"Its registration failed. {each.status_message or ''}" for each in failed}

    def ignored(self) -> list[str]:
        return []

    def copy(self, version: Version, path: Path) -> None:
        fetched = path.with_name("fetched")
        download(f"models:/{self.name}/{version.name}", fetched, *self._addresses).rename(path)

    def incumbent(self) -> Version | None:
        return (
            _version(self._client.get_model_version_by_alias(self.name, self.alias)) if self.alias else None
        )

    def report(self, version: Version, result: CaseResult) -> None:
        # Unity Catalog allows no dot in a key.
        prefix = "assay_" if re.match(r"databricks-uc|uc:", self._addresses[1]) else "assay."
        tags = {"run_id": result.run_id, "dossier": result.dossier, "verdict": result.verdict.value}
        for key, value in tags.items():
            self._client.set_model_version_tag(self.name, version.name, prefix + key, str(value))

    def _registered(self) -> list[Any]:
        self._client.get_registered_model(self.name)  # a search for a mistyped name would just find nothing
        quote = '"' if "'" in self.name else "'"
        found, token = [], None
        while True:
            page = self._client.search_model_versions(f"name={quote}{self.name}{quote}", page_token=token)
            found += [each for each in page if each.name == self.name]
            if not (token := page.token):
                return sorted(found, key=lambda each: int(each.version))

    @cached_property
    def _addresses(self) -> tuple[str, str]:
        """Of the tracking server and the registry. MLflow's setters are global, so they are never called."""
        mlflow = _mlflow()
        if not self.tracking_uri:
            return mlflow.get_tracking_uri(), self.registry_uri or mlflow.get_registry_uri()
        default = self.tracking_uri
        if re.match(r"databricks($|://)", default):  # there, MLflow's own default is Unity Catalog
            default = os.environ.get("MLFLOW_REGISTRY_URI") or default.replace(
                "databricks", "databricks-uc", 1
            )
        return self.tracking_uri, self.registry_uri or default

    @property
    def _client(self) -> Any:
        for address in self._addresses:
            _refuse_absent_store(address)
        return _mlflow().MlflowClient(*self._addresses)


def _mlflow() -> Any:
    for name, value in _SETTINGS.items():
        os.environ.setdefault(name, value)
    return import_extra("mlflow", "mlflow")


def _refuse_absent_store(address: str) -> None:
    """MLflow would create it, and find it empty."""
    parts = urlsplit(address)
    if parts.scheme in ("sqlite", "file", "") and not address.startswith("databricks"):
        path = Path(unquote(parts.path).removeprefix("/" if parts.scheme == "sqlite" else "")).resolve()
        if not path.exists():
            raise InputError(f"There is no MLflow store at {path}, which {address} names.")


def _version(registered: Any) -> Version:
    return Version(str(registered.version), fingerprint(registered.creation_timestamp, registered.source))
