"""A table for a model that is already fitted, in which labels are welcome but not needed."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from validation_assets.capabilities.rules.domain.arithmetic import codes_of, derive
from validation_assets.capabilities.rules.domain.formula import code_of, parse_formula
from validation_assets.capabilities.rules.domain.schema import Variable
from validation_assets.data.given import given_of
from validation_assets.data.labels import Labels, labels_of, unlabelled
from validation_assets.data.roles import TableSettings
from validation_assets.records.dataset import Dataset
from validation_assets.records.errors import InputError, unknown_name
from validation_assets.records.grouping import derive_group, spelled
from validation_assets.records.model import Label, UserPath
from validation_assets.tables.read import Reading, ReadOptions, read_source


class Inputs(TableSettings):
    """Rows to put to a `saved` backend. If the target has gaps or is absent, no metric is given."""

    key: ClassVar[str] = "inputs"
    tabular: ClassVar[bool] = False

    inputs: UserPath
    read: ReadOptions = ReadOptions()
    dataframe: UserPath | None = None
    """A pickle of the DataFrame behind `inputs`, as `check_rules` keeps one. Reading it runs its code."""
    classes: tuple[Label, ...] = ()
    """The target's labels, where the table does not show them all."""
    derived: dict[str, Variable] = Field(default_factory=dict)
    """Columns to add, each a domain's variable with a `formula` over the columns before it."""

    @property
    def date_format(self) -> str | None:
        return self.read.date_format

    def load(self) -> Dataset:
        return self.dataset_from(self.with_derived(self.frame()))

    def load_with_given(self) -> Dataset:
        reading = self._reading()
        frame = self.with_derived(reading.table)
        given = given_of([reading], [self.dataframe], (self.target, *self.drop), self.categorical)
        derived = given.frame.assign(**{name: frame[name] for name in self.derived})
        return replace(self.dataset_from(frame), given=replace(given, frame=derived))

    def frame(self) -> pd.DataFrame:
        return self._reading().table

    def _reading(self) -> Reading:
        text = {*self.categorical, *self.drop, *filter(None, [self.id])}
        reading = read_source(self.inputs, self.read, text, untrimmed=[self.target])
        reading.table.attrs["sources"] = reading.sources
        return reading

    def with_derived(self, frame: pd.DataFrame) -> pd.DataFrame:
        for name, variable in self.derived.items():
            if not variable.formula:
                raise InputError(f'derived.{name} needs a "formula".')
            read = parse_formula(variable.formula).names
            if absent := sorted(read - set(frame.columns)):
                raise InputError(f"derived.{name}: {unknown_name(absent[0], 'a column', frame.columns)}")
            codes = derive(variable, {each: codes_of(frame[each]) for each in read}, len(frame))
            column = pd.Series(codes, frame.index)
            if any(isinstance(value, str) for value in variable.values):
                column = column.map({code_of(value): spelled(value) for value in variable.values})
            frame = frame.assign(**{name: column})
        return frame

    def dataset_from(self, frame: pd.DataFrame) -> Dataset:
        known = (
            frame[self.target] if self.target in frame else pd.Series(np.nan, frame.index, name=self.target)
        )
        labels = self._labels(known[~unlabelled(known)])
        y = labels.y.reindex(frame.index)
        # The features are typed as for any table, beside a target that stands in for the real one.
        stand_in = self.model_copy(update={"task": "regression", "positive": None})
        dataset = stand_in.dataset(frame.assign(**{self.target: 0.0}), frame.attrs.get("sources"))
        gaps = (
            [f'{y.isna().sum():,} rows have no "{self.target}", so no metric is given.']
            if y.isna().any()
            else []
        )
        notes = (*labels.notes, *gaps, *dataset.facts.notes)
        facts = dataset.facts.model_copy(
            update={"task": labels.task, "classes": labels.classes, "notes": notes}
        )
        return replace(
            dataset,
            facts=facts,
            examples=dataset.examples.assign(**{self.target: y}),
            rows=dataset.rows.assign(y=y),
        )

    def _labels(self, known: pd.Series) -> Labels:
        task = self.task or ("classification" if self.classes or self.positive else None)
        if task == "regression" or not (task or len(known)):
            return labels_of(known, "regression", None)
        if not task and (guess := labels_of(known, None, None)).task == "regression":
            return guess
        text = derive_group(known, None)
        seen = {code_of(label): label for label in text.unique()}
        every = [*text.unique(), *(label for label in self.classes if code_of(label) not in seen)]
        if len(every) < 2:
            raise InputError(
                f'The table does not show the classes of "{self.target}". List them under "classes".'
            )
        # Each label counts once, so that the rows at hand cannot change which class a rule is about.
        labels = labels_of(pd.Series(every, name=self.target), task or "classification", self.positive)
        hint = "" if self.positive else " Choose the other with --positive."
        notes = [f'The positive class is "{labels.classes[-1]}".{hint}'] * (labels.task == "binary")
        return replace(labels, y=text.astype(labels.y.dtype), notes=tuple(notes))
