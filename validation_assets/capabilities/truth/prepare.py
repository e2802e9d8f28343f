"""`prepare_table`: source tables to one training table, as of each row's cutoff."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from pydantic import ValidationError

from validation_assets.capabilities.truth.aggregate import history, outcome
from validation_assets.capabilities.truth.prepare_task import (
    Events,
    LabelWindow,
    Lookup,
    PrepareTask,
    SourceTables,
)
from validation_assets.records.errors import InputError, listed, unknown_name
from validation_assets.records.grouping import derive_group
from validation_assets.tables.dates import as_dates
from validation_assets.tables.identifiers import named_like_an_id


def prepare_table(tables: SourceTables, task: PrepareTask | Mapping[str, Any]) -> pd.DataFrame:
    """One row for each row of the entity table, in its order, with lookups, aggregates and the target.

    For each event table `t` and window `w` it adds `t_count_wd`; `t_c_sum_wd` and `t_c_mean_wd` for a column
    of numbers `c`, or `t_c_distinct_wd` for any other; and `t_days_since_last`. Features see only events
    before the cutoff. `tables` is left unchanged. Raises `InputError` where a join would be ambiguous.
    """
    task = _as_task(task)
    table = _table(tables, task.entities, task.row_key).reset_index(drop=True)
    if task.cutoff:
        table[task.cutoff] = _times(table, task.entities, task.cutoff)
    _require_unique(table, task.entities, task.row_key)
    table = _with_lookups(table, task.entities, task.lookups, tables)
    for events in task.events:
        source = _with_lookups(_table(tables, events.table), events.table, events.lookups, tables)
        rows, dated = _linked(table, source, events, task)
        measures = _measures(source, events, task)
        table = _beside(table, history(rows, dated, measures, events.windows).add_prefix(f"{events.table}_"))
    if task.label:
        table = _beside(table, _label(table, tables, task.label, task).to_frame(task.target))
    _require_columns(table, task.entities, [task.target])
    return table


def _as_task(task: PrepareTask | Mapping[str, Any]) -> PrepareTask:
    try:
        return PrepareTask.model_validate(task)
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, ('task', *each['loc'])))}: {each['msg']}" for each in error.errors())
        raise InputError(*problems) from None


def _table(tables: SourceTables, name: str, columns: Iterable[str] = ()) -> pd.DataFrame:
    if name not in tables:
        raise InputError(unknown_name(name, "a table", tables))
    _require_columns(tables[name], name, columns)
    return tables[name]


def _require_columns(table: pd.DataFrame, name: str, columns: Iterable[str]) -> None:
    if absent := [column for column in columns if column not in table.columns]:
        raise InputError(*(unknown_name(each, f"a column of {name}", map(str, table)) for each in absent))


def _require_unique(table: pd.DataFrame, name: str, key: list[str]) -> None:
    """As the joins spell it: a blank is no key, and "7" and "7 " are one."""
    table = table[key].assign(**{key[0]: derive_group(table[key[0]], None)})
    if (gaps := table.isna().any(axis=1)).any():
        raise InputError(f"{name}: {' or '.join(key)} is missing in rows {_numbers(gaps)}.")
    if (repeated := table.duplicated(keep=False)).any():
        raise InputError(
            f"{name}: {' with '.join(key)} must name one row, but repeats in rows {_numbers(repeated)}. "
            "A join on it would multiply rows."
        )


def _numbers(which: pd.Series) -> str:
    return listed(which.to_numpy().nonzero()[0] + 1)


def _times(table: pd.DataFrame, name: str, column: str) -> pd.Series:
    if (gaps := table[column].isna()).any():
        raise InputError(f'{name}: the date "{column}" is missing in rows {_numbers(gaps)}.')
    if table[column].dtype.kind in "biuf" and len(table):
        raise InputError(f'{name}: "{column}" holds numbers, and must hold dates.')
    return as_dates(table[column], None)


def _shared_codes(own: pd.Series, other: pd.Series, what: str) -> tuple[Any, Any]:
    """Keys as numbers, matched by their spelling, so that 7, 7.0 and "7" are one entity. Gaps are -1."""
    codes, names = pd.factorize(derive_group(own, None))
    theirs = names.get_indexer(derive_group(other, None))
    if len(names) and other.count() and (theirs < 0).all():
        raise InputError(f'{what} share no key: one has "{names[0]}", the other "{other.dropna().iloc[0]}".')
    return codes, theirs


def _with_lookups(
    table: pd.DataFrame, name: str, lookups: Iterable[Lookup], tables: SourceTables
) -> pd.DataFrame:
    for lookup in lookups:
        other = _table(tables, lookup.table, [lookup.key]).reset_index(drop=True)
        _require_columns(table, name, [lookup.key])
        _require_unique(other, lookup.table, [lookup.key])
        _, found = _shared_codes(other[lookup.key], table[lookup.key], f"{lookup.table} and {name}")
        joined = other.drop(columns=lookup.key).reindex(found)
        clashes = {column: f"{lookup.table}_{column}" for column in joined if column in table}
        table = _beside(table, joined.rename(columns=clashes))
    return table


def _linked(
    table: pd.DataFrame, source: pd.DataFrame, spec: Events | LabelWindow, task: PrepareTask
) -> tuple[pd.DataFrame, pd.DataFrame]:
    key = spec.key or task.key
    _require_columns(source, spec.table, [key, spec.time])
    own, theirs = _shared_codes(table[task.key], source[key], f"{task.entities} and {spec.table}")
    times = _times(source, spec.table, spec.time).to_numpy()
    rows = pd.DataFrame({"entity": own, "cutoff": table[task.cutoff].to_numpy()})
    return rows, pd.DataFrame({"entity": theirs, "moment": times})


def _measures(source: pd.DataFrame, events: Events, task: PrepareTask) -> pd.DataFrame:
    _require_columns(source, events.table, events.columns or ())
    keys = {events.key or task.key, events.time, *(lookup.key for lookup in events.lookups)}
    usual = [name for name in source if name not in keys and not named_like_an_id(str(name))]
    return source[usual if events.columns is None else list(events.columns)]


def _label(table: pd.DataFrame, tables: SourceTables, label: LabelWindow, task: PrepareTask) -> pd.Series:
    source = _table(tables, label.table, [label.column] if label.column else [])
    if label.column and source[label.column].dtype.kind not in "biuf":
        raise InputError(f'{label.table}: "{label.column}" must hold numbers to be summed.')
    amounts = source[label.column] if label.column else None
    total = outcome(*_linked(table, source, label, task), amounts, label.days)
    if label.aggregate in ("any", "none"):
        return ((total > 0) == (label.aggregate == "any")).astype("int64")
    return total


def _beside(table: pd.DataFrame, more: pd.DataFrame) -> pd.DataFrame:
    names = pd.Index([*table.columns, *more.columns])
    if names.has_duplicates:
        raise InputError(f'The training table would have two columns named "{names[names.duplicated()][0]}".')
    return pd.concat([table, more.set_axis(table.index)], axis=1)
