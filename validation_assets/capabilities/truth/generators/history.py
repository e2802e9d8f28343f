"""Generated events, dated in days from their entity's cutoff, and their true aggregates."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import Field, field_validator

from validation_assets.capabilities.truth.generators.feature import Feature
from validation_assets.capabilities.truth.prepare_task import Days
from validation_assets.records.dataset import Array
from validation_assets.records.hashing import stream
from validation_assets.records.model import Model

_NEAR_MISSES = {
    "starts a day early": (-1, 0),
    "starts a day late": (1, 0),
    "includes the day of the cutoff": (0, 1),
    "ends a day early": (0, -1),
    "is a day late": (1, 1),
    "is a day early": (-1, -1),
}


class EventKind(Model):
    """A table of events with the entity's key, a `date` and, if asked for, an `amount`."""

    per_month: float = Field(2, gt=0, le=300)
    """Events an entity in 30 days, on average. Entities differ, and some have none."""
    amount: Feature | None = None
    windows: tuple[Days, ...] = Field((30, 90), min_length=1)
    after_cutoff: float = Field(1, ge=0, le=100)
    """How many times as often positive entities have these events after the cutoff."""

    @field_validator("amount")
    @classmethod
    def _is_a_plain_number(cls, amount: Feature | None) -> Feature | None:
        if amount and (amount.categories or amount.missing or amount.correlated):
            raise ValueError("an amount is a number, without gaps or correlations.")
        return amount

    def summable(self, table: str) -> dict[str, tuple[int, bool]]:
        """The aggregates that effects may name, each with its window and whether it sums the amount."""
        kinds = {"count": False} | ({"amount_sum": True} if self.amount else {})
        return {
            f"{table}_{kind}_{days}d": (days, sums) for days in self.windows for kind, sums in kinds.items()
        }


@dataclass(frozen=True)
class EventHistory:
    entities: int
    entity: Array
    day: Array
    amount: Array

    @classmethod
    def draw(
        cls, counts: Array, days: tuple[int, int], amount: Feature | None, seed: int, *name: str
    ) -> "EventHistory":
        """`counts` events for each entity, with `days[0] <= day < days[1]`."""
        entity = np.repeat(np.arange(len(counts)), counts)
        draws = stream(seed, *name, "amounts").standard_normal(len(entity))
        amounts = (amount or Feature()).values(draws).to_numpy()
        return cls(len(counts), entity, stream(seed, *name, "days").integers(*days, len(entity)), amounts)

    def __add__(self, other: "EventHistory") -> "EventHistory":
        pairs = ((getattr(self, name), getattr(other, name)) for name in ("entity", "day", "amount"))
        return EventHistory(self.entities, *map(np.concatenate, pairs))

    def total(self, start: int, end: int, sums: bool) -> Array:
        inside = (self.day >= start) & (self.day < end)
        weights = self.amount[inside] if sums else None
        return np.bincount(self.entity[inside], weights, self.entities).astype(np.float64).round(9)

    def aggregates(self, table: str, kind: EventKind) -> dict[str, pd.Series]:
        """Computed here and not by `prepare_table`, which they are there to test."""
        found = {
            name: pd.Series(self.total(-days, 0, sums)) for name, (days, sums) in kind.summable(table).items()
        }
        for days in kind.windows if kind.amount else ():
            counts = found[f"{table}_count_{days}d"]
            found[f"{table}_amount_mean_{days}d"] = found[f"{table}_amount_sum_{days}d"] / counts.mask(
                counts == 0
            )
        latest, past = np.full(self.entities, np.nan), self.day < 0
        np.fmin.at(latest, self.entity[past], -self.day[past].astype(np.float64))
        return found | {f"{table}_days_since_last": pd.Series(latest)}

    def near_misses(self, days: int, sums: bool) -> dict[str, Array]:
        return {fault: self.total(start - days, end, sums) for fault, (start, end) in _NEAR_MISSES.items()}
