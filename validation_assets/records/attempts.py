"""How many candidates have been tried on the same held-out rows."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from validation_assets.records.finding import Finding

COUNTED_BUDGET = 20
"""Rows whose attempts are counted are spent after so many."""


@dataclass(frozen=True)
class AttemptCount:
    seen: int
    """Distinct candidates so far, this one included."""
    turn: int
    """This one's place among them, from 1. It keeps its place when it is tried again."""


def tally_in(findings: Iterable[Finding]) -> AttemptCount | None:
    """The tally that a run's `attempts` finding recorded."""
    counted = (each.details for each in findings if each.check == "attempts" and "turn" in each.details)
    return next((AttemptCount(details["candidates"], details["turn"]) for details in counted), None)


@dataclass(frozen=True)
class Attempt:
    """One backend, tried as a candidate."""

    backend: str
    declared: int | Literal["counted"] | None = None
    tally: AttemptCount | None = None
    """None where there is no store to keep one."""

    @property
    def one_of(self) -> int:
        """Its intervals get this fraction of the error rate, by Bonferroni's inequality.

        Counted, the k-th gets 1/k² of 2.5%: the first loses nothing, and all together get 4% at most.
        """
        if self.declared == "counted":
            return min(self.tally.turn, COUNTED_BUDGET) ** 2 if self.tally else 1
        return self.declared or 1

    @property
    def budget(self) -> int | None:
        return COUNTED_BUDGET if self.declared == "counted" else self.declared
