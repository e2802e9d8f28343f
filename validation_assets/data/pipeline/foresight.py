"""Finds features that know the outcome, by changing the outcome alone and preparing the table again."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from validation_assets.data.pipeline.call import Prepare, call
from validation_assets.data.pipeline.matching import Matched, disagree, match
from validation_assets.data.prepare_task import Events, LabelWindow, PrepareTask
from validation_assets.records.errors import InputError
from validation_assets.records.grouping import derive_group
from validation_assets.records.hashing import stream

Tables = Mapping[str, pd.DataFrame]


def foresight(
    function: Prepare, tables: Tables, task: PrepareTask, first: Matched
) -> tuple[tuple[str, ...] | None, str]:
    """The features that moved, and what was changed; or None, and what went wrong, if anything did."""
    other, change = _another_future(tables, task)
    if not change:
        return None, ""
    try:
        moved = _moved(function, other, task, first)
        # A column that differs between two calls on the same input proves nothing.
        random = _moved(function, tables, task, first) if moved else []
    except InputError as error:
        return None, f"The function was called again with {change}, and failed: {error}"
    if moved and set(moved) <= set(random):
        return None, f"Two calls on the same tables gave different values of {', '.join(moved[:5])}."
    return tuple(name for name in moved if name not in random), change


def _another_future(tables: Tables, task: PrepareTask) -> tuple[Tables, str]:
    other, changes = dict(tables), list[str]()
    entities, random = tables[task.entities], stream(0, "foresight")
    for name in (task.entities, *(lookup.table for lookup in task.lookups)):
        if task.target in (table := tables[name]) and table[task.target].nunique() > 1:
            shuffled = table[task.target].take(random.permutation(len(table))).set_axis(table.index)
            other[name], changes = table.assign(**{task.target: shuffled}), ["the labels shuffled"]
    dated: list[Events | LabelWindow] = [*task.events, *([task.label] if task.label else [])]
    if dated:
        # Half keep their future, so that the target keeps both of its values.
        last = entities[task.cutoff].groupby(derive_group(entities[task.key], None)).max()
        last = last[random.permutation(len(last)) % 2 == 0]
        for spec in dated:
            events = other[spec.table]
            cutoffs = last.reindex(derive_group(events[spec.key or task.key], None)).to_numpy()
            other[spec.table] = events[~(events[spec.time].to_numpy() >= cutoffs)].reset_index(drop=True)
        if any(len(other[spec.table]) < len(tables[spec.table]) for spec in dated):
            changes.append("half of the entities' events from the last cutoff on removed")
    return other, " and ".join(changes)


def _moved(function: Prepare, tables: Tables, task: PrepareTask, first: Matched) -> list[str]:
    again, entities = call(function, tables, task), tables[task.entities]
    if again.error:
        raise InputError(again.error)
    labels = entities.get(task.target)
    if labels is None and isinstance(again.returned, pd.DataFrame) and len(again.returned) == len(entities):
        labels = again.returned.get(task.target)  # a table without keys was in order the first time
    second = match(again.returned, entities[task.row_key], task, labels)
    _, ours, theirs = np.intersect1d(first.positions, second.positions, return_indices=True)
    if not len(ours):
        raise InputError("it returned none of the same rows.")
    return [
        name
        for name in first.table.columns.drop(task.target)
        if name not in second.table
        or disagree(first.table[name].take(ours), second.table[name].take(theirs)).any()
    ]
