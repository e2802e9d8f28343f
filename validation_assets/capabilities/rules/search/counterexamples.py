"""Counterexamples as exact rows of a table, their replay on another model, and the curve through one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from validation_assets.capabilities.rules.domain.arithmetic import codes_of
from validation_assets.capabilities.rules.search.region import Region
from validation_assets.capabilities.rules.search.starts import Starts, row_keys
from validation_assets.records.dataset import Array
from validation_assets.records.grouping import derive_group

_CURVE_POINTS = 200


def described(region: Region, rows: Array, points: Array) -> pd.DataFrame:
    """`before.X` is the starting row as the model saw it, and `after.X` each variable that may differ."""
    starts, parts = region.starts, np.array_split(np.arange(len(rows)), len(rows) // region.starts.batch + 1)
    values = region.values(rows, points)
    after = np.concatenate([region.answers(rows, values, part) for part in parts])
    shown = np.arange(len(rows)), np.abs(after - region.before[rows]).argmax(axis=1)
    columns = {
        "label": np.array(starts.schema.classes or [""], dtype=object)[region.watched][shown[1]],
        "answer_before": region.before[rows][shown],
        "answer_after": after[shown],
        "deviation": region.deviation(rows, after),
    }
    before = {name: column.array.take(rows) for name, column in starts.table.items()}
    before |= {name: starts.as_column(name, starts.values[name][rows]) for name in starts.domain.derived}
    columns |= {f"before.{name}": column for name, column in before.items()}
    columns |= {
        f"after.{a.name}": starts.as_column(a.name, values[a.name]) for a in (*region.axes, *region.followers)
    }
    table = pd.DataFrame(columns)
    return table.astype(dict.fromkeys(table.select_dtypes("category"), object))


@dataclass(frozen=True)
class Replayed:
    stored: int
    tried: int
    """The others lack a column that this model reads, or no longer lie within the domain and the rule."""
    broken: pd.DataFrame
    """Those that violate the rule on this model too, with its answers."""


def replay(region: Region, name: str, stored: Sequence[pd.DataFrame]) -> Replayed:
    """Judges what was stored under the rule's name by the rule as it now stands."""
    starts, own = region.starts, [table[table["rule"] == name] for table in stored]
    needed = [f"before.{column}" for column in starts.table]
    usable = [table for table in own if len(table) and set(needed) <= set(table)]
    lacking = sum(map(len, own)) - sum(map(len, usable))
    if not usable:
        return Replayed(lacking, 0, pd.DataFrame())
    table = pd.concat(usable, ignore_index=True)
    table = table.drop_duplicates(["copy", *needed, *table.filter(regex=r"^after\.")], ignore_index=True)
    typed = {column: _typed_like(now, table[f"before.{column}"]) for column, now in starts.table.items()}
    earlier = replace(starts, table=pd.DataFrame(typed), inputs=None)
    inside = np.flatnonzero(~np.any([outside for _, outside in earlier.faults()], axis=0))
    count, table, region = len(table), table.take(inside), Region(earlier.take(inside), region.rule)

    rows, points = np.flatnonzero(region.can_move), region.origin.copy()
    for at, axis in enumerate(region.axes):
        if (column := table.get(f"after.{axis.name}")) is not None:
            points[:, at] = np.where(column.isna(), axis.start, codes_of(column))
    points = region.nearest(rows, points[rows])
    deviation = region.measure(rows, points)
    hits, still = rows[deviation > 0], deviation > 0
    keys, copies = row_keys(region.starts.take(hits), table["copy"].to_numpy()[hits])
    known = {"key": keys, "copy": copies} | {key: table[key].to_numpy()[hits] for key in ("id", "kind")}
    broken = described(region, hits, points[still]).assign(**known)
    return Replayed(count + lacking, int(np.isfinite(deviation).sum()), broken)


def _typed_like(now: pd.Series, stored: pd.Series) -> pd.Series:
    if now.dtype.kind == "M":
        return pd.to_datetime(stored, errors="coerce").astype(now.dtype)
    if now.dtype.kind == "f":
        return pd.to_numeric(stored, errors="coerce").astype(np.float64)
    return derive_group(stored, None).astype("category")


def response_curve(starts: Starts, region: Region, example: pd.Series) -> pd.DataFrame:
    """The answer along the variable that the example moved furthest, with the others as it left them."""
    one = {
        name: _typed_like(now, pd.Series([example[f"before.{name}"]])) for name, now in starts.table.items()
    }
    region = Region(replace(starts, table=pd.DataFrame(one), inputs=None), region.rule)
    point = np.array([codes_of(pd.Series([example[f"after.{axis.name}"]]))[0] for axis in region.axes])
    variables = [starts.domain.variables[axis.name] for axis in region.axes]
    moved = np.abs(point - region.origin[0])
    shares = [
        change / each.width if each.width else change > 0
        for change, each in zip(moved, variables, strict=True)
    ]
    at = int(np.argmax(np.nan_to_num(shares)))
    axis, variable = region.axes[at], variables[at]

    grid = np.array(variable.codes) if variable.values else np.linspace(*variable.bounds, _CURVE_POINTS)
    grid = np.unique([*(np.rint(grid) if variable.type == "INT" else grid), point[at], axis.start[0]])
    rows, points = np.zeros(len(grid), dtype=int), np.tile(point, (len(grid), 1))
    points[:, at] = grid
    values, answers = region.values(rows, points), np.full(len(grid), np.nan)
    feasible = np.flatnonzero(region.in_domain(rows, values))
    column = list(np.array(starts.schema.classes or [""])[region.watched]).index(example["label"])
    answers[feasible] = region.answers(rows, values, feasible)[:, column]
    levels = "" if axis.ordered else np.asarray(starts.as_column(axis.name, grid)).astype(str)
    return pd.DataFrame(
        {"variable": axis.name, "x": grid if axis.ordered else np.nan, "level": levels, "answer": answers}
    )
