"""Where one variable may go from each starting row."""

from dataclasses import dataclass

import numpy as np

from validation_assets.capabilities.rules.domain.moves import SELECTIONS, Move
from validation_assets.capabilities.rules.domain.schema import Variable
from validation_assets.records.dataset import Array

_MOST_LISTED = 1_000
_SLACK = 1e-9  # 0.1 * 30 must count as 3


@dataclass(frozen=True)
class Axis:
    name: str
    start: Array
    low: Array
    high: Array
    """Both ends can be taken. Where `low > high` the row cannot move; a blank has blank ends."""
    whole: bool
    ordered: bool
    is_premise: bool
    """Otherwise it moves only insignificantly."""
    values: Array | None = None
    """The only values that it may take, sorted."""
    excluded: tuple[float, ...] = ()
    """Values to avoid, in a range too wide to list."""

    def at(self, rows: Array, unit: Array) -> Array:
        """The values at `unit`, which runs from 0 to 1 over each row's own stretch."""
        if self.values is None and not self.whole:
            low, high = self.low[rows], self.high[rows]
            return np.asarray(np.minimum(low + unit * (high - low), high))
        first, last = self._steps(self.low[rows]), self._steps(self.high[rows])
        steps = np.minimum(first + np.floor(unit * (last - first + 1)), last)
        if self.values is None:
            return np.asarray(steps)
        return np.where(np.isnan(self.low[rows]), np.nan, self.values.take(steps.astype(int), mode="clip"))

    def unit(self, rows: Array, values: Array) -> Array:
        """The inverse of `at`. A value outside a row's stretch goes to its nearer end."""
        first, last, steps = self._steps(self.low[rows]), self._steps(self.high[rows]), self._steps(values)
        step = float(self.whole or self.values is not None)
        span = last - first + step
        unit = (steps - first + step / 2) / np.where(span > 0, span, 1)
        return np.asarray(np.nan_to_num(np.clip(unit, 0, 1)))

    def nearest(self, rows: Array, values: Array) -> Array:
        """Values that the rows may take: those given, where they are allowed."""
        values = np.clip(np.rint(values) if self.whole else values, self.low[rows], self.high[rows])
        if self.values is None:
            return np.asarray(values)
        return np.where(np.isnan(values), np.nan, self.values.take(self._steps(values), mode="clip"))

    def allows(self, rows: Array, values: Array) -> Array:
        inside = (values >= self.low[rows]) & (values <= self.high[rows]) & ~np.isin(values, self.excluded)
        inside &= True if self.values is None else np.isin(values, self.values)
        return np.asarray(inside | (np.isnan(values) & np.isnan(self.start[rows])))

    def _steps(self, values: Array) -> Array:
        return values if self.values is None else np.searchsorted(self.values, values)


def axis_of(name: str, variable: Variable, move: Move | None, start: Array) -> Axis:
    """`move` is None for a derived variable that no premise names, which only its range holds."""
    whole, values = variable.type == "INT" and not variable.values, np.array(variable.codes)
    floor, ceiling = variable.bounds
    excluded: tuple[float, ...] = ()
    low, high = np.full(len(start), floor), np.full(len(start), ceiling)
    if move and move.op in SELECTIONS:
        named = [variable.code_named(literal) for literal in move.values]
        if move.op in ("eq", "in"):
            values, whole = np.unique(named), False
        elif variable.values:
            values = np.setdiff1d(values, named)
        elif whole and len(named) <= variable.width <= _MOST_LISTED:
            values, whole = np.setdiff1d(np.arange(np.ceil(floor), np.floor(ceiling) + 1), named), False
        else:
            excluded = tuple(named)
    elif move and not (variable.type == "CAT" and move.op == "var"):
        reach = _reach(variable, move.op, start, discrete=whole or bool(variable.values))
        low, high = np.maximum(reach[0], floor), np.minimum(reach[1], ceiling)

    if len(values):
        padded = np.concatenate([[-np.inf], values, [np.inf]])
        low = padded[np.searchsorted(values, low) + 1]
        high = padded[np.searchsorted(values, high, side="right")]
    elif whole:
        low, high = np.ceil(low), np.floor(high)
    is_premise = move is not None and move.op != "cst"
    # A derived value may start as 0 / 0, and become a number once its inputs move.
    blank = np.isnan(start) & (move is not None)
    ends = (np.inf, -np.inf) if is_premise else (np.nan, np.nan)
    low, high = np.where(blank, ends[0], low), np.where(blank, ends[1], high)
    listed = values if len(values) else None
    return Axis(name, start, low, high, whole, variable.type != "CAT", is_premise, listed, excluded)


def _reach(variable: Variable, op: str, start: Array, *, discrete: bool) -> tuple[Array, Array]:
    slack = _SLACK * discrete
    least = variable.variation_limits[0] * variable.width * (1 - slack)
    most = variable.variation_limits[1] * variable.width * (1 + slack)
    nudge = variable.insignificant_variation * variable.width * (1 + slack)
    if op == "inc":
        return np.maximum(start + least, np.nextafter(start, np.inf)), start + most
    if op == "dec":
        return start - most, np.minimum(start - least, np.nextafter(start, -np.inf))
    return start - (most if op in ("noinc", "var") else nudge), start + (
        most if op in ("nodec", "var") else nudge
    )
