"""The roles of a table's columns, and the dataset that follows from them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, ClassVar, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import BeforeValidator, model_validator

from validation_assets.data.base import Source
from validation_assets.data.cells import as_values
from validation_assets.data.features import as_category, as_feature, is_mostly_numbers, reason_to_leave_out
from validation_assets.data.labels import DeclaredTask, labels_of, unlabelled
from validation_assets.data.read import ReadOptions, read_table, storable
from validation_assets.data.row_keys import Group, group_names, row_ids, times
from validation_assets.records.dataset import ColumnKind, Dataset, Facts, splits_table
from validation_assets.records.errors import InputError, listed, unknown_name
from validation_assets.records.hashing import file_hash
from validation_assets.records.model import Label, UserPath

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
        clashes = [("target", role) for role in ("id", "group", "time", "drop", "keep")]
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
        if self.time:
            columns[self.time] = rows["time"] = times(frame[self.time], self.date_format)
        features, left_out = self._features(columns, notes, first_file)
        facts = Facts(
            target=self.target,
            task=labels.task,
            classes=labels.classes,
            features=features,
            group=self.grouping.column if self.grouping else None,
            time=self.time,
            left_out=left_out,
            notes=(*labels.notes, *reading, *notes),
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


class TableFile(TableSettings):
    """A table in a CSV, TSV, Parquet or Excel file."""

    key: ClassVar[str] = "file"

    file: UserPath
    test_file: UserPath | None = None
    """Your own test rows. `file` then holds the training rows."""
    read: ReadOptions = ReadOptions()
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
        dataset = (
            self._train_and_test(self.test_file) if self.test_file else self.dataset(self._read(self.file))
        )
        if self.date_format and not any(dtype.kind == "M" for dtype in dataset.examples.dtypes):
            raise InputError(
                f"--date-format would do nothing: {self.file.name} has no column of dates in use."
            )
        try:
            files = filter(None, (self.file, self.test_file, *self.described_by))
            sources = {str(path): file_hash(path) for path in files}
        except OSError as error:
            raise InputError(f"{error.filename}: cannot be read: {error.strerror}.") from error
        known = {"sources": sources, "stamps": ("Synthetic data",) if self.synthetic else ()}
        return replace(dataset, facts=dataset.facts.model_copy(update=known))

    def _train_and_test(self, test_file: Path) -> Dataset:
        train, test = self._read(self.file), self._read(test_file)
        if odd := sorted(set(train.columns) ^ set(test.columns)):
            raise InputError(
                f"Only one of {self.file.name} and {test_file.name} has the columns {listed(odd)}."
            )
        # A column of codes can look like numbers in one file alone, and must be the same text in both.
        if mixed := [name for name in train if (train[name].dtype == object) != (test[name].dtype == object)]:
            train, test = self._read(self.file, mixed), self._read(test_file, mixed)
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

    def _read(self, path: Path, as_text: Sequence[str] = ()) -> pd.DataFrame:
        roles = self._roles()
        text = {*as_text, *roles["id"], *roles["group"], *self.categorical}
        text -= {*roles["time"], *(set(self.keep) - {*self.categorical, *as_text})}
        frame = read_table(path, self.read, text, untrimmed=[self.target], unused=self.drop)
        self.require_columns(frame, path.name)
        return frame
