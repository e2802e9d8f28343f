"""A case's `watch` section: where new versions of its model appear."""

from collections.abc import Sequence
from typing import Self

from pydantic import Field, model_validator

from validation_assets.capabilities.swap.thresholds import Thresholds
from validation_assets.checks.section import Section
from validation_assets.records.model import UserPath


class Watch(Section):
    """A sensor validates each new version once: against the incumbent, with the case's rules."""

    folder: UserPath | None = None
    """A folder of model files."""
    settle_seconds: float = Field(10, ge=0)
    """How long a file must have been left alone before it counts as copied."""
    registry: str | None = None
    """The name of a model in MLflow's registry."""
    tracking_uri: str | None = None
    """Of that registry. By default `MLFLOW_TRACKING_URI`."""
    registry_uri: str | None = None
    """Where the registry is not the tracking server, such as `databricks-uc`."""
    incumbent: str | None = None
    """A backend of the case, or an alias in the registry such as "@champion". By default the swap's."""
    thresholds: Thresholds | None = None
    """Limits, laid over those of the case's swap."""
    columns: tuple[str, ...] | None = None
    """As for the `saved` backend."""
    classes: tuple[str, ...] | None = None
    """As for the `saved` backend."""

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if (self.folder is None) == (self.registry is None):
            raise ValueError('needs either "folder" or "registry".')
        if self.folder and (self.tracking_uri or self.registry_uri or self.alias):
            raise ValueError(
                '"tracking_uri", "registry_uri" and an alias as the incumbent go with "registry".'
            )
        return self

    @property
    def alias(self) -> str | None:
        return self.incumbent[1:] if self.incumbent and self.incumbent.startswith("@") else None

    def backends_named(self) -> Sequence[str]:
        return [self.incumbent] if self.incumbent and not self.alias else []
