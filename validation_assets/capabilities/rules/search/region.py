"""The inputs that one rule speaks of, from each starting row, and how far the model strays on them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np

from validation_assets.capabilities.rules.domain.arithmetic import derive
from validation_assets.capabilities.rules.domain.formula import code_of, parse_formula
from validation_assets.capabilities.rules.domain.moves import Move
from validation_assets.capabilities.rules.domain.schema import Rule
from validation_assets.capabilities.rules.search.axis import axis_of
from validation_assets.capabilities.rules.search.starts import Starts, admits, holds, range_name
from validation_assets.records.dataset import Array

_ROUNDING, _SINGLE_ROUNDING = 1e-9, 1e-6


class Region:
    """A point holds a value for each of `axes`. Its starting row is a position in `starts`."""

    def __init__(self, starts: Starts, rule: Rule) -> None:
        self.starts, self.rule, self.demand = starts, rule, rule.demand
        domain, moves, free = starts.domain, rule.moves, starts.domain.free_in(rule)
        self.axes = [
            axis_of(name, domain.variables[name], moves.get(name, Move("cst")), starts.values[name])
            for name in free
        ]
        self.followers = [
            axis_of(name, domain.variables[name], moves.get(name), starts.values[name])
            for name in domain.following(free)
        ]
        self.origin = np.column_stack([axis.start for axis in self.axes])
        changing = {axis.name for axis in (*self.axes, *self.followers)}
        self.constraints = {
            name: each.formula
            for name, each in domain.constraints.items()
            if parse_formula(each.formula).names & changing
        }
        formulas = [*self.constraints.values(), *(domain.derived[axis.name] for axis in self.followers)]
        self.fixed = sorted({name for text in formulas for name in parse_formula(text).names} - changing)
        self.drivers = [at for at, axis in enumerate(self.axes) if axis.is_premise] or list(range(len(free)))

        classes, target = starts.schema.classes, domain.variables[domain.target]
        self.scale = 1 if classes else target.width
        self.tolerance = target.insignificant_variation * self.scale
        if rule.label is not None:
            self.watched = [[code_of(label) for label in classes].index(code_of(rule.label))]
        else:
            self.watched = list(range(len(classes))) if len(classes) > 2 else [-1]

    @cached_property
    def before(self) -> Array:
        return self.starts.answers[:, self.watched]

    @cached_property
    def noise(self) -> Array:
        """For each starting row, the largest deviation that is only rounding."""
        size = np.abs(self.before).max(axis=1)
        largest = size[np.isfinite(size)].max(initial=0)
        if any(map(_is_single_precision, self.starts.answers.T)):
            return np.full(len(size), _SINGLE_ROUNDING * (1 if self.starts.schema.classes else largest))
        # A generous range for the target must not make real changes count as none.
        return np.asarray(_ROUNDING * (size + 1e-3 * min(self.scale, max(1, largest))))

    @cached_property
    def can_move(self) -> Array:
        """False at the top of a range, where no whole number is in reach, and where a premise is blank."""
        empty = np.any([axis.low > axis.high for axis in (*self.axes, *self.followers)], axis=0)
        axes = [self.axes[at] for at in self.drivers] if self.demand in ("inc", "dec") else self.axes
        leaves = np.any([(axis.low < axis.start) | (axis.high > axis.start) for axis in axes], axis=0)
        return np.asarray(leaves & ~empty)

    def nearest(self, rows: Array, points: Array) -> Array:
        return np.column_stack([axis.nearest(rows, points[:, at]) for at, axis in enumerate(self.axes)])

    def values(self, rows: Array, points: Array) -> dict[str, Array]:
        """The points by name, with what is derived from them and the columns that formulas read."""
        values = {name: self.starts.values[name][rows] for name in self.fixed}
        values |= {axis.name: points[:, at] for at, axis in enumerate(self.axes)}
        for axis in self.followers:
            values[axis.name] = derive(self.starts.domain.variables[axis.name], values, len(rows))
        return values

    def answers(self, rows: Array, values: Mapping[str, Array], kept: Array | slice = slice(None)) -> Array:
        changes = {axis.name: values[axis.name][kept] for axis in (*self.axes, *self.followers)}
        return self.starts.ask(rows[kept], changes)[:, self.watched]

    def deviation(self, rows: Array, after: Array) -> Array:
        """How far each answer lies beyond what the rule allows, in its own units. Above 0 violates it."""
        change = after - self.before[rows]
        against = (
            np.abs(change)
            if self.demand == "cst"
            else change * (-1 if self.demand in ("inc", "nodec") else 1)
        )
        excess = (against + (self.tolerance if self.demand in ("inc", "dec") else -self.tolerance)).max(
            axis=1
        )
        noise = self.noise[rows]
        return np.where(np.isfinite(excess), np.where(excess > noise, excess, np.minimum(excess, 0)), np.nan)

    def measure(self, rows: Array, points: Array, refusals: Counter[str] | None = None) -> Array:
        """Each point's deviation: -inf where it is infeasible and was not predicted, NaN where unanswered."""
        deviation = np.full(len(rows), -np.inf)
        for first in range(0, len(rows), self.starts.batch):
            part = slice(first, first + self.starts.batch)
            values, feasible = self.values(rows[part], points[part]), np.ones(len(rows[part]), dtype=bool)
            for name, met in self._conditions(rows[part], values):
                feasible &= met
                if refusals is not None:
                    refusals[name] += int(len(met) - met.sum())
            kept = slice(None) if feasible.all() else np.flatnonzero(feasible)
            deviation[part][kept] = self.deviation(rows[part][kept], self.answers(rows[part], values, kept))
        return deviation

    def in_domain(self, rows: Array, values: Mapping[str, Array]) -> Array:
        """Whether the points can occur at all, whatever the rule's premises."""
        variables = self.starts.domain.variables
        met = [holds(formula, values, len(rows)) for formula in self.constraints.values()]
        met += [
            admits(variables[a.name], values[a.name]) | np.isnan(a.start[rows])
            for a in (*self.axes, *self.followers)
        ]
        return np.asarray(np.all(met, axis=0))

    def _conditions(self, rows: Array, values: Mapping[str, Array]) -> Iterator[tuple[str, Array]]:
        for name, formula in self.constraints.items():
            yield name, holds(formula, values, len(rows))
        for axis in (*self.followers, *(axis for axis in self.axes if axis.excluded)):
            own = range_name(axis.name, self.starts.domain.variables[axis.name])
            named = axis.name in self.rule.premises
            yield f"premise on {axis.name}" if named else own, axis.allows(rows, values[axis.name])
        if self.demand in ("inc", "dec"):
            # An answer cannot be asked to change when the input has not.
            drivers = [self.axes[at] for at in self.drivers]
            yield (
                "no premise moved",
                np.any([np.abs(values[a.name] - a.start[rows]) > 0 for a in drivers], axis=0),
            )


def _is_single_precision(answers: Array) -> bool:
    """All fit a 32-bit float, and not merely by being whole numbers or short fractions."""
    answers = answers[np.isfinite(answers)]
    digits = np.frexp(answers)[0]
    return bool((digits * 2**24 % 1 == 0).all() and ((digits * 2**20 % 1 != 0) & (answers % 0.25 != 0)).any())
