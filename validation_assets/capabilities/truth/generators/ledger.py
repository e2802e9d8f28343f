"""Payments that add up, to the cent, to totals that the case states."""

from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from validation_assets.capabilities.truth.generators.base import Generator, Planted
from validation_assets.capabilities.truth.generators.table import FIRST_DAY, serial_keys
from validation_assets.capabilities.truth.prepare_task import Days, Events, LabelWindow, PrepareTask
from validation_assets.records import limits
from validation_assets.records.hashing import stream
from validation_assets.records.model import Label

_PAYMENTS = 3
"""An account's payments in a period, on average."""


class Ledger(Generator):
    """`account` has a row for each account and period. Its target `revenue` is that period's `payments`."""

    shape: str = "ledger"
    rows: int = Field(400, ge=20)
    """How many accounts."""
    days: Days = 30
    """The length of a period. The first starts on 1 January 2025."""
    totals: dict[Label, tuple[Annotated[float, Field(gt=0, le=1e12)], ...]] = Field(min_length=1)
    """Each segment's revenue in each period."""

    @model_validator(mode="after")
    def _is_a_grid(self) -> Self:
        if len(lengths := {len(periods) for periods in self.totals.values()}) > 1 or not (
            periods := max(lengths)
        ):
            raise ValueError("every segment needs one total for each period.")
        if len(self.totals) > self.rows:
            raise ValueError("there are more segments than accounts.")
        limits.refuse_above(limits.ROWS, self.rows * (periods + 2) * _PAYMENTS, "payments")
        return self

    @property
    def group(self) -> str:
        return "account_id"

    def task(self) -> PrepareTask:
        return PrepareTask(
            entities="account",
            key="account_id",
            cutoff="cutoff",
            events=(Events(table="payments", time="date", windows=(self.days,)),),
            label=LabelWindow(
                table="payments", time="date", days=self.days, aggregate="sum", column="amount"
            ),
            target="revenue",
            kind="regression",
        )

    def plant(self, seed: int) -> Planted:
        known, random = np.array(list(self.totals.values())), stream(seed, "ledger")
        # One more period at each end gives the first cutoff a past and the last window an outside.
        cents = np.pad((known * 100).round().astype(np.int64), ((0, 0), (1, 1)), mode="edge")
        segments, periods = cents.shape
        segment, size = np.arange(self.rows) % segments, random.lognormal(0, 0.5, self.rows)
        counts = random.poisson(_PAYMENTS, (self.rows, periods))
        counts[:segments] += 1
        account, period = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), periods)
        weight, paid = size[account] * random.gamma(4, size=len(account)), np.zeros(len(account), np.int64)
        for (own, when), members in pd.Series(paid).groupby([segment[account], period]).indices.items():
            paid[members] = random.multinomial(cents[own, when], weight[members] / weight[members].sum())

        day, names = np.timedelta64(1, "D"), serial_keys("account", self.rows)
        starts = FIRST_DAY + (np.arange(periods) - 1) * self.days * day
        dates = starts[period] + random.integers(0, self.days, len(account)) * day
        payments = pd.DataFrame({"account_id": names[account], "date": dates, "amount": paid / 100})
        accounts = pd.DataFrame(
            {"account_id": names, "segment": pd.Categorical.from_codes(segment, list(self.totals))}
        ).merge(pd.DataFrame({"cutoff": starts[1:-1]}), how="cross")
        revenue = np.bincount(account * periods + period, paid, counts.size).reshape(counts.shape) / 100
        totals = pd.MultiIndex.from_product([self.totals, starts[1:-1]], names=["segment", "cutoff"])
        in_source = [self._total(payments, accounts, *cell) for cell in totals]
        return Planted(
            tables={
                "account": accounts,
                "payments": payments.sort_values("date", kind="stable", ignore_index=True),
            },
            labels=pd.Series(revenue[:, 1:-1].ravel()),
            features=accounts[["segment"]],
            totals=totals.to_frame(index=False).assign(known=known.ravel(), source=in_source),
            segment="segment",
        )

    def _total(
        self, payments: pd.DataFrame, accounts: pd.DataFrame, segment: str, start: pd.Timestamp
    ) -> float:
        """From the tables as they are handed over, and not from the arrays that made them."""
        inside = payments[
            payments["date"].between(start, start + pd.Timedelta(days=self.days), inclusive="left")
        ]
        members = accounts.loc[accounts["segment"] == segment, "account_id"]
        return float(inside.loc[inside["account_id"].isin(members), "amount"].sum())
