"""A case's `population` section."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import pandas as pd
from pydantic import Field, model_validator

from validation_assets.capabilities.leakage.checks.resembles_population import (
    DEFAULT_LIMIT,
    ResemblesPopulation,
)
from validation_assets.capabilities.leakage.population.sample import compared_features, stacked
from validation_assets.checks.base import Check
from validation_assets.checks.section import Section
from validation_assets.data.base import Source
from validation_assets.data.table import TableFile
from validation_assets.records.dataset import Dataset
from validation_assets.records.errors import InputError, unknown_name
from validation_assets.records.hashing import stream
from validation_assets.records.model import Texts, UserPath
from validation_assets.records.storage import Storage
from validation_assets.tables.read import ReadOptions, read_table, storable

_ROWS = 50_000


class PopulationSample(Section):
    """Rows that the model will meet, which the test rows must resemble. The path of a file alone will do."""

    file: UserPath
    """A table with the features. It needs no target."""
    limit: float = Field(default=DEFAULT_LIMIT, gt=0, lt=1)
    """How far the share of rows with some values may differ between the test rows and the population."""
    ignore: Texts = ()
    """Features that may differ, or that the sample lacks."""
    read: ReadOptions = ReadOptions()
    """By default as under `data`, for a file of the same format."""

    @model_validator(mode="before")
    @classmethod
    def _from_a_path(cls, settings: Any) -> Any:
        return {"file": settings} if isinstance(settings, str | Path) else settings

    def read_like(self, source: Source | None) -> Self:
        """With the source's decimal mark and the like, unless it has its own settings or another format."""
        if (
            self.read == ReadOptions()
            and isinstance(source, TableFile)
            and source.file.suffix == self.file.suffix
        ):
            return self.model_copy(update={"read": source.read})
        return self

    def checks(self) -> Sequence[Check]:
        return [ResemblesPopulation(limit=self.limit, ignore=self.ignore)]

    def validate_against(self, dataset: Dataset) -> None:
        features = dataset.facts.features
        if unknown := [
            unknown_name(name, "a feature", features) for name in self.ignore if name not in features
        ]:
            raise InputError(*(f"ignore: {problem}" for problem in unknown))
        if not (names := compared_features(dataset.facts, self.ignore)):
            raise InputError("No feature is left to compare with the sample of the population.")
        stacked(dataset.examples[names].head(1), self._sample())

    def stored_evidence(self, store: Storage) -> dict[str, pd.DataFrame]:
        return {"population": self._sample()}

    def _sample(self) -> pd.DataFrame:
        table = read_table(self.file, self.read, unused=self.ignore)
        rows = sorted(stream(0, "population").permutation(len(table))[:_ROWS])
        return storable(table.take(rows).reset_index(drop=True))
