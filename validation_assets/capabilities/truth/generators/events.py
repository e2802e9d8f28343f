"""An entity table with event and lookup tables, and a label that lies after each cutoff."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from validation_assets.capabilities.truth.generators.base import Planted
from validation_assets.capabilities.truth.generators.feature import Feature
from validation_assets.capabilities.truth.generators.history import EventHistory, EventKind
from validation_assets.capabilities.truth.generators.table import FIRST_DAY, EntityTable, serial_keys
from validation_assets.capabilities.truth.prepare_task import Days, Events, LabelWindow, Lookup, PrepareTask
from validation_assets.records import limits
from validation_assets.records.dataset import Array
from validation_assets.records.errors import unknown_name
from validation_assets.records.hashing import stream
from validation_assets.records.model import Model, Name

_DAY = np.timedelta64(1, "D")
_MARGIN = 30
"""Days of events beyond the longest window and beyond the horizon, which a wrong window would take in."""


class Dimension(Model):
    """A lookup table, whose key `<table>_code` is also a column of the entity table."""

    rows: int = Field(200, ge=2, le=limits.ROWS)
    features: dict[str, Feature] = Field(min_length=1)


class EventTables(EntityTable):
    """Each entity has a `cutoff`. It is positive if it has an event in `label_from` within `horizon` days.

    Effects may also name a lookup's features, `<table>_count_<days>d` and `<table>_amount_sum_<days>d`.
    """

    shape: str = "events"
    events: dict[Name, EventKind] = Field(min_length=1)
    lookups: dict[Name, Dimension] = Field(default_factory=dict)
    label_from: str
    horizon: Days = 30

    @model_validator(mode="after")
    def _can_be_planted(self) -> Self:
        if self.outcome.task != "binary" or self.outcome.classes:
            raise ValueError('the outcome of events is 0 or 1, so it takes no "task" and no "classes".')
        if self.label_from not in self.events:
            raise ValueError(f"label_from: {unknown_name(self.label_from, 'a table of events', self.events)}")
        if self.events[self.label_from].after_cutoff != 1:
            raise ValueError(f'"after_cutoff" would do nothing in {self.label_from}, which holds the label.')
        if len({self.entity, *self.events, *self.lookups}) < 1 + len(self.events) + len(self.lookups):
            raise ValueError("two tables have the same name.")
        looked_up = [(name, spec) for each in self.lookups.values() for name, spec in each.features.items()]
        if len(dict(looked_up)) < len(looked_up) or any(
            spec.missing or spec.correlated for _, spec in looked_up
        ):
            raise ValueError("a lookup's features need names of their own, and take no gaps or correlations.")
        for name, kind in self.events.items():
            days = max(kind.windows) + self.horizon * max(kind.after_cutoff, 1) + 2 * _MARGIN
            limits.refuse_above(limits.ROWS, int(self.rows * kind.per_month * days / 30), f"rows in {name}")
        return self

    def joined_features(self) -> Mapping[str, Feature]:
        totals = {name: Feature() for table, kind in self.events.items() for name in kind.summable(table)}
        return totals | {name: spec for each in self.lookups.values() for name, spec in each.features.items()}

    def task(self) -> PrepareTask:
        joins = {
            "cutoff": "cutoff",
            "events": tuple(Events(table=t, time="date", windows=k.windows) for t, k in self.events.items()),
            "lookups": tuple(Lookup(table=table, key=f"{table}_code") for table in self.lookups),
            "label": LabelWindow(table=self.label_from, time="date", days=self.horizon),
        }
        return super().task().model_copy(update=joins)

    def plant(self, seed: int) -> Planted:
        names = serial_keys(self.entity, self.rows)
        cutoffs = FIRST_DAY + stream(seed, "cutoffs").integers(0, 60, self.rows) * _DAY
        keys, joined, tables = {self.key: names, "cutoff": cutoffs}, dict[str, pd.Series](), {}
        for table, dimension in self.lookups.items():
            tables[table] = _lookup_table(table, dimension, seed)
            chosen = tables[table].take(stream(seed, table).integers(0, dimension.rows, self.rows))
            keys[f"{table}_code"] = chosen.pop(f"{table}_code").to_numpy()
            joined |= dict(chosen.reset_index(drop=True).items())
        pasts = {table: self._past(table, seed) for table in self.events}
        for table, past in pasts.items():
            joined |= past.aggregates(table, self.events[table])

        planted, misses = self.planted(seed, keys, joined), dict[str, dict[str, Array]]()
        for table, kind in self.events.items():
            history = pasts[table] + self._future(table, planted.labels.to_numpy(), seed)
            columns = {self.key: names[history.entity], "date": cutoffs[history.entity] + history.day * _DAY}
            events = pd.DataFrame(columns | ({"amount": history.amount} if kind.amount else {}))
            tables[table] = events.sort_values("date", kind="stable", ignore_index=True)
            summable = kind.summable(table)
            misses |= {
                name: history.near_misses(*summable[name]) for name in planted.drivers if name in summable
            }
        entities = planted.tables[self.entity].drop(columns=self.outcome.name)
        return replace(planted, tables={self.entity: entities, **tables}, near_misses=misses)

    def _past(self, table: str, seed: int) -> EventHistory:
        return self._ordinary(table, (-max(self.events[table].windows) - _MARGIN, 0), seed)

    def _future(self, table: str, labels: Array, seed: int) -> EventHistory:
        kind, within = self.events[table], (0, self.horizon)
        later = self._ordinary(table, (self.horizon, self.horizon + _MARGIN), seed)
        if table != self.label_from:
            return later + self._ordinary(table, within, seed, np.where(labels == 1, kind.after_cutoff, 1))
        counts = labels * (1 + stream(seed, table, "label").poisson(0.5, self.rows))
        return later + EventHistory.draw(counts, within, kind.amount, seed, table, "label")

    def _ordinary(
        self, table: str, days: tuple[int, int], seed: int, boost: Array | float = 1
    ) -> EventHistory:
        kind = self.events[table]
        daily = stream(seed, table, "rates").gamma(2, kind.per_month / 60, self.rows)
        counts = stream(seed, table, days).poisson(daily * (days[1] - days[0]) * boost)
        return EventHistory.draw(counts, days, kind.amount, seed, table, str(days))


def _lookup_table(table: str, dimension: Dimension, seed: int) -> pd.DataFrame:
    columns = {
        name: spec.values(stream(seed, table, name).standard_normal(dimension.rows))
        for name, spec in dimension.features.items()
    }
    return pd.DataFrame({f"{table}_code": serial_keys(table, dimension.rows), **columns})
