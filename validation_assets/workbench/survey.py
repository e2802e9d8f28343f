"""What the pages show of a table before anything is fitted. It is remembered, since every tick asks again."""

import json
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError

from validation_assets.case.case import Case
from validation_assets.case.translate import build_case
from validation_assets.config.messages import argument_error
from validation_assets.data.example import ExampleTable
from validation_assets.data.features import as_feature, reason_to_leave_out
from validation_assets.dossier.blocks import Grid, ListEntry
from validation_assets.dossier.wording import ABSENT, number, printable
from validation_assets.pipeline.assess import assess
from validation_assets.pipeline.lint import unsaved_evidence
from validation_assets.pipeline.prepare import Prepared, assign_splits
from validation_assets.records.dataset import Array, Dataset, Facts
from validation_assets.records.errors import InputError
from validation_assets.records.finding import Finding
from validation_assets.records.grouping import spelled
from validation_assets.records.verdict import Verdict
from validation_assets.tables.read import ReadOptions, read_table
from validation_assets.tables.read_options import AS_NUMBERS
from validation_assets.workbench.choices import reading, refuse_shared_columns
from validation_assets.workbench.form import Form
from validation_assets.workbench.questions import Question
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
    names_rows: bool = False
    is_measurement: bool = False
    """It holds fractions that do not rise or fall with the rows."""
    pair: tuple[str, ...] = ()
    """Its values, if it has just two."""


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
    has_equal_answers: bool = False
    """The incumbent's predictions are the candidate's too."""

    @property
    def doubts(self) -> list[Finding]:
        return [f for f in self.findings if f.verdict in (Verdict.FAIL, Verdict.INCONCLUSIVE) or f.is_open]

    @property
    def passed(self) -> int:
        checks = {each.check for each in self.findings if each.verdict is Verdict.PASS}
        return len(checks - {each.check for each in self.doubts})


def survey(table: ShelvedTable, form: Form) -> Survey:
    """Raises `InputError` for a file that cannot be read as the form says."""
    text = sorted({*form.every("categorical"), *table.usual.every("categorical")})
    request = [table.source, reading(form), text, sorted(form.every("drop"))]
    return _survey(json.dumps(request), table.edition)


def screening(question: Question, form: Form) -> Screening:
    """Raises `InputError` where the roles do not fit the data."""
    refuse_shared_columns(form)
    if question.kind != "predictions":
        columns = {
            each.name: each
            for table in question.tables(form).values()
            for each in survey(table, form).columns
        }
        _refuse_unfit_roles(columns, form, needs_dates=question.kind == "log")
    return _screening(*_request(question, form))


def dataset_of(question: Question, form: Form) -> Dataset:
    """With its weights, which the screening does without. Raises `InputError`."""
    if not form["weight"]:
        return _loaded(*_request(question, form))[1]
    try:
        return _loaded(*_request(question, form, weight=form["weight"]))[1]
    except InputError as error:
        raise InputError(*(f"weight: {problem}" for problem in error.problems)) from None


def _request(question: Question, form: Form, **more: str) -> tuple[str, tuple[int, ...]]:
    editions = tuple(table.edition for table in question.tables(form).values())
    return json.dumps(question.data(form) | more), editions


def _refuse_unfit_roles(columns: dict[str, Column], form: Form, *, needs_dates: bool) -> None:
    """A list of columns invites slips that nobody would type."""
    target, time = columns.get(form["target"]), columns.get(form["time"])
    if target and target.names_rows and not form["task"]:
        raise InputError(
            f'target: "{target.name}" looks like a name or number for each row, which no model can predict. '
            "Choose another column, or set --task if you mean it."
        )
    not_dates = {"category": "categories"} | ({"number": "numbers"} if needs_dates else {})
    if time and time.kind in not_dates and not form["date_format"]:
        raise InputError(
            f'time: "{time.name}" holds {not_dates[time.kind]} ({time.values}), not dates. Choose another '
            "column, or give a --date-format."
        )
    if time and time.is_measurement and form["date_format"] != AS_NUMBERS:
        raise InputError(
            f'time: "{time.name}" holds fractions in no order ({time.values}), as a measurement does. Choose '
            f'dates or whole numbers. If it is a time, set --date-format to "{AS_NUMBERS}".'
        )


@lru_cache(maxsize=16)
def _survey(request: str, _edition: int) -> Survey:
    source, settings, text, unused = json.loads(request)
    if "example" in source:
        return Survey.of(ExampleTable(**source).load().examples)
    try:
        options = ReadOptions.model_validate(settings)
    except ValidationError as error:
        raise argument_error(error, settings) from None
    return Survey.of(read_table(source["file"], options, text, unused=unused), options.date_format)


@lru_cache(maxsize=2)
def _loaded(data: str, _editions: tuple[int, ...]) -> tuple[Case, Dataset]:
    """The data alone: what the second step can mend, such as the metric, must not hold up the first."""
    case = build_case({"name": "table", "data": json.loads(data)})
    return case, case.data.load()


@lru_cache(maxsize=32)
def _screening(data: str, editions: tuple[int, ...]) -> Screening:
    case, dataset = _loaded(data, editions)
    if case.data.own_backends():
        return Screening(dataset.facts, len(dataset.rows), [], _has_equal_answers(dataset))
    try:
        evidence = unsaved_evidence(case, Prepared(dataset, assign_splits(case, dataset)))
    except InputError as error:
        # The next step may choose a split that these rows do allow.
        facts = dataset.facts.model_copy(update={"notes": (*dataset.facts.notes, *error.problems)})
        return Screening(facts, len(dataset.rows), [])
    return Screening(dataset.facts, len(dataset.rows), list(assess(case, evidence, ["data"]).findings))


def _has_equal_answers(dataset: Dataset) -> bool:
    by_model = dataset.tables["predictions"].groupby("backend", observed=True)
    answers = [own.drop(columns="backend").reset_index(drop=True) for _, own in by_model]
    return len(answers) == 2 and answers[0].equals(answers[1])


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
    names_rows = reason_to_leave_out(name, kind, typed) is not None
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
    is_ordered = typed.is_monotonic_increasing or typed.is_monotonic_decreasing
    is_measurement = kind == "number" and not is_ordered and bool((typed % 1).any())
    pair = tuple(map(spelled, typed.unique())) if distinct == 2 else ()
    bars = (heights / heights.max()).round(2).tolist()
    return Column(name, kind, gaps, distinct, values, bars, names_rows, is_measurement, pair)


def _histogram(values: Array) -> Array:
    offsets = values / 2 - values.min() / 2  # halved, so that no difference overflows
    width = offsets.max() / _BARS or 1
    if (values % 1 == 0).all():  # each bar then covers equally many whole numbers
        width = np.ceil(2 * width + 1 / _BARS) / 2
    return np.bincount(np.minimum(offsets // width, _BARS - 1).astype(int))
