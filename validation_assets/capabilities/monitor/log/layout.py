"""Which columns of a log matter, and its rows in one shape whatever file they came from."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from validation_assets.capabilities.monitor.log import cells
from validation_assets.capabilities.monitor.periods import Period
from validation_assets.records.dataset import Array, ColumnKind, Facts, Task
from validation_assets.records.errors import InputError
from validation_assets.records.grouping import derive_group
from validation_assets.records.model import Model
from validation_assets.tables.digit_dates import dates_in_digits
from validation_assets.tables.read import ReadOptions

MODEL, CHALLENGER = "model", "challenger"
REFERENCE = "reference"
TIME, KEY, UNIT, Y, WEIGHT = (f"assay:{role}" for role in ("time", "id", "group", "y", "weight"))
"""Beside the user's own columns. `Y` holds class positions or values: NaN until they arrive."""


class LogLayout(Model):
    """It is kept in `Facts.known`, and is all that decides what a file's rows become."""

    time: str
    period: Period
    target: str
    task: Task
    classes: tuple[str, ...]
    columns: dict[str, ColumnKind]
    """The features, and whatever else a model or a limit reads."""
    answers: dict[str, tuple[str, ...]]
    """By backend, the columns of its logged predictions: one, or one a class."""
    labels_only: bool = False
    id: str | None = None
    group: str | None = None
    group_pattern: str | None = None
    weight: str | None = None
    read: ReadOptions = ReadOptions()

    @classmethod
    def of(cls, facts: Facts) -> "LogLayout":
        return cls.model_validate(facts.known["log"])

    @property
    def names(self) -> list[str]:
        roles = (self.time, self.target, self.id, self.group, self.weight)
        answers = (name for own in self.answers.values() for name in own)
        return list(dict.fromkeys([*filter(None, roles), *answers, *self.columns]))

    @property
    def text_names(self) -> list[str]:
        worded = (name for name, kind in self.columns.items() if kind == "category")
        return [*filter(None, (self.id, self.group, self.target if self.classes else None)), *worded]

    def answer_names(self, backend: str) -> list[str]:
        return [
            f"assay:{backend}:{at}" for at in range(len(self.classes) if self.task == "multiclass" else 1)
        ]

    def answers_in(self, rows: pd.DataFrame, backend: str) -> Array:
        values = np.column_stack([rows[name].to_numpy() for name in self.answer_names(backend)])
        return values if self.task == "multiclass" else values[:, 0]

    def with_answers(self, backend: str, answers: Array) -> dict[str, Array]:
        return dict(zip(self.answer_names(backend), answers.reshape(len(answers), -1).T, strict=True))

    def logged_answers(self, batch: pd.DataFrame, backend: str) -> Array:
        """Not finite where a row has none."""
        names = self.answers.get(backend, ())
        if not self.labels_only or len(names) != 1 or (backend != MODEL and self._are_numbers(batch, names)):
            columns = [cells.as_numbers(_column(batch, name), self.read) for name in names]
            shape = len(batch), len(self.answer_names(backend))
            return np.column_stack(columns) if columns else np.full(shape, np.nan)
        decided = cells.as_class_positions(_column(batch, names[0]), self.classes, self.read)[:, np.newaxis]
        if self.task == "binary":
            return decided
        return np.asarray(np.where(np.isfinite(decided), decided == np.arange(len(self.classes)), decided))

    def _are_numbers(self, batch: pd.DataFrame, names: tuple[str, ...]) -> bool:
        return self.task == "binary" and _column(batch, names[0]).dtype.kind == "f"

    def labels_in(self, batch: pd.DataFrame) -> Array:
        column = _column(batch, self.target)
        if self.classes:
            return cells.as_class_positions(column, self.classes, self.read)
        return cells.as_numbers(column, self.read)

    def conform(self, batch: pd.DataFrame) -> pd.DataFrame:
        """An absent column is all gaps. Raises `InputError` only for the time."""
        rows: dict[str, Any] = {TIME: self._times(batch), Y: self.labels_in(batch)}
        for backend in self.answers:
            rows |= self.with_answers(backend, self.logged_answers(batch, backend))
        if self.id:
            rows[KEY] = cells.as_keys(_column(batch, self.id), self.read)
        if self.group:
            units = _column(batch, self.group)
            units = derive_group(units, self.group_pattern) if self.group_pattern else units
            rows[UNIT] = cells.as_keys(units, self.read)
        if self.weight:
            rows[WEIGHT] = cells.as_numbers(_column(batch, self.weight), self.read)
        return pd.DataFrame(rows | self.typed(batch, self.columns), copy=False)

    def typed(self, batch: pd.DataFrame, kinds: Mapping[str, ColumnKind]) -> dict[str, Any]:
        columns: dict[str, Any] = {}
        for name, kind in kinds.items():
            column = _column(batch, name)
            if kind == "date":
                columns[name] = np.full(len(batch), "NaT", "datetime64[us]")
                with suppress(InputError):  # the column then counts as lost
                    columns[name] = cells.as_moments(column, self.read)
            else:
                columns[name] = (cells.as_numbers if kind == "number" else cells.as_levels)(column, self.read)
        return columns

    def _times(self, batch: pd.DataFrame) -> Array:
        if self.time not in batch:
            raise InputError(f'has no column "{self.time}" for the time.')
        column = batch[self.time]
        if column.dtype.kind not in "iuf" or not column.count():
            return cells.as_moments(column, self.read)
        dates = dates_in_digits(column.dropna(), self.read.date_format)
        if dates is None:
            raise InputError(
                f'the time "{self.time}" holds numbers such as {column.dropna().iloc[0]}, and periods need '
                "dates. Write them as dates, or say how to read them with --date-format."
            )
        return np.asarray(dates.reindex(column.index), "datetime64[us]")


def _column(batch: pd.DataFrame, name: str) -> pd.Series:
    return batch[name] if name in batch else pd.Series(np.nan, batch.index, name=name)
