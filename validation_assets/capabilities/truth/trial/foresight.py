"""Finds features that know the future, by changing the future alone and preparing the table again."""

import numpy as np
import pandas as pd

from validation_assets.capabilities.truth.prepare_task import PrepareTask, SourceTables
from validation_assets.capabilities.truth.trial.call import Prepare, call
from validation_assets.capabilities.truth.trial.matching import Matched, disagree, match
from validation_assets.records.errors import InputError
from validation_assets.records.grouping import derive_group
from validation_assets.records.hashing import stream

_ONE_IN = 4
_LEAST_ROWS = 10
"""By chance, so many rows of one entity in four all move more than any other once in a million columns."""


def foresight(
    function: Prepare, tables: SourceTables, task: PrepareTask, first: Matched
) -> tuple[tuple[str, ...] | None, str]:
    """The features that moved, and what was changed; or None, and what went wrong, if anything did."""
    other, change = _another_outcome(tables, task)
    try:
        moved = _moved(function, other, task, first) if change else []
        # A column that differs between two calls on the same input proves nothing.
        random = _moved(function, tables, task, first) if moved else []
        if moved and set(moved) <= set(random):
            return None, f"Two calls on the same tables gave different values of {', '.join(moved[:5])}."
        if not moved and not tables[task.entities][task.key].is_unique:
            earlier, change = change, "other data after some entities' first cutoff"
            if moved := _moved_by_later_rows(function, tables, task, first):
                return tuple(moved), change
            change = earlier and f"{earlier}, or with {change}"
    except InputError as error:
        return None, f"The function was called again with {change}, and failed: {error}"
    return tuple(name for name in moved if name not in random) if change else None, change


def _another_outcome(tables: SourceTables, task: PrepareTask) -> tuple[SourceTables, str]:
    other, changes = dict(tables), list[str]()
    entities, random = tables[task.entities], stream(0, "foresight")
    for name in (task.entities, *(lookup.table for lookup in task.lookups)):
        if task.target in (table := tables[name]) and table[task.target].nunique() > 1:
            shuffled = table[task.target].take(random.permutation(len(table))).set_axis(table.index)
            other[name], changes = table.assign(**{task.target: shuffled}), ["the labels shuffled"]
    if task.dated:
        # Half keep their future, so that the target keeps both of its values.
        last = entities[task.cutoff].groupby(derive_group(entities[task.key], None)).max()
        other = _without_events_from(last[random.permutation(len(last)) % 2 == 0], other, task)
        if any(len(other[spec.table]) < len(tables[spec.table]) for spec in task.dated):
            changes.append("half of the entities' events from the last cutoff on removed")
    return other, " and ".join(changes)


def _without_events_from(
    cutoffs: pd.Series, tables: SourceTables, task: PrepareTask
) -> dict[str, pd.DataFrame]:
    """`cutoffs` is by entity. One that it lacks keeps its events."""
    other = dict(tables)
    for spec in task.dated:
        events = other[spec.table]
        own = cutoffs.reindex(derive_group(events[spec.key or task.key], None)).to_numpy()
        other[spec.table] = events[~(events[spec.time].to_numpy() >= own)].reset_index(drop=True)
    return other


def _moved(function: Prepare, tables: SourceTables, task: PrepareTask, first: Matched) -> list[str]:
    shifts = _shifts(function, tables, task, first)
    return list(shifts.columns[shifts.any()])


def _moved_by_later_rows(
    function: Prepare, tables: SourceTables, task: PrepareTask, first: Matched
) -> list[str]:
    """Features of an entity's first row that depend on what happened to that entity afterwards.

    One row's future is the next row's past, so a column that is scaled by its mean moves a little for every
    entity. It counts only if it moves more for the entities whose future was changed than for any other.
    """
    entities, random = tables[task.entities], stream(0, "foresight", "later rows")
    names = derive_group(entities[task.key], None)
    starts = entities[task.cutoff].groupby(names).min()
    chosen = starts[random.permutation(len(starts)) % _ONE_IN == 0]
    is_first = entities[task.cutoff].to_numpy() == starts.reindex(names).to_numpy()
    is_chosen, order = names.isin(chosen.index).to_numpy(), np.arange(len(entities))
    order[is_chosen & ~is_first] = random.permutation(order[is_chosen & ~is_first])
    varying = entities.drop(columns=task.row_key).groupby(names).nunique(dropna=False).max() > 1
    swapped = entities.copy()
    for name in varying.index[varying]:
        swapped[name] = entities[name].take(order).set_axis(entities.index)
    other = _without_events_from(chosen, {**tables, task.entities: swapped}, task)
    shifts = _shifts(function, other, task, first)
    changed, kept = (shifts[(is_first & side)[shifts.index]] for side in (is_chosen, ~is_chosen))
    return list(shifts.columns[(changed > kept.max()).sum() >= _LEAST_ROWS])


def _shifts(function: Prepare, tables: SourceTables, task: PrepareTask, first: Matched) -> pd.DataFrame:
    """How far each feature is from its first value, by the row's position. Infinite if not by a number."""
    again, entities = call(function, tables, task), tables[task.entities]
    if again.error:
        raise InputError(again.error)
    labels = entities.get(task.target)
    if labels is None and isinstance(again.returned, pd.DataFrame) and len(again.returned) == len(entities):
        labels = again.returned.get(task.target)  # a table without keys was in order the first time
    second = match(again.returned, entities[task.row_key], task, labels)
    positions, ours, theirs = np.intersect1d(first.positions, second.positions, return_indices=True)
    if not len(ours):
        raise InputError("it returned none of the same rows.")
    shifts = {}
    for name in first.table.columns.drop(task.target):
        before, after = first.table[name].take(ours), second.table.get(name)
        size = np.full(len(ours), np.inf)
        if after is not None:
            after = after.take(theirs).set_axis(before.index)
            if before.dtype.kind in "iuf" and after.dtype.kind in "iuf":
                size = (after.astype(float) - before.astype(float)).abs().fillna(np.inf).to_numpy()
            size = np.where(disagree(before, after), size, 0)
        shifts[name] = size
    return pd.DataFrame(shifts, positions)
