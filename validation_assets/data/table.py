"""A table in a file, or a training file and a test file, as a source."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import Field

from validation_assets.data.features import as_category, as_feature
from validation_assets.data.given import given_of
from validation_assets.data.labels import unlabelled
from validation_assets.data.roles import TableSettings
from validation_assets.records.dataset import Dataset, splits_table
from validation_assets.records.errors import InputError, listed
from validation_assets.records.hashing import file_hash
from validation_assets.records.model import UserPath
from validation_assets.tables.cells import as_values
from validation_assets.tables.read import Reading, ReadOptions, read_source, storable
from validation_assets.tables.read_options import AS_NUMBERS


class TableFile(TableSettings):
    """A table in a file, in a folder of files, or from the query in a `.sql` file."""

    key: ClassVar[str] = "file"

    file: UserPath
    test_file: UserPath | None = None
    """Your own test rows. `file` then holds the training rows."""
    reference: UserPath | None = None
    """Rows as a saved model knows them, such as its training table, against which `feed_intact` checks."""
    read: ReadOptions = ReadOptions()
    dataframes: tuple[UserPath | None, ...] = Field((), max_length=2)
    """Pickles of the DataFrames behind `file` and `test_file`, whose exact values your own models then get.

    `audit` sets this for tables in memory. Reading a pickle runs its code."""
    described_by: tuple[UserPath, ...] = ()
    """Files that say how the table was made. Their hashes are recorded with its own."""
    synthetic: bool = False
    """Stamps the dossier "Synthetic data"."""

    @property
    def date_format(self) -> str | None:
        return self.read.date_format

    def own_splits(self) -> tuple[str, ...]:
        return ("holdout",) if self.test_file else ()

    def load(self) -> Dataset:
        return self._dataset_from(self._readings())

    def load_with_given(self) -> Dataset:
        dataset = self._dataset_from(readings := self._readings())
        given = given_of(
            readings, (*self.dataframes, None, None), (self.target, *self.drop), self.categorical
        )
        labelled = np.concatenate([~unlabelled(each.table[self.target]) for each in readings])
        return replace(dataset, given=given if labelled.all() else given.take(np.flatnonzero(labelled)))

    def _readings(self) -> list[Reading]:
        first = self._read(self.file)
        return [first, self._read(self.test_file, also=list(first.table))] if self.test_file else [first]

    def _dataset_from(self, readings: Sequence[Reading]) -> Dataset:
        dataset = self._train_and_test(*readings) if self.test_file else self.dataset(readings[0].table)
        has_dates = any(dtype.kind == "M" for dtype in dataset.examples.dtypes)
        if self.date_format and not (has_dates or (self.time and self.date_format == AS_NUMBERS)):
            raise InputError(
                f"--date-format would do nothing: {self.file.name} has no column of dates in use."
            )
        try:
            sources = {name: digest for each in readings for name, digest in each.sources.items()}
            sources |= {str(path): file_hash(path) for path in self.described_by}
        except OSError as error:
            raise InputError(f"{error.filename}: cannot be read: {error.strerror}.") from error
        known = {"sources": sources, "stamps": ("Synthetic data",) if self.synthetic else ()}
        dataset = replace(dataset, facts=dataset.facts.model_copy(update=known))
        return self._with_reference(dataset, self.reference) if self.reference else dataset

    def _with_reference(self, dataset: Dataset, path: Path) -> Dataset:
        """Its features keep their own types, since a type that differs is a finding."""
        features = list(dataset.facts.features)
        reading = read_source(path, self.read, set(self.categorical), unused=self.drop, names=features)
        if absent := [name for name in features if name not in reading.table]:
            raise InputError(f"reference: {path.name} lacks {listed(absent)}. Add or drop them.")
        columns = {
            name: as_category(column) if name in self.categorical else as_feature(column, self.date_format)[1]
            for name, column in reading.table[features].reset_index(drop=True).items()
        }
        facts = dataset.facts.model_copy(update={"sources": dataset.facts.sources | reading.sources})
        return replace(dataset, facts=facts, tables={**dataset.tables, "reference": pd.DataFrame(columns)})

    def _train_and_test(self, training: Reading, testing: Reading) -> Dataset:
        train, test, test_file = training.table, testing.table, testing.path
        if odd := sorted(set(train.columns) ^ set(test.columns)):
            raise InputError(
                f"Only one of {self.file.name} and {test_file.name} has the columns {listed(odd)}."
            )
        # A column of codes can look like numbers in one file alone, and must be the same text in both.
        if mixed := [name for name in train if (train[name].dtype == object) != (test[name].dtype == object)]:
            train, test = (self._read(path, mixed, list(train)).table for path in (self.file, test_file))
        # Joined as they are, truth values or dates beside a column of gaps would lose their type.
        frame = storable(
            pd.concat(
                [train, test.astype({n: object for n in test if test[n].dtype != train[n].dtype})],
                ignore_index=True,
            )
        )
        frame.attrs["notes"] = [note for part in (train, test) for note in part.attrs.get("notes", ())]
        try:
            for name in (name for name in mixed if name not in (self.target, *self.drop)):
                values = as_values(name, pa.chunked_array([frame[name]], pa.string()), self.read)
                frame[name] = frame[name] if values is None else values
            dataset = self.dataset(frame, first_file=len(train))
        except InputError as error:
            raise InputError(
                *error.problems, f"Rows from {len(train) + 1} on are those of {test_file.name}."
            ) from error
        is_test = (np.arange(len(frame)) >= len(train))[~unlabelled(frame[self.target])]
        if dataset.facts.classes:
            trained, tested = (sorted(dataset.rows["y"][side].unique()) for side in (~is_test, is_test))
            if len(trained) > 1 and tested and not set(trained) & set(tested):
                raise InputError(
                    f'"{self.target}" is {listed(trained)} in {self.file.name}, but {listed(tested)} in '
                    f"{test_file.name}. Spell the labels the same way in both."
                )
        splits = splits_table({"holdout": (np.flatnonzero(~is_test), np.flatnonzero(is_test))})
        return replace(dataset, tables={"splits": splits})

    def _read(self, path: Path, as_text: Sequence[str] = (), also: Sequence[str] = ()) -> Reading:
        roles = self._roles()
        text = {*as_text, *roles["id"], *roles["group"], *self.categorical}
        text -= {*roles["time"], *(set(self.keep) - {*self.categorical, *as_text})}
        names = [name for named in (*roles.values(), also) for name in named]
        reading = read_source(path, self.read, text, untrimmed=[self.target], unused=self.drop, names=names)
        self.require_columns(reading.table, path.name)
        return reading
