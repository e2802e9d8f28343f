"""The `task` argument of a prepare function: how source tables make one training table."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

import pandas as pd
from pydantic import Field, model_validator

from validation_assets.records.model import Model

SourceTables = Mapping[str, pd.DataFrame]
Days = Annotated[int, Field(ge=1, le=36_500)]


class Lookup(Model):
    """A table with one row for each value of `key`, whose other columns are joined on."""

    table: str
    key: str


class Events(Model):
    """A table with any number of dated rows an entity."""

    table: str
    time: str
    """Its column of dates or timestamps."""
    key: str | None = None
    """Its column that names the entity, if not called as in the entity table."""
    windows: tuple[Days, ...] = Field((30, 90), min_length=1)
    """Days before the cutoff: `cutoff - days <= time < cutoff`."""
    columns: tuple[str, ...] | None = None
    """Columns to aggregate. By default all but the key, the time and those named like an id."""
    lookups: tuple[Lookup, ...] = ()


class LabelWindow(Model):
    """The target, from the events with `cutoff <= time < cutoff + days`."""

    table: str
    time: str
    key: str | None = None
    days: Days
    aggregate: Literal["any", "none", "count", "sum"] = "any"
    """`any` is 1 where there is an event and `none` where there is none; both are otherwise 0."""
    column: str | None = None
    """The column that `sum` adds up."""

    @model_validator(mode="after")
    def _sums_a_column(self) -> Self:
        if (self.aggregate == "sum") != (self.column is not None):
            raise ValueError('"column" goes with the aggregate "sum", and only with it.')
        return self


class Join(Model):
    entities: str
    """The table that has one row for each row of the training table."""
    key: str
    """Its column that names the entity."""
    cutoff: str | None = None
    """Its column of prediction dates. An entity may have several rows, each with its own cutoff."""
    lookups: tuple[Lookup, ...] = ()
    events: tuple[Events, ...] = ()
    label: LabelWindow | None = None
    """Without it, the target is a column of the entity table."""

    @model_validator(mode="after")
    def _events_have_a_cutoff(self) -> Self:
        if (self.events or self.label) and self.cutoff is None:
            raise ValueError('"events" and "label" need a "cutoff" to count from.')
        return self

    @property
    def row_key(self) -> list[str]:
        """The columns that together name a row of the training table."""
        return [self.key, self.cutoff] if self.cutoff else [self.key]

    @property
    def dated(self) -> list[Events | LabelWindow]:
        return [*self.events, *([self.label] if self.label else [])]


class PrepareTask(Join):
    target: str
    """The name of the training table's label column."""
    kind: Literal["binary", "multiclass", "classification", "regression"] | None = None
