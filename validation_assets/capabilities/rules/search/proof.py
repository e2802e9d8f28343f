"""Proofs by enumeration. A tree ensemble is constant between its thresholds, so one point speaks for a cell.

Constraints and derived variables cut through cells. There the model is asked about every cell that interval
arithmetic cannot rule out, which is more than can occur: such a cell may cost a proof, but never fakes one.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from validation_assets.capabilities.rules.domain.formula import parse_formula
from validation_assets.capabilities.rules.search.axis import Axis
from validation_assets.capabilities.rules.search.hunt import Hunt
from validation_assets.capabilities.rules.search.intervals import Span, enclose, stays_blank
from validation_assets.capabilities.rules.search.region import Region
from validation_assets.records.dataset import Array


@dataclass(frozen=True)
class Cuts:
    """An axis in numbered cells, on each of which the model is constant."""

    axis: Axis
    thresholds: Array | None
    """None where the model promises nothing, so that each value is a cell of its own."""

    @classmethod
    def of(cls, axis: Axis, thresholds: Array | None) -> "Cuts":
        if axis.values is not None:
            return cls(axis, axis.values)
        return cls(
            axis, np.unique(np.floor(thresholds)) if axis.whole and thresholds is not None else thresholds
        )

    def count(self, span: Span) -> Array:
        if self.thresholds is not None:
            count = (
                np.searchsorted(self.thresholds, span.high) - np.searchsorted(self.thresholds, span.low) + 1.0
            )
        else:
            count = span.high - span.low + 1 if self.axis.whole else np.where(span.is_point, 1, np.inf)
        return np.where(np.isnan(span.low), 1, np.where(span.low > span.high, 0, count))

    def cell(self, span: Span, offset: Array) -> Span:
        """The part of `span` in its cell number `offset`. A threshold belongs to the cell below it."""
        if self.thresholds is None:
            return Span(span.low + offset, span.low + offset)
        edges = np.concatenate([[-np.inf], self.thresholds, [np.inf]])
        number = np.searchsorted(self.thresholds, span.low) + offset
        high = np.minimum(edges[number + 1], span.high)
        if self.axis.values is not None:
            return Span(high, high)
        above = edges[number] + 1 if self.axis.whole else np.nextafter(edges[number], np.inf)
        return Span(np.maximum(above, span.low), high)


def prove(
    hunt: Hunt, rows: Array, thresholds: Mapping[str, Array] | None, allowance: int, budget: int
) -> Array:
    """For each starting row, whether no point of its region violates the rule. Violations go to `hunt`.

    Of `rows`, the cheapest are enumerated until `allowance` cells are spent. A model that gives no
    thresholds can be exhausted only where the region has at most `budget` points.
    """
    region, known = hunt.region, thresholds or {}
    read = region.starts.schema.features

    def cuts(axis: Axis) -> Cuts:
        return Cuts.of(axis, known.get(axis.name) if axis.name in read else np.empty(0))

    free, derived = [cuts(axis) for axis in region.axes], [cuts(axis) for axis in region.followers]
    sizes = np.prod([cut.count(Span(cut.axis.low[rows], cut.axis.high[rows])) for cut in free], axis=0)
    order = np.argsort(sizes, kind="stable")
    affordable = (np.cumsum(sizes[order]) <= allowance) & (
        (sizes[order] <= budget) | (thresholds is not None)
    )
    rows = np.sort(rows[order[affordable]])
    clean = np.zeros(len(region.starts), dtype=bool)
    clean[rows] = True
    spare = np.full(len(clean), allowance / max(len(rows), 1))

    spans = [Span(cut.axis.low[rows], cut.axis.high[rows]) for cut in free]
    for boxes, cells in _cells(free, spans, region.starts.batch):
        owners = rows[boxes]
        points = np.column_stack([_middle(cut, cell) for cut, cell in zip(free, cells, strict=True)])
        answered = np.isfinite(hunt.attempt(owners, points))
        clean &= ~hunt.found & (hunt.counts["unanswered"] == 0)
        is_point = ~np.any([cell.low < cell.high for cell in cells], axis=0)
        open_ = clean[owners] & ~is_point & (~answered | any(cut.axis.name in read for cut in derived))
        if open_.any():
            doubtful = {cut.axis.name: _taken(cell, open_) for cut, cell in zip(free, cells, strict=True)}
            clean[_suspects(region, owners[open_], points[open_], doubtful, derived, spare)] = False
    return clean


def _suspects(
    region: Region,
    owners: Array,
    points: Array,
    cells: dict[str, Span],
    derived: Sequence[Cuts],
    spare: Array,
) -> Array:
    """The owners of cells in which a violation cannot be ruled out. Takes what that costs from `spare`."""
    spans = cells | {name: Span(own := region.starts.values[name][owners], own) for name in region.fixed}
    blank = {name: np.isnan(span.low) for name, span in spans.items()}
    possible, unbounded = np.ones(len(owners), dtype=bool), np.zeros(len(owners), dtype=bool)
    for axis in region.followers:
        term = parse_formula(region.starts.domain.derived[axis.name])
        blank[axis.name] = stays_blank(term, blank) | np.isnan(axis.low[owners])
        if axis.name in region.starts.schema.features:
            unbounded |= np.isnan(axis.start[owners]) & ~blank[axis.name]
        low, high = enclose(term, spans)
        if region.starts.domain.variables[axis.name].type == "INT":
            low, high = np.rint(low), np.rint(high)
        # Outside its own ends a derived value is infeasible, so they hold where nothing else is known.
        span = Span(np.fmax(low, axis.low[owners]), np.fmin(high, axis.high[owners]))
        spans[axis.name] = span.unless(np.isnan(axis.start[owners]))
        possible &= ~(span.low > span.high)
    for formula in region.constraints.values():
        possible &= ~enclose(parse_formula(formula), spans).is_false

    sizes = np.prod([np.ones(len(owners)), *(cut.count(spans[cut.axis.name]) for cut in derived)], axis=0)
    np.subtract.at(spare, owners[possible], sizes[possible])
    suspects = [owners[(spare[owners] < 0) | (possible & unbounded)]]
    kept = np.flatnonzero(possible & (spare[owners] >= 0))
    parts = _cells(derived, [_taken(spans[cut.axis.name], kept) for cut in derived], region.starts.batch)
    for boxes, inner in parts if derived else [(np.arange(len(kept)), [])]:
        rows = owners[kept[boxes]]
        values = {axis.name: points[kept[boxes], at] for at, axis in enumerate(region.axes)}
        values |= {cut.axis.name: _middle(cut, cell) for cut, cell in zip(derived, inner, strict=True)}
        suspects.append(rows[~(region.deviation(rows, region.answers(rows, values)) <= 0)])
    return np.concatenate(suspects)


def _cells(cuts: Sequence[Cuts], spans: Sequence[Span], batch: int) -> Iterator[tuple[Array, list[Span]]]:
    """Every cell of every box, in batches: the box that each lies in, and its stretch on each axis."""
    counts = [cut.count(span).astype(np.int64) for cut, span in zip(cuts, spans, strict=True)]
    edges = np.concatenate([[0], np.cumsum(np.prod(counts, axis=0))])
    for first in range(0, edges[-1], batch):
        numbers = np.arange(first, min(first + batch, edges[-1]))
        boxes = np.searchsorted(edges, numbers, side="right") - 1
        rest, cells = numbers - edges[boxes], []
        for cut, span, count in zip(cuts, spans, counts, strict=True):
            rest, offset = np.divmod(rest, count[boxes])
            cells.append(cut.cell(_taken(span, boxes), offset))
        yield boxes, cells


def _middle(cut: Cuts, cell: Span) -> Array:
    middle = cell.low + (cell.high - cell.low) / 2
    return np.asarray(np.floor(middle) if cut.axis.whole else middle)


def _taken(span: Span, which: Array) -> Span:
    return Span(span.low[which], span.high[which])
