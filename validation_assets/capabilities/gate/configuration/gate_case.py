"""The part of a case that configures the gate."""

from typing import Self

from pydantic import model_validator

from validation_assets.capabilities.gate.repository import RepositorySplit
from validation_assets.capabilities.gate.section import Gate
from validation_assets.records.model import Model, Name


class GateCase(Model):
    """It has no `checks`, `expect` or `reviewed`, with which a pull request could excuse itself."""

    name: Name | None = None
    """By default the name of the repository's folder."""
    description: str = ""
    data: RepositorySplit
    gate: Gate = Gate()
    signatures: tuple[str, ...] = ("Reviewer",)

    @model_validator(mode="after")
    def _panel_has_time(self) -> Self:
        if not self.gate.unseen and not (self.data.time and self.data.group):
            raise ValueError('"unseen" can be turned off only with both a time column and a group column.')
        return self
