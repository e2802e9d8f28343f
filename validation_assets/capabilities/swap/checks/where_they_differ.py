from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from validation_assets.capabilities.swap.checks.changes import changes_in, target_spread
from validation_assets.capabilities.swap.conditions import Clause, ConditionSearch
from validation_assets.checks.base import Output
from validation_assets.checks.paired import Positive, QualityCheck, shown, with_interval
from validation_assets.records.dataset import Array
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Table
from validation_assets.records.finding import Finding
from validation_assets.records.hashing import stream
from validation_assets.records.long_arrays import picked, shuffled
from validation_assets.stats.folds import measure, scorers_by_fold
from validation_assets.stats.gap import gap_interval
from validation_assets.stats.group_rates import shared_level
from validation_assets.stats.metrics import METRICS, Metric, UndefinedError, default_metric
from validation_assets.stats.pairing import Pairing
from validation_assets.stats.slices import with_usable_folds
from validation_assets.stats.subgroups import Excess, Subgroup

_MOST_CONDITIONS, _FEWEST_ROWS, _MOST_SEARCHED, _MOST_MEASURED = 3, 100, 10_000, 50_000
_FEWEST_IN_A_CONDITION = 30
_WORSE, _CHANGED = "is worse", "answers differently"
_LEVEL = shared_level(2 * _MOST_CONDITIONS)

Condition = tuple[Clause, ...]


@dataclass(frozen=True)
class _Difference:
    condition: Condition
    how: str
    rows: int
    drop: Estimate
    changed: Estimate
    changed_elsewhere: float | None
    positive: tuple[float, ...]
    """The share that the incumbent decides positive, and the candidate. Only of two classes."""

    @property
    def text(self) -> str:
        return " and ".join(map(str, self.condition))


class WhereTheyDiffer(QualityCheck):
    """Finds up to three short conditions under which the candidate is worse, or answers differently.

    They are searched for in half of the units, and shown only if they stand out in the other half too, which
    gives the figures. It decides nothing: to hold a swap to such rows, mark them in a column under `slices`.
    """

    check: str = "where_they_differ"
    regression_gap_std: Positive = 0.25
    """As for `disagreement`."""

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        pairing, facts = self.pairing(evidence), evidence.facts
        kinds = {name: kind for name, kind in facts.features.items() if kind != "text"}
        if facts.task == "generation" or evidence.lacks_labels or not kinds:
            yield self.inapplicable("There are no labelled rows with columns to search", None)
            return
        halves = _halves(pairing, evidence.seed) if pairing.folds else ()
        if not halves or min(len(half.tested) if half.folds else 0 for half in halves) < _FEWEST_ROWS:
            yield self.inapplicable(f"A search needs two halves of {_FEWEST_ROWS} rows", None)
            return
        metric = self.chosen(evidence)
        metric = METRICS[default_metric(facts.task)] if metric.resampled else metric
        tolerance = self.regression_gap_std * target_spread(pairing) if facts.task == "regression" else 0.0
        searched, held = (_Half(evidence, half, list(kinds), metric, tolerance) for half in halves)
        search = ConditionSearch(searched.table, kinds, searched.pairing.weights(searched.pairing.stacked[0]))
        found = list(_confirmed(search, searched, held))[:_MOST_CONDITIONS]
        if not found:
            message = f"No condition on {len(kinds)} columns stood out in both halves of the rows"
            yield self.inapplicable(message, None)
            return
        yield from (self._finding(each, held) for each in found)
        yield _table(found, searched, held)

    def _finding(self, found: _Difference, held: "_Half") -> Finding:
        metric, facts, parts = held.metric, held.facts, []
        if found.drop.value is not None:
            parts.append(f"the drop by {metric.label} is {with_interval(found.drop, share=metric.relative)}")
        if found.changed.value is not None:
            here, elsewhere = (
                with_interval(found.changed, share=True),
                shown(found.changed_elsewhere, share=True),
            )
            parts.append(f"{here} of answers change, against {elsewhere} elsewhere")
        if found.positive:
            parts.append(f'the share decided "{facts.classes[1]}" goes from {_move(found.positive)}')
        finding = self.judged(
            found.drop if found.how == _WORSE else found.changed,
            None,
            f"Where {found.text}, {self.candidate} {found.how}: on {found.rows:,} rows kept from the search, "
            + "; ".join(parts),
            subject=tuple(dict.fromkeys(clause.column for clause in found.condition)),
            details={"condition": found.text, "worse": found.how == _WORSE, "rows": found.rows},
        )
        return self.at_thresholds(finding, held.pairing) if facts.classes else finding


class _Half:
    """Its columns and, for each way to differ, a value for each of its answers."""

    def __init__(
        self, evidence: Evidence, pairing: Pairing, columns: list[str], metric: Metric, tolerance: float
    ) -> None:
        self.pairing, self.metric, self.facts = pairing, metric, evidence.facts
        self.table: pd.DataFrame = evidence.examples.take(pairing.stacked[0])[columns]
        changes = changes_in(pairing, evidence.facts.task, tolerance)
        values = {_WORSE: _losses(metric, pairing), _CHANGED: changes.differs * 1.0 if changes else None}
        self.values = {how: own for how, own in values.items() if own is not None}

    def member(self, condition: Condition) -> Array:
        return np.asarray(np.logical_and.reduce([clause.holds(self.table) for clause in condition]))

    def measured(self, condition: Condition, how: str) -> _Difference:
        pairing, member = self.pairing, self.member(condition)
        of_rows = np.zeros(len(pairing.y), bool)
        of_rows[pairing.stacked[0][member]] = True
        inside = pairing.within(of_rows)
        drop = gap_interval(
            self.metric, with_usable_folds(self.metric, inside) or inside, level=_LEVEL, by_size=True
        )
        if (changed := self.values.get(_CHANGED)) is None:
            return _Difference(condition, how, len(inside.tested), drop, Estimate(value=None), None, ())
        decisions = pairing.stacked_decisions if self.facts.task == "binary" else ()
        here, elsewhere = Subgroup(pairing, changed, member), Subgroup(pairing, changed, ~member)
        positive = tuple(Subgroup(pairing, own, member).mean for own in decisions)
        return _Difference(
            condition, how, len(inside.tested), drop, here.rate(_LEVEL), elsewhere.mean, positive
        )


def _halves(pairing: Pairing, seed: int) -> tuple[Pairing, Pairing]:
    """Whole units, so that nothing learnt in the search recurs in the rows that measure it."""
    random, tested = stream(seed, "where they differ"), pairing.tested
    if pairing.groups is None:
        turns = shuffled(len(pairing.y), random)
    else:
        turns = np.roll(shuffled(pairing.groups.max() + 2, random), -1)[pairing.groups]
    answers_a_row = len(pairing.stacked[0]) / len(tested)
    searched = min(len(tested) // 2, int(_MOST_SEARCHED / answers_a_row**0.5))
    places = [searched, min(searched + _MOST_MEASURED, len(tested) - 1)]
    middle, end = np.partition(picked(turns, tested), places)[places]
    return pairing.within(turns < middle), pairing.within((turns >= middle) & (turns <= end))


def _losses(metric: Metric, pairing: Pairing) -> Array | None:
    """Each answer's part in the drop."""
    try:
        old, new = (
            np.concatenate([cell.pseudo_values for cell in measure(metric, scorers, pairing.folds, None)])
            for name in (pairing.incumbent, pairing.candidate)
            for scorers in [scorers_by_fold(metric, pairing.y, pairing.folds, name)]
        )
    except UndefinedError:
        return None
    return (old - new if metric.higher_is_better else new - old) if np.isfinite([old, new]).all() else None


def _confirmed(search: ConditionSearch, searched: _Half, held: _Half) -> Iterator[_Difference]:
    """Each condition must stand out among the rows that those before it leave."""
    left, left_held = (np.ones(len(half.table), bool) for half in (searched, held))
    for how in (how for how in searched.values if how in held.values):
        for _ in range(_MOST_CONDITIONS):
            if not (condition := search.best(searched.values[how], left)):
                break
            member = held.member(condition)
            inside, outside = (
                Subgroup(held.pairing, held.values[how], left_held & own) for own in (member, ~member)
            )
            if not _is_positive(Excess(inside, outside, discrete=how == _CHANGED).at(_LEVEL)):
                break
            found = held.measured(condition, how)
            if how == _WORSE and not _is_positive(found.drop):
                break
            if found.rows >= _FEWEST_IN_A_CONDITION:
                yield found
            left, left_held = left & ~searched.member(condition), left_held & ~member


def _is_positive(found: Estimate) -> bool:
    return not found.reason and found.low is not None and found.low > 0


def _move(shares: Sequence[float]) -> str:
    return " to ".join(shown(share, share=True) for share in shares)


def _table(found: Sequence[_Difference], searched: _Half, held: _Half) -> Table:
    metric = held.metric
    positive = [f'Decided "{held.facts.classes[1]}"'] if found[0].positive else []
    return Table(
        title="Where they differ",
        caption=f"Found in {len(searched.pairing.tested):,} rows and measured on "
        f"{len(held.pairing.tested):,} others. A condition describes rows; it need not be the cause.",
        columns=(
            "Where",
            "The candidate",
            "Rows",
            f"Drop by {metric.label}",
            "Changed",
            "Elsewhere",
            *positive,
        ),
        rows=tuple(
            (
                each.text,
                each.how,
                each.rows,
                with_interval(each.drop, share=metric.relative),
                with_interval(each.changed, share=True),
                shown(each.changed_elsewhere, share=True),
                *(_move(each.positive) for _ in positive),
            )
            for each in found
        ),
    )
