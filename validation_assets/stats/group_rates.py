"""How often each protected group gets the favourable decision, rightly or not, and what a swap changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.estimate import Estimate
from validation_assets.stats.pairing import Pairing
from validation_assets.stats.protected import ProtectedGroups
from validation_assets.stats.spread import LEVEL
from validation_assets.stats.subgroups import Excess, Subgroup

RateName = Literal["favourable", "wrongly_refused", "wrongly_favoured"]
RATES: tuple[RateName, ...] = ("favourable", "wrongly_refused", "wrongly_favoured")
HARMS: tuple[RateName, ...] = ("favourable", "wrongly_refused")
"""The rates in which a swap can harm a group."""
_MARGIN_SHARE, _LEAST_MARGIN, _MOST_MARGIN = 0.2, 0.005, 0.03


def shared_level(count: int, level: float = LEVEL) -> float:
    """Bonferroni's: so many intervals at this level hold together at `level`."""
    return 1 - (1 - level) / max(count, 1)


def default_harm_margin(favoured: float) -> float:
    """From the share of rows that get the favourable decision."""
    return round(min(max(_MARGIN_SHARE * min(favoured, 1 - favoured), _LEAST_MARGIN), _MOST_MARGIN), 3)


@dataclass(frozen=True)
class Treatment:
    """The candidate's decisions, by group. Ask the pairing for its `obstacle` first."""

    pairing: Pairing
    groups: ProtectedGroups
    favourable: int
    """The position of the class that a person would wish to be given."""

    @cached_property
    def members(self) -> list[Array]:
        codes = self.groups.codes[self.pairing.stacked[0]]
        return [codes == code for code in range(len(self.groups.labels))]

    @cached_property
    def sizes(self) -> list[int]:
        """Tested rows in each group."""
        return list(np.bincount(self.groups.codes[self.pairing.tested], minlength=len(self.members)).tolist())

    @cached_property
    def _deserving(self) -> Array:
        return np.asarray(self.pairing.y[self.pairing.stacked[0]] == self.favourable)

    def _among(self, rate: RateName) -> Array:
        if rate == "favourable":
            return np.ones_like(self._deserving)
        return self._deserving if rate == "wrongly_refused" else ~self._deserving

    def rates(self, rate: RateName) -> list[Subgroup]:
        """One a group. `.rate(level)` gives the estimate."""
        favoured = self.pairing.stacked_decisions[1] == self.favourable
        events, among = ~favoured if rate == "wrongly_refused" else favoured, self._among(rate)
        return [Subgroup(self.pairing, events, member & among) for member in self.members]

    def calibration(self, level: float) -> list[Estimate]:
        """The mean probability of the favourable class less its share of the outcomes, in each group."""
        answers = self.pairing.stacked[2]
        stated = (np.column_stack([1 - answers, answers]) if answers.ndim == 1 else answers)[
            :, self.favourable
        ]
        errors, found = stated - self._deserving, []
        for member in self.members:
            share = Subgroup(self.pairing, self._deserving, member).rate(level)
            if share.value is not None and share.low is not None and share.high is not None:
                gap = Subgroup(self.pairing, errors, member)
                low, high = gap.spread.around(gap.mean, level)
                # Where outcomes are all alike, their spread says nothing, and the rate's own bounds do.
                low = max(min(low, gap.mean - (share.high - share.value)), -1)
                high = min(max(high, gap.mean + (share.value - share.low)), 1)
                share = share.model_copy(update={"value": gap.mean, "low": low, "high": high})
            found.append(share)
        return found

    def harms(self, rate: RateName) -> list[Excess]:
        """The favourable decisions that each group loses in the swap, beyond what all others lose."""
        old, new = (decided == self.favourable for decided in self.pairing.stacked_decisions)
        lost, among = old.astype(np.int8) - new, self._among(rate)
        return [
            Excess(
                Subgroup(self.pairing, lost, member & among), Subgroup(self.pairing, lost, ~member & among)
            )
            for member in self.members
        ]

    def harm_margins(self, rate: RateName) -> list[float]:
        """One a group: a fifth of the incumbent's rarer decision, or of the group's own favourable rate.

        Three points would hide a rate of 5% being halved.
        """
        favoured, among = self.pairing.stacked_decisions[0] == self.favourable, self._among(rate)
        everyone = Subgroup(self.pairing, favoured, among)
        overall = default_harm_margin(everyone.mean if everyone.units else 0.0)
        return [
            overall if group.too_few else min(overall, default_harm_margin(min(group.mean, 0.5)))
            for group in (Subgroup(self.pairing, favoured, member & among) for member in self.members)
        ]

    @cached_property
    def independent(self) -> bool:
        """No unit, period or refitted model is common to two groups."""
        units = self.pairing.units(self.pairing.stacked[0])
        shared = sum(np.bincount(units, member) > 0 for member in self.members)
        return not (self.pairing.learners or self.pairing.periodic) and int(np.max(shared)) < 2


def harm_bounds(harms: Sequence[Excess], family: int, level: float = LEVEL) -> list[Estimate]:
    """Any of a `family` could raise a false alarm, so the lower bounds hold together.

    A PASS needs every upper bound, which therefore need no such correction (Berger, 1982).
    """
    return [
        harm.at(level).model_copy(update={"low": harm.at(shared_level(family, level)).low}) for harm in harms
    ]
