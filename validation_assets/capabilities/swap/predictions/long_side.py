"""One model's predictions in a file beyond memory. A few of its rows show how to read them all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from validation_assets.capabilities.swap.predictions.layouts import DECIDED, Layout
from validation_assets.capabilities.swap.predictions.table import (
    KEYS,
    NO_SHARES,
    PredictionTable,
    answer_columns,
    are_no_shares,
    near_keys,
)
from validation_assets.data.labels import unlabelled
from validation_assets.records import limits
from validation_assets.records.dataset import Array
from validation_assets.records.errors import InputError, listed, unknown_name
from validation_assets.records.long_arrays import blocks, gathered, rowwise, where_true
from validation_assets.tables.columns import Uses
from validation_assets.tables.long_file import LongColumn, LongFile

MOST_TOLD_APART = 1000
"""No decision about a layout depends on how many more different values a column has."""
_FIRST_ROWS = 100


def too_long(rows: int, what: str) -> InputError:
    return InputError(f"{rows:,} rows is above the limit of {limits.ROWS:,} for {what}.")


def some(first: Sequence[object] | Array, count: int) -> str:
    return listed(first) + f" and {count - len(first):,} more" * (count > len(first))


def first_of_each(column: pd.Series) -> pd.Series:
    """Its different values, each indexed by its first row, until they are more than `MOST_TOLD_APART`."""
    found = column.iloc[:1]
    for block in blocks(len(column)):
        found = pd.concat([found, column.iloc[block].drop_duplicates()]).drop_duplicates()
        if len(found) > MOST_TOLD_APART:
            break
    return found.iloc[: MOST_TOLD_APART + 1]


@dataclass(frozen=True)
class LongSide:
    columns: dict[str, LongColumn]
    """By their standard names, all but `id` and `group`."""
    specimen: PredictionTable
    """The first rows, and one for each value of the target and of a prediction that has few."""
    reading_notes: list[str]
    layout_notes: list[str]


@dataclass(frozen=True)
class PredictionFile:
    role: str
    file: LongFile
    layout: Layout
    own: dict[str, str]
    """The file's name for each column, by the standard one as far as the header tells."""

    @property
    def name(self) -> str:
        return f"the {self.role}'s table"

    @classmethod
    def of(cls, role: str, path: Path, named: Mapping[str, str]) -> "PredictionFile":
        """Refuses what the header shows to be unfit."""
        file, layout = LongFile(path), Layout(named)
        limits.refuse_above(limits.LONG_ROWS, file.rows, f"rows in {path.name}")
        limits.refuse_above(limits.COLUMNS, len(file.names), f"columns in {path.name}")
        try:
            own = layout.names(file.names)
            problems = [unknown_name(key, "a column", file.names) for key in ("id", "y") if key not in own]
            if problems := problems or near_keys(own):
                raise InputError(*problems)
        except InputError as error:
            raise InputError(*(f"the {role}'s table: {problem}" for problem in error.problems)) from None
        for key, name in own.items():
            if key == "split" or (".row" in file.names and name in ("id", "id2")):
                raise too_long(file.rows, f'a table with folds, as "{name}" names')
        return cls(role, file, layout, own)

    def read(self, categorical: Sequence[str], task: str | None) -> LongSide:
        names = [name for key, name in self.own.items() if key not in ("id", "group")]
        uses = Uses(text=[*KEYS, *categorical], labels=[self.own["y"]])
        found, reading_notes = self.file.columns(names, uses)
        self._refuse_gaps("y", found[self.own["y"]])
        frame, layout_notes = self._specimen(found, self.own)
        own = dict(zip(frame, self.own.values(), strict=True))
        if own.get("prediction") != self.own.get("prediction"):  # a score, whose first rows may all be 0
            frame, layout_notes = self._specimen(found, own)
        columns, answers = (
            {key: found[name] for key, name in own.items() if name in found},
            answer_columns(frame),
        )
        if DECIDED in frame:
            raise too_long(self.file.rows, "predicted labels beside probabilities. Leave that column out")
        if any(frame[key].dtype.kind not in "iuf" for key in answers):
            raise too_long(self.file.rows, "predictions that are labels or text")
        for key in answers:
            self._refuse_gaps(key, columns[key])
        if len(answers) > 1:
            off = rowwise(_are_no_shares, *(columns[key].arrays[0] for key in answers))
            self._refuse_rows(f"{listed(answers)} {NO_SHARES}", off)
        specimen = PredictionTable.of(self.name, frame, task)
        return LongSide(columns, specimen, reading_notes, layout_notes)

    def _specimen(
        self, found: Mapping[str, LongColumn], own: Mapping[str, str]
    ) -> tuple[pd.DataFrame, list[str]]:
        varied = (own[key] for key in ("y", "prediction", DECIDED) if key in own)
        each = (first_of_each(found[name].series).index for name in varied)
        rows = np.unique(np.concatenate([np.arange(min(_FIRST_ROWS, self.file.rows)), *each]))
        frame = pd.DataFrame(
            {name: found[name].series.take(rows) if name in found else rows for name in self.own.values()}
        )
        try:
            return self.layout.standard(frame.reset_index(drop=True))
        except InputError as error:
            raise InputError(*(f"{self.name}: {problem}" for problem in error.problems)) from None

    def _refuse_gaps(self, key: str, column: LongColumn) -> None:
        values = column.series
        gaps = gathered((unlabelled(values.iloc[block]) for block in blocks(len(values))), len(values))
        self._refuse_rows(f'"{key}" is missing or not a finite number in rows', gaps)

    def _refuse_rows(self, fault: str, is_faulty: Array) -> None:
        if len(rows := where_true(is_faulty)):
            raise InputError(f"{self.name}: {fault} {some(rows[:5] + 1, len(rows))}.")


def _are_no_shares(*columns: Array) -> Array:
    return are_no_shares(np.column_stack(columns).astype(np.float64))
