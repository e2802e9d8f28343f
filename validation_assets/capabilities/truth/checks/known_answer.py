from collections.abc import Iterator
from typing import Annotated, Self

import pandas as pd
from pydantic import BeforeValidator, Field, FiniteFloat, model_validator

from validation_assets.capabilities.truth.checks.model_check import exactly, near
from validation_assets.checks.base import Check, Output
from validation_assets.records.errors import unknown_name
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Finding
from validation_assets.records.grouping import derive_group, spelled
from validation_assets.records.verdict import Verdict
from validation_assets.stats.metrics import METRICS, unknown_metric

_STATISTICS = ("rows", "sum", "mean", "min", "max")
_ROUNDING = 1e-9


class KnownAnswer(Check):
    """Asserts that one number is what it should be: a row count, a statistic of a column, or a metric.

    It works on any table. A metric passes only if its whole interval is within the tolerance. A figure worked
    out elsewhere catches what no general check can. If they differ, compare the rows that each counts.
    """

    check: str = "known_answer"
    of: str
    """`rows`, `sum`, `mean`, `min`, `max`, or the name of a metric."""
    equals: FiniteFloat
    tolerance: FiniteFloat = Field(0, ge=0)
    """In the number's own unit."""
    column: str | None = None
    """For a statistic. By default the target."""
    where: dict[str, Annotated[str, BeforeValidator(spelled)]] = Field(default_factory=dict)
    """Only the rows with these values. A date is written as 2025-01-31."""
    backend: str | None = None
    """For a metric. By default every backend."""

    family = "truth"
    kind = "canonical"

    @model_validator(mode="after")
    def _names_one_number(self) -> Self:
        if self.of not in _STATISTICS and self.of not in METRICS:
            raise ValueError(unknown_metric(self.of, _STATISTICS, "a statistic or a metric"))
        unused = ("column", "where") if self.of in METRICS else ("backend", *["column"] * (self.of == "rows"))
        if idle := [name for name in unused if getattr(self, name)]:
            raise ValueError(f'"{idle[0]}" would do nothing for "{self.of}".')
        return self

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        if self.of not in METRICS:
            yield self._statistic(evidence)
            return
        found = [
            each
            for each in evidence.metrics
            if each.metric == self.of and self.backend in (None, each.backend)
        ]
        if not found:
            yield self.finding(
                Verdict.NOT_CHECKED, f"No {self.of} of {self.backend or 'a backend'} was measured."
            )
        for each in found:
            message = self._message(f"The {self.of} of {each.backend}", each.value)
            yield near(
                self, each, self.equals, self.tolerance, message, backend=each.backend, subject=(self.of,)
            )

    def _statistic(self, evidence: Evidence) -> Finding:
        table, name = evidence.examples, self.column or evidence.facts.target
        if "Smoke run" in evidence.facts.stamps:
            return self.finding(Verdict.NOT_CHECKED, "A smoke run holds only some of the rows.")
        if absent := [column for column in (name, *self.where) if column not in table]:
            return self.finding(Verdict.NOT_CHECKED, unknown_name(absent[0], "a column", table))
        for column, wanted in self.where.items():
            own = table[column]
            is_date = own.dtype.kind == "M"
            table = table[own == pd.Timestamp(wanted) if is_date else derive_group(own, None) == wanted]
        numbers = pd.to_numeric(table[name].dropna().astype(object), errors="coerce")
        if self.of != "rows" and (numbers.empty or numbers.isna().any() or table[name].dtype.kind == "M"):
            return self.finding(
                Verdict.NOT_CHECKED, f"{name} holds no numbers in the {len(table):,} rows chosen."
            )
        value = float(len(table) if self.of == "rows" else numbers.agg(self.of))
        what = "The number of rows" if self.of == "rows" else f"The {self.of} of {name}"
        scope = " and ".join(f"{column} is {wanted}" for column, wanted in self.where.items())
        message = self._message(f"{what} where {scope}" if scope else what, value)
        tolerance = self.tolerance + _ROUNDING * abs(self.equals)
        subject = (self.of if self.of == "rows" else name, *self.where.values())
        return near(self, exactly(value), self.equals, tolerance, message, subject=subject)

    def _message(self, what: str, value: float | None) -> str:
        found = "undefined" if value is None else f"{value:,.10g}"
        margin = f" ± {self.tolerance:g}" if self.tolerance else ""
        return f"{what} is {found}, and should be {self.equals:,.10g}{margin}."
