"""Work that needs a fitted model or its answers, done so that checks never have to predict."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import pandas as pd

from validation_assets.records.dataset import Array, Dataset
from validation_assets.records.history import EarlierRun, Probed
from validation_assets.records.model import Model
from validation_assets.records.predictor import Predictor


@dataclass(frozen=True)
class Subject:
    """A finished fit, inside a fresh worker."""

    backend: str
    split: str
    seed: int
    dataset: Dataset
    train: Array
    test: Array
    load_predictor: Callable[[], Predictor]
    tables: Mapping[str, pd.DataFrame]
    """What the fit wrote before it saved the model: `predictions` or `outputs`, with a `row` column."""
    threads: int
    journal: Path
    """A folder for partial work. It outlives a kill or a failure, and is removed on success."""


class Probe(Model):
    probe: str
    every_cell: ClassVar[bool] = False
    """Otherwise it runs once a backend, on the first split and seed."""
    recalls: ClassVar[bool] = False
    """Whether `informed` needs the case's earlier runs."""

    @abstractmethod
    def run(self, subject: Subject) -> dict[str, pd.DataFrame]:
        """Evidence tables by name. The pipeline adds the columns `backend`, `split` and `seed`."""

    def informed(self, runs: Sequence[EarlierRun], model: Probed) -> Self:
        """The probe for one model. What it takes from `runs`, oldest first, must enter its identity."""
        return self

    def identity(self) -> object:
        """All that decides the result, beyond the fit and Assay's own code."""
        return self.model_dump(mode="json")

    @property
    def stamps(self) -> tuple[str, ...]:
        """Short warnings for the top of the dossier, such as "Dry run"."""
        return ()

    @property
    def live(self) -> bool:
        """It calls a service whose answers may change, so a finished result is never reused."""
        return False
