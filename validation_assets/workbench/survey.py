"""What the pages show of a table before anything is fitted. It is remembered, since every tick asks again."""

import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError

from validation_assets.case.translate import build_case
from validation_assets.config.messages import argument_error
from validation_assets.data.example import ExampleTable
from validation_assets.data.features import as_feature
from validation_assets.dossier.blocks import Grid, ListEntry
from validation_assets.dossier.wording import ABSENT, number, printable
from validation_assets.pipeline.assess import assess
from validation_assets.pipeline.lint import unsaved_evidence
from validation_assets.pipeline.prepare import Prepared, assign_splits, load_dataset
from validation_assets.records.dataset import Array, Facts
from validation_assets.records.errors import InputError
from validation_assets.records.finding import Finding
from validation_assets.records.grouping import spelled
from validation_assets.tables.read import ReadOptions, read_table
from validation_assets.workbench.choices import data_section, reading
from validation_assets.workbench.form import Form
from validation_assets.workbench.shelf import ShelvedTable

_BARS = 16
_FIRST_ROWS = 5


@dataclass(frozen=True)
class Column:
    name: str
    kind: str
    gaps: int
    distinct: int
    values: str
    """Its range, or its commonest values."""
    bars: list[float]
    """Its distribution, with the tallest bar at 1."""


@dataclass(frozen=True)
class Survey:
    rows: int
    columns: list[Column]
    head: Grid

    @classmethod
    def of(cls, frame: pd.DataFrame, date_format: str | None = None) -> "Survey":
        head = Grid(
            columns=list(frame.columns),
            rows=[list(map(_cell, row)) for row in frame.head(_FIRST_ROWS).itertuples(index=False)],
        )
        return cls(len(frame), [_column(str(name), frame[name], date_format) for name in frame], head)


@dataclass(frozen=True)
class Screening:
    facts: Facts
    rows: int
    findings: list[Finding]
    """Of the checks that need no model, on the default split."""


def survey(table: ShelvedTable, form: Form) -> Survey:
    """Raises `InputError` for a file that cannot be read as the form says."""
    text = sorted({*form.every("categorical"), *table.usual.every("categorical")})
    return _survey(json.dumps([table.source, reading(form), text]), _edition(table))


def screening(table: ShelvedTable, form: Form) -> Screening:
    """Raises `InputError` where the roles do not fit the table."""
    return _screening(json.dumps(data_section(table, form)), _edition(table))


def _edition(table: ShelvedTable) -> int:
    return Path(table.source["file"]).stat().st_mtime_ns if "file" in table.source else 0


@lru_cache(maxsize=16)
def _survey(request: str, _edition: int) -> Survey:
    source, settings, text = json.loads(request)
    if "example" in source:
        return Survey.of(ExampleTable(**source).load().examples)
    try:
        options = ReadOptions.model_validate(settings)
    except ValidationError as error:
        raise InputError(*(f"read.{text}" for text in argument_error(error, settings).problems)) from None
    return Survey.of(read_table(source["file"], options, text), options.date_format)


@lru_cache(maxsize=32)
def _screening(data: str, _edition: int) -> Screening:
    case = build_case({"name": "table", "data": json.loads(data)})
    dataset = load_dataset(case)
    try:
        evidence = unsaved_evidence(case, Prepared(dataset, assign_splits(case, dataset)))
    except InputError as error:
        # The next step may choose a split that these rows do allow.
        facts = dataset.facts.model_copy(update={"notes": (*dataset.facts.notes, *error.problems)})
        return Screening(facts, len(dataset.rows), [])
    return Screening(dataset.facts, len(dataset.rows), list(assess(case, evidence, ["data"]).findings))


def _cell(value: Any) -> ListEntry:
    is_number = isinstance(value, int | float | np.number) and not isinstance(value, bool)
    text = ABSENT if pd.isna(value) else printable(spelled(value), 32)
    return ListEntry(text, style="number" if is_number else "text")


def _column(name: str, column: pd.Series, date_format: str | None) -> Column:
    gaps, distinct = int(column.isna().sum()), column.nunique()
    try:
        kind, typed = as_feature(column, date_format)
    except InputError:
        return Column(name, "date", gaps, distinct, "needs a date format", [])
    typed = typed[np.isfinite(typed)] if kind == "number" else typed.dropna()
    if typed.empty:
        return Column(name, kind, gaps, distinct, "no values", [])
    if kind == "category":
        counts = typed.value_counts()
        values = " · ".join(
            [*(printable(str(level), 16) for level in counts.index[:3]), *"…" * (distinct > 3)]
        )
        heights = counts.to_numpy()[:_BARS]
    else:
        ends = typed.min(), typed.max()
        values = " to ".join(number(float(end)) if kind == "number" else f"{end:%Y-%m-%d}" for end in ends)
        heights = _histogram((typed if kind == "number" else typed.astype("int64")).to_numpy(np.float64))
    return Column(name, kind, gaps, distinct, values, (heights / heights.max()).round(2).tolist())


def _histogram(values: Array) -> Array:
    offsets = values / 2 - values.min() / 2  # halved, so that no difference overflows
    width = offsets.max() / _BARS or 1
    if (values % 1 == 0).all():  # each bar then covers equally many whole numbers
        width = np.ceil(2 * width + 1 / _BARS) / 2
    return np.bincount(np.minimum(offsets // width, _BARS - 1).astype(int))
