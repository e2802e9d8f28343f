"""The roles of a table's columns, and the dataset that follows from them."""

from collections.abc import Mapping
from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, model_validator

from validation_assets.data.base import Source
from validation_assets.data.features import (
    as_category,
    as_feature,
    is_mostly_numbers,
    near_spelling_notes,
    reason_to_leave_out,
)
from validation_assets.data.labels import DeclaredTask, labels_of, unlabelled
from validation_assets.data.row_keys import Group, group_names, row_ids, times
from validation_assets.data.weights import row_weights, unused_weight_notes
from validation_assets.records.dataset import ColumnKind, Dataset, Facts
from validation_assets.records.errors import InputError, listed, unknown_name
from validation_assets.records.model import Label
from validation_assets.tables.dates import reading_note

Columns = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]


class TableSettings(Source):
    target: str
    """The column to predict."""
    task: DeclaredTask | None = None
    """By default classification for text and for up to ten whole numbers, else regression."""
    positive: Label | None = None
    """The positive class. By default the larger number, else a word such as "yes", else the rarer class."""
    id: str | None = None
    """A column that names each row. By default rows are numbered from 1."""
    group: str | Group | None = None
    """The column that names the independent unit, such as the patient. It is not a feature."""
    time: str | None = None
    """The column of dates or numbers that orders the rows. It is not a feature."""
    weight: str | None = None
    """The column that says how much each row counts, in fits and in every metric. It is not a feature."""
    drop: Columns = ()
    """Columns that no model may see."""
    categorical: Columns = ()
    """Columns to read as text and treat as categories, such as postcodes."""
    keep: Columns = ()
    """Columns to use although they look like identifiers or free text, or are the group or time."""
    drop_missing_labels: bool = False
    """Drop and count the rows whose label is missing or infinite, which are otherwise refused."""

    @model_validator(mode="after")
    def _roles_agree(self) -> Self:
        roles = self._roles()
        clashes = [("target", role) for role in ("id", "group", "time", "weight", "drop", "keep")]
        for one, other in (*clashes, ("drop", "keep"), ("drop", "categorical"), ("id", "keep")):
            if both := sorted(set(roles[one]) & set(roles[other])):
                raise ValueError(f'"{both[0]}" cannot be under both "{one}" and "{other}".')
        if self.positive is not None and self.task in ("regression", "multiclass"):
            raise ValueError(f'"positive" would do nothing in a {self.task} task.')
        return self

    @property
    def grouping(self) -> Group | None:
        return Group(column=self.group) if isinstance(self.group, str) else self.group

    @property
    def date_format(self) -> str | None:
        return None

    def dataset(
        self, frame: pd.DataFrame, sources: Mapping[str, str] | None = None, first_file: int | None = None
    ) -> Dataset:
        """`sources` holds the hash of each file read, by path. Messages count the rows of `frame` from 1.

        Where `frame` joins two files, each may number its own rows: `first_file` is the length of the first.
        """
        self.require_columns(frame)
        reading = frame.attrs.get("notes", ())
        frame = frame.copy(deep=False)
        frame.index = pd.RangeIndex(len(frame))
        frame, notes = self._labelled(frame)
        task = self.task or ("classification" if self.target in self.categorical else None)
        labels = labels_of(frame[self.target], task, self.positive)
        rows = pd.DataFrame({"id": row_ids(frame, self.id), "y": labels.y})
        columns = dict(frame.items()) | {self.target: labels.y}
        if self.grouping:
            rows["group"] = group_names(frame, self.grouping)
            groups = pd.Index(rows["group"].unique()).astype(object)
            reading = (*reading, *near_spelling_notes(self.grouping.column, groups))
        if self.time:
            columns[self.time] = rows["time"] = times(frame[self.time], self.date_format)
            if frame[self.time].dtype.kind in "iuf" and rows["time"].dtype.kind == "M":
                reading = (*reading, f"The time: {reading_note(frame[self.time], rows['time'])}")
        if self.weight:
            rows["weight"], worth = row_weights(frame[self.weight])
            notes.append(worth)
        else:
            notes += unused_weight_notes(name for name in frame if name != self.target)
        features, left_out = self._features(columns, notes, first_file)
        for name in (name for name, kind in features.items() if kind == "category"):
            reading = (*reading, *near_spelling_notes(name, columns[name].cat.categories))
        facts = Facts(
            target=self.target,
            task=labels.task,
            classes=labels.classes,
            features=features,
            group=self.grouping.column if self.grouping else None,
            time=self.time,
            weight=self.weight,
            left_out=left_out,
            notes=(*labels.guess, *labels.notes, *reading, *notes),
            reading_notes=(*labels.guess, *reading),
            sources=dict(sources or {}),
        )
        examples = pd.DataFrame(columns, copy=False)
        examples.index = rows.index = pd.RangeIndex(len(rows))
        return Dataset(facts, examples, rows)

    def require_columns(self, frame: pd.DataFrame, where: str = "the table") -> None:
        if problems := [
            f"{role}: {unknown_name(name, f'a column of {where}', frame.columns)}"
            for role, names in self._roles().items()
            for name in names
            if name not in frame.columns
        ]:
            raise InputError(*problems)

    def _roles(self) -> dict[str, tuple[str, ...]]:
        group = self.grouping.column if self.grouping else None
        single = {"target": self.target, "id": self.id, "group": group, "time": self.time}
        single["weight"] = self.weight
        roles = {role: () if name is None else (name,) for role, name in single.items()}
        return {**roles, "drop": self.drop, "categorical": self.categorical, "keep": self.keep}

    def _labelled(self, frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
        missing = unlabelled(frame[self.target])
        if missing.all():
            raise InputError(f'The target "{self.target}" has no values.')
        if not missing.any():
            return frame, []
        which = f"{missing.sum():,} of {len(frame):,} rows ({listed(np.flatnonzero(missing) + 1)})"
        if not self.drop_missing_labels:
            raise InputError(
                f'The target "{self.target}" is missing or infinite in {which}. '
                "Fill it in, or leave these rows out with --drop-missing-labels."
            )
        return frame[~missing], [f"Dropped {which} whose label is missing or infinite."]

    def _features(
        self, columns: dict[str, pd.Series], notes: list[str], first_file: int | None
    ) -> tuple[dict[str, ColumnKind], dict[str, str]]:
        """Gives each feature in `columns` its type, and adds to `notes` what that assumed."""
        roles = self._roles()
        reasons = {"drop": "dropped on request", "id": "the row id", "group": "the group", "time": "the time"}
        reasons["weight"] = "the weight"
        declared = {
            name: why for role, why in reasons.items() for name in roles[role] if name not in self.keep
        }
        features: dict[str, ColumnKind] = {}
        left_out = {}
        for name, column in columns.items():
            if name in declared:
                left_out[name] = declared[name]
            if name in declared or name == self.target:
                continue
            kind: ColumnKind
            if name in self.categorical:
                kind, typed = "category", as_category(column)
            else:
                kind, typed = as_feature(column, self.date_format)
                reason = reason_to_leave_out(name, kind, typed)
                if first_file and kind == "number":
                    reason = reason or reason_to_leave_out(name, kind, typed[typed.index < first_file])
                if name not in self.keep and reason:
                    left_out[name] = reason
                    continue
                if kind == "category" and is_mostly_numbers(typed):
                    notes.append(f'"{name}" is a category, although most of its values are numbers.')
            if kind == "number" and (infinite := np.isinf(typed)).any():
                notes.append(f'"{name}" is infinite in {infinite.sum():,} rows, which count as gaps.')
                typed = typed.mask(infinite)
            features[name], columns[name] = kind, typed
        if not features:
            why = listed(f"{name}: {reason}" for name, reason in left_out.items())
            raise InputError(
                f"No column is left to predict from ({why or 'only the target'}). Use one with --keep."
            )
        return features, left_out
