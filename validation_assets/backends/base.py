"""The contract of a backend: `fit` returns a predictor, and never sees a test label."""

from abc import abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd
from pydantic import model_validator

from validation_assets.records.cell import Device
from validation_assets.records.dataset import Array, Schema
from validation_assets.records.given import Given
from validation_assets.records.model import Model, Name
from validation_assets.records.predictor import Predictor
from validation_assets.records.registry import Registry


@dataclass(frozen=True)
class Specimen:
    """The same rows in both forms, without labels. Each holds all the columns that a model may read."""

    typed: pd.DataFrame
    given: Given


@dataclass(frozen=True)
class Training:
    schema: Schema
    features: pd.DataFrame
    """Training rows only. A categorical's levels may include some that no training row has."""
    y: Array
    """Positions in `schema.classes`, not all of which need occur; or the regression target."""
    seed: int
    threads: int
    device: Device
    journal: Path
    """A folder for partial work. It outlives a kill or a failure, and is removed on success.

    A live backend's stays until its case has a complete run."""
    specimen: Specimen | None = None
    """For a backend that `takes_given`: the training rows, or every row if it learns nothing."""
    weights: Array | None = None
    """How much each row counts: positive, with a mean of 1. None when all count alike."""
    case_features: tuple[str, ...] = ()
    """In a fit that prices some features by leaving them out: all of them, as settings may name them."""

    @property
    def as_given(self) -> Specimen:
        return self.specimen or Specimen(self.features, Given.of_typed(self.features))


class Backend(Model):
    backend: str
    name: Name = ""
    """What results call it. By default the same as `backend`."""

    libraries: ClassVar[tuple[str, ...]] = ()
    """Distributions whose versions enter the fingerprint."""
    devices: ClassVar[tuple[Device, ...]] = ("cpu",)
    learns: ClassVar[bool] = True
    """False for a model that ignores the training rows."""
    takes_weights: ClassVar[bool] = False
    """Its fit heeds `Training.weights`."""

    @model_validator(mode="before")
    @classmethod
    def _named_after_its_kind(cls, settings: Any) -> Any:
        if isinstance(settings, dict) and "name" not in settings:
            return settings | {"name": cls.model_fields["backend"].default}
        return settings

    @classmethod
    def summary(cls) -> str:
        """For a person who chooses among backends: the first sentence of the docstring."""
        first_line = (cls.__doc__ or "").strip().partition("\n")[0]
        return "".join(first_line.partition(". ")[:2]).strip()

    @classmethod
    def is_installed(cls) -> bool:
        """Whether its optional library is there. It must not import that library."""
        return True

    @abstractmethod
    def fit(self, training: Training) -> Predictor:
        """Runs in a worker. Raises `UnsupportedError` for a cell that is outside its limits."""

    def identity(self) -> object:
        """All that decides its predictions, with hashes of any files or code that it names.

        Called before anything runs, so this is where a missing file or library raises `InputError`.
        """
        return self.model_dump(mode="json", exclude={"name"})

    @property
    def takes_given(self) -> bool:
        """Its model is the user's own, and so needs the table as the user gave it."""
        return False

    def model_identity(self) -> object:
        """For a model that is already fitted, what stays the same wherever it is kept; else None."""
        return None

    @property
    def stamps(self) -> tuple[str, ...]:
        """Short warnings for the top of the dossier, such as "Dry run"."""
        return ()

    @property
    def live(self) -> bool:
        """It calls a service whose answers may change, so a finished cell is never reused."""
        return False


BACKENDS = Registry(
    Backend,  # type: ignore[type-abstract]
    "backend",
    group="validation_assets.backends",
    packages=["backends", "capabilities"],
)
