"""Gives each column of a table its type, judging text by what the other columns show."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from validation_assets.records import limits
from validation_assets.records.errors import InputError, listed
from validation_assets.records.grouping import spelled
from validation_assets.tables import dates
from validation_assets.tables.cells import ValueColumn, as_text, value_column
from validation_assets.tables.identifiers import named_like_an_id
from validation_assets.tables.numerals import FEW_LEVELS, Marks, all_match, any_match
from validation_assets.tables.read_options import ReadOptions

Columns = Mapping[str, pd.Series | pa.ChunkedArray]
"""Typed already, or text."""


@dataclass(frozen=True)
class Uses:
    """What the caller does with the columns that it names."""

    text: Collection[str] = ()
    labels: Collection[str] = ()
    unused: Collection[str] = ()
    others: Collection[str] = ()
    keys: Collection[str] = ()

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.labels, *self.others, *sorted(self.text), *self.unused]))


@dataclass
class TypedColumns:
    columns: dict[str, pd.Series] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    with_marks: list[str] = field(default_factory=list)
    """Those whose numbers have a decimal comma or a thousands mark, and no unit."""


def typed_columns(
    columns: Columns,
    options: ReadOptions,
    uses: Uses,
    stored: Collection[str] = (),
    *,
    doubt_points: bool = False,
) -> TypedColumns:
    """A workbook has `stored` columns as numbers, so that their text is ours and proves nothing."""
    typed = TypedColumns()

    def report(name: str, error: InputError) -> None:
        typed.problems += () if name in uses.unused or named_like_an_id(name) else error.problems

    found: dict[str, ValueColumn] = {}
    settled = options.model_copy(update={"decimal": options.decimal_mark})
    for name, cells in columns.items():
        if not isinstance(cells, pd.Series) and name not in uses.text:
            try:
                if column := value_column(name, cells, settled if name in stored else options):
                    found[name] = column
            except InputError as error:
                report(name, error)
    proven = {mark for name, each in found.items() if name not in stored and (mark := each.proven_mark())}
    spellings: dict[tuple[Marks, str], list[str]] = {}
    for name, column in found.items():
        try:
            marks = column.marks_in(proven, doubt_points=doubt_points)
            if name in uses.labels and (pair := _labels_of_one_value(column, column.readings[marks])):
                typed.notes.append(
                    f'kept {pair} apart in "{name}". If they are one number, write it one way.'
                )
                continue
        except InputError as error:
            report(name, error)
            continue
        typed.columns[name] = column.readings[marks]
        if name not in stored and (marks != Marks() or column.unit or len(column.readings) > 1):
            spellings.setdefault((marks, column.unit), []).append(name)
            typed.with_marks += [] if column.unit else [name]
    for (marks, unit), names in spellings.items():
        at = found[names[0]].first_with(unit or marks.thousands or marks.decimal)
        written, value = found[names[0]].cells[at], spelled(typed.columns[names[0]].iloc[at])
        typed.notes.append(f'read numbers such as "{written}" as {value} in {listed(names)}.')
    for name, cells in columns.items():
        if name not in typed.columns:
            is_text = not isinstance(cells, pd.Series)
            if is_text and named_like_an_id(name) and (whole := _whole_ids(cells)) is not None:
                typed.notes.append(f'read ids such as "7.0" as 7 in {name}.')
                cells = whole
            typed.columns[name] = as_text(cells, options, trim=name not in uses.labels) if is_text else cells
        if name not in (*uses.text, *uses.labels, *uses.unused):
            _settle_dates(typed, name, options, is_named=name in uses.others)
    typed.columns = {name: typed.columns[name] for name in columns}
    return typed


def _whole_ids(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """Ids that have passed through floats, so that each ends in ".0"."""
    are_floats = all_match(cells, r"^(\d+\.0)?$") and any_match(cells, ".")
    return pc.replace_substring(cells, ".0", "") if are_floats else None


def _labels_of_one_value(column: ValueColumn, values: pd.Series) -> str | None:
    """Two labels such as 1.1 and 1.10, which as numbers would be one. 1 and 1.0 are one."""
    texts = pc.unique(column.cells).drop_null()
    if values.dtype.kind not in "if" or len(texts) > min(limits.CLASSES, len(values) / 2):
        return None
    labels = pd.DataFrame({"text": column.cells.to_pandas(), "value": values}).dropna().drop_duplicates()
    for value, same in labels.groupby("value")["text"]:
        pair = " and ".join(f'"{text}"' for text in sorted(same)[:2])
        if len(same) > 1 and value % 1:
            return pair
        if len(same) > 1 and len(texts) <= FEW_LEVELS and same.str.match(r"0\d").any():
            raise InputError(
                f'column "{column.name}" holds {pair}. If they are one label, write it one way. If they are '
                "two, list the column under --categorical."
            )
    return None


def _settle_dates(typed: TypedColumns, name: str, options: ReadOptions, *, is_named: bool) -> None:
    """Notes how dates are written. They stay text, unless their century is given, which only this knows."""
    column = typed.columns[name].rename(name, copy=False)
    needs_century = is_named and options.latest_year
    if column.dtype.kind == "i" and needs_century and "%y" in (options.date_format or ""):
        column = dates.padded(column, options.date_format)
    elif column.dtype.kind != "O" or not column.count() or dates.looks_like_iso(column):
        return
    if not (needs_century or dates.looks_like_dates(column)):
        return
    with suppress(InputError):  # it is raised again where the dates are needed
        parsed = dates.as_dates(column, options.date_format, options.latest_year)
        typed.notes.append(dates.reading_note(column, parsed))
        if options.latest_year:
            typed.columns[name] = parsed
