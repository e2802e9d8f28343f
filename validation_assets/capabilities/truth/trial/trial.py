"""One call of a prepare function, to a dataset and a record of all that was wrong with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from validation_assets.capabilities.truth.planted import Rows, Trial
from validation_assets.capabilities.truth.prepare_task import PrepareTask, SourceTables
from validation_assets.capabilities.truth.trial.call import Prepare, call
from validation_assets.capabilities.truth.trial.foresight import foresight
from validation_assets.capabilities.truth.trial.matching import Matched, disagree, match, respelled
from validation_assets.config.user_code import import_object
from validation_assets.data.roles import TableSettings
from validation_assets.records.dataset import Array, Dataset
from validation_assets.records.errors import InputError
from validation_assets.records.grouping import derive_group

DEFAULT_PREPARE = "validation_assets:prepare_table"
TRIAL_CHECKS = (
    "pipeline_runs",
    "valid_schema",
    "row_count_eq_n_entities",
    "no_fan_out",
    "no_duplicates",
    "labels_match_truth",
    "features_ignore_the_future",
    "no_side_effects",
)


class Frame(TableSettings):
    """A table in memory. It has no key, so no case file can name it."""

    frame: Any

    def load(self) -> Dataset:
        return self.dataset(self.frame)


@dataclass(frozen=True)
class Assignment:
    """What a prepare function is given, and what is known of the right answer."""

    tables: SourceTables
    task: PrepareTask
    roles: Mapping[str, Any]
    """Settings of the resulting table: `group`, `time`, `positive` and so on."""
    labels: pd.Series | None = None
    classes: Sequence[str] = ()
    join_keys: Sequence[str] = ()
    """Columns that are no features, should the function leave them in."""

    @property
    def keys(self) -> pd.DataFrame:
        return self.tables[self.task.entities][self.task.row_key]

    def names(self, positions: Array) -> pd.Series:
        """Each row's entity, with its cutoff where an entity has several rows."""
        keys = self.keys.take(positions).reset_index(drop=True)
        names = derive_group(keys[self.task.key], None)
        if self.task.cutoff and not self.keys[self.task.key].is_unique:
            return names + "@" + keys[self.task.cutoff].astype(str)
        return names

    def rows(self, positions: Array) -> Rows:
        return Rows(count=len(positions), keys=tuple(self.names(pd.unique(positions)[:5])))


@dataclass(frozen=True)
class Tried:
    trial: Trial
    dataset: Dataset
    """Where there is no usable table: the keys and a target, without features, for the checks to halt on."""
    positions: Array
    """Each row's position in the entity table."""


def try_prepare(path: str, assignment: Assignment) -> Tried:
    """Raises `InputError` only if `path` is not a function. Whatever the function does is evidence."""
    function: Prepare = import_object(path)
    if not callable(function):
        raise InputError(f'"{path}" is not a function. It must take (tables, task) and return a DataFrame.')
    tables, task, labels = assignment.tables, assignment.task, assignment.labels
    made = call(function, tables, task)
    seen: dict[str, Any] = {
        name: getattr(made, name) for name in ("error", "traceback", "printed", "mutated")
    }
    seen |= {"function": path, "expected_rows": len(assignment.keys)}
    seen["degenerate_input"] = labels is not None and labels.nunique() < 2
    if not made.error:
        try:
            matched = match(made.returned, assignment.keys, task, labels)
            seen |= _row_faults(matched, assignment)
            if not seen["too_few"]:
                seen |= _label_faults(matched, assignment)
                dataset = _dataset(matched.table, matched.positions, assignment)
                seen["foresight"], seen["foresight_note"] = foresight(function, tables, task, matched)
                return Tried(Trial(**seen), dataset, matched.positions)
        except InputError as error:
            seen["schema_problems"] = error.problems
    return Tried(Trial(**seen), _without_features(assignment), np.arange(len(assignment.keys)))


def _row_faults(matched: Matched, assignment: Assignment) -> dict[str, Any]:
    keys, positions = assignment.keys, matched.positions
    counts = np.bincount(positions, minlength=len(keys))
    shared = counts[positions] > 1
    copies = (
        matched.table[shared].set_index(positions[shared]).reset_index(names="\0").duplicated().to_numpy()
    )
    time = assignment.roles.get("time")
    lost_a_period = time in keys and keys[time].take(positions).nunique() < min(keys[time].nunique(), 10)
    return {
        "rows": len(positions) + len(matched.unknown),
        "lost": assignment.rows(np.flatnonzero(counts == 0)),
        "unknown": Rows(count=len(matched.unknown), keys=tuple(matched.unknown[:5])),
        "repeated": assignment.rows(np.flatnonzero(counts > 1)),
        "copies": assignment.rows(positions[shared][copies]),
        "too_few": bool(np.count_nonzero(counts) < len(keys) / 2 or lost_a_period),
    }


def _label_faults(matched: Matched, assignment: Assignment) -> dict[str, Any]:
    """Also gives the table's labels the expected spelling."""
    table, target = matched.table, assignment.task.target
    levels = {"label_levels": table[target].nunique()}
    if assignment.labels is None:
        return levels
    expected = assignment.labels.take(matched.positions).reset_index(drop=True)
    if assignment.classes:
        expected = derive_group(expected, None)
        table[target] = respelled(table[target], expected, list(assignment.classes))
    wrong = disagree(table[target], expected)
    fault = _diagnosis(table[target], expected, wrong, len(assignment.classes)) if wrong.any() else ""
    return levels | {"wrong_labels": assignment.rows(matched.positions[wrong]), "label_fault": fault}


def _diagnosis(returned: pd.Series, expected: pd.Series, wrong: Array, classes: int) -> str:
    if classes == 2 and wrong.all():
        return "The classes are inverted."
    if not classes and returned.dtype.kind in "iuf" and expected.sum():
        ratio = returned.sum() / expected.sum()
        if not disagree(returned, expected * ratio).any():
            return f"Every label is {ratio:.4g} times the true one."
    if (
        returned.dtype == expected.dtype
        and not disagree(returned.sort_values(), expected.sort_values()).any()
    ):
        return "The right labels are on the wrong rows."
    return f"The first is {returned[wrong].iloc[0]}, and should be {expected[wrong].iloc[0]}."


def _dataset(table: pd.DataFrame, positions: Array, assignment: Assignment) -> Dataset:
    task, roles = assignment.task, dict(assignment.roles)
    keys = assignment.keys.take(positions).reset_index(drop=True)
    reasons = {name: "the row's key" for name in keys if name not in roles.get("keep", ())}
    reasons |= {name: "the key of a lookup" for name in assignment.join_keys if name in table}
    roles["drop"] = (*roles.get("drop", ()), *reasons)
    frame = pd.concat([keys, table], axis=1)
    dataset = Frame(frame=frame, target=task.target, task=task.kind, **roles).load()
    names = assignment.names(positions)
    if (nth := pd.Series(positions).groupby(positions).cumcount()).any():
        names = names.where(nth == 0, names + "#" + (nth + 1).astype(str))
    facts = dataset.facts.model_copy(update={"left_out": dataset.facts.left_out | reasons})
    return replace(dataset, facts=facts, rows=dataset.rows.assign(id=names))


def _without_features(assignment: Assignment) -> Dataset:
    entities, task = assignment.tables[assignment.task.entities], assignment.task
    roles = {role: name for role in ("group", "time") if (name := assignment.roles.get(role))}
    roles = {role: name["column"] if isinstance(name, dict) else name for role, name in roles.items()}
    positions = np.arange(len(entities))
    # The splits still have to be made, so a role that only the lost table had is played by the row number.
    columns = {name: entities.get(name, positions) for name in roles.values() if name not in task.row_key}
    labels = 0 if assignment.labels is None else assignment.labels.to_numpy()
    table = pd.DataFrame(columns | {task.target: labels, "\0": 0.5}, entities.index).reset_index(drop=True)
    roles["positive"] = assignment.roles.get("positive") if assignment.labels is not None else None
    dataset = _dataset(table, positions, replace(assignment, roles=roles))
    facts = dataset.facts.model_copy(update={"features": {}, "notes": ()})
    return replace(dataset, facts=facts, examples=dataset.examples.drop(columns="\0"))
