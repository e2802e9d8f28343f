"""The source `tables`: your own entity, event and lookup files, joined by a prepare function."""

from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

import pandas as pd
from pydantic import BeforeValidator, model_validator

from validation_assets.capabilities.truth.prepare import prepare_table
from validation_assets.capabilities.truth.prepare_task import Join, PrepareTask
from validation_assets.capabilities.truth.trial.trial import (
    DEFAULT_PREPARE,
    TRIAL_CHECKS,
    Assignment,
    Frame,
    try_prepare,
)
from validation_assets.config.user_code import ImportPath
from validation_assets.data.labels import labels_of, unlabelled
from validation_assets.data.roles import TableSettings
from validation_assets.records import limits
from validation_assets.records.dataset import Dataset
from validation_assets.records.errors import InputError, unknown_name
from validation_assets.records.model import Model, UserPath
from validation_assets.tables.dates import as_dates
from validation_assets.tables.read import Reading, ReadOptions, read_source


class SourceFile(Model):
    file: UserPath
    read: ReadOptions = ReadOptions()


def _bare_path(value: Any) -> Any:
    return {"file": value} if isinstance(value, str | Path) else value


class Tables(TableSettings):
    """Several files, joined into one training table as of each row's cutoff."""

    key: ClassVar[str] = "tables"

    tables: dict[
        str, Annotated[SourceFile, BeforeValidator(_bare_path, json_schema_input_type=str | SourceFile)]
    ]
    """Files by the names that `join` uses."""
    join: Join
    cutoffs: tuple[date, ...] = ()
    """Repeats every entity at each of these dates, in a new column named by `join.cutoff`."""
    prepare: ImportPath = DEFAULT_PREPARE
    """The function that makes the training table, as `package.module:name`."""

    @model_validator(mode="after")
    def _joins_its_tables(self) -> Self:
        for name in self._keys():
            if name not in self.tables:
                raise ValueError(f"join: {unknown_name(name, 'one of the tables', self.tables)}")
        if self.prepare == DEFAULT_PREPARE and (idle := set(self.tables) - set(self._keys())):
            raise ValueError(f'the table "{min(idle)}" would do nothing, since "join" does not name it.')
        if self.id:
            raise ValueError('"id" would do nothing: a row is named by the key and the cutoff of "join".')
        if self.cutoffs and not self.join.cutoff:
            raise ValueError('"cutoffs" needs a name for their column, as "cutoff" under "join".')
        return self

    def own_checks(self) -> tuple[str, ...]:
        return TRIAL_CHECKS

    def load(self) -> Dataset:
        task = PrepareTask(**dict(self.join), target=self.target, kind=self.task)
        readings = {name: self._read(name) for name in self.tables}
        tables = {name: reading.table for name, reading in readings.items()}
        read = tuple(note for reading in readings.values() for note in reading.notes)
        tables[task.entities], notes = self._entities(tables[task.entities], task)
        roles = self.model_dump(
            include=set(TableSettings.model_fields) - {"target", "task"}, exclude_defaults=True
        )
        assignment = self._with_usual_labels(Assignment(tables, task, roles))
        if not (self.group or self.time or tables[task.entities][task.key].is_unique):
            raise InputError(
                f"{task.key} has several rows, which a random split would put on both sides. "
                f'Make it the "group", or make {task.cutoff} the "time".'
            )
        tried = try_prepare(self.prepare, assignment)
        about = {
            "known": {"trials": [tried.trial.model_dump(mode="json")]},
            "sources": {name: digest for each in readings.values() for name, digest in each.sources.items()},
            "reading_notes": read,
            "notes": (*read, *notes, *_unfinished(tables, task), *tried.dataset.facts.notes),
        }
        return replace(tried.dataset, facts=tried.dataset.facts.model_copy(update=about))

    def _with_usual_labels(self, assignment: Assignment) -> Assignment:
        """Our own join goes first, so that a fault of the files is not blamed on the function under test."""
        tables, task = assignment.tables, assignment.task
        if self.prepare == DEFAULT_PREPARE:
            Frame(
                frame=prepare_table(tables, task), target=task.target, task=task.kind, **assignment.roles
            ).load()
            return assignment
        holders = (task.entities, *(lookup.table for lookup in task.lookups))
        if not task.label and all(task.target not in tables[name] for name in holders):
            prepare_table(tables, task.model_copy(update={"target": task.key}))
            return assignment
        labels = prepare_table(tables, task)[task.target]
        if (gaps := unlabelled(labels)).any():
            raise InputError(
                f'The target "{task.target}" is missing in {gaps.sum():,} rows of {task.entities}.'
            )
        usual = labels_of(labels, task.kind, self.positive)
        return replace(
            assignment,
            task=task.model_copy(update={"kind": usual.task}),
            labels=labels,
            classes=usual.classes,
        )

    def _keys(self) -> dict[str, set[str]]:
        """The key columns of each table that the join uses."""
        join = self.join
        pairs = [(join.entities, join.key), *((each.table, each.key or join.key) for each in join.dated)]
        for owner, lookups in [(join.entities, join.lookups), *((e.table, e.lookups) for e in join.events)]:
            pairs += [(table, lookup.key) for lookup in lookups for table in (owner, lookup.table)]
        return {table: {key for name, key in pairs if name == table} for table, _ in pairs}

    def _read(self, name: str) -> Reading:
        source, join = self.tables[name], self.join
        text = {*self._keys().get(name, ()), *self.categorical}
        reading = read_source(source.file, source.read, text, untrimmed=[self.target])
        table = reading.table
        dates = {each.time for each in join.dated if each.table == name}
        try:
            for column in (dates | ({join.cutoff} if name == join.entities else set())) & set(table):
                if table[column].dtype.kind not in "biuf":
                    table[column] = as_dates(table[column], source.read.date_format)
        except InputError as error:
            raise InputError(*(f"{source.file.name}: {problem}" for problem in error.problems)) from None
        return reading

    def _entities(self, table: pd.DataFrame, task: PrepareTask) -> tuple[pd.DataFrame, list[str]]:
        notes = []
        if (
            self.drop_missing_labels
            and task.target in table
            and (gaps := unlabelled(table[task.target])).any()
        ):
            table = table[~gaps].reset_index(drop=True)
            notes.append(
                f"Dropped {gaps.sum():,} rows of {task.entities} whose label is missing or infinite."
            )
        if self.cutoffs:
            if task.cutoff in table:
                raise InputError(
                    f'{task.entities} already has a column "{task.cutoff}", so leave out "cutoffs".'
                )
            limits.refuse_above(limits.ROWS, len(table) * len(self.cutoffs), "rows (entities x cutoffs)")
            dates = pd.to_datetime(sorted(set(self.cutoffs))).as_unit("us")
            table = table.merge(pd.DataFrame({task.cutoff: dates}), how="cross")
        return table, notes


def _unfinished(tables: dict[str, pd.DataFrame], task: PrepareTask) -> list[str]:
    """A label window that outlasts the events reads "not yet" as "never"."""
    if task.label is None:
        return []
    last = tables[task.label.table][task.label.time].max()
    ends = tables[task.entities][task.cutoff] + pd.Timedelta(days=task.label.days - 1)
    if pd.isna(last) or not (count := int((ends > last).sum())):
        return []
    return [
        f"The label window of {count:,} rows ends after the last event in {task.label.table} "
        f"({last:%Y-%m-%d}). If the file stops there, their labels are incomplete."
    ]
