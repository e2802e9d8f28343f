"""For a file that cannot say which types a model was trained on: the model itself is asked.

Only its answers count. The table as given always comes first, and each change is recorded.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal

import numpy as np
import pandas as pd

from validation_assets.backends.base import Specimen
from validation_assets.records.errors import InputError, listed
from validation_assets.records.grouping import derive_group

_MOST_COLUMNS_TRIED = 30
_LEVELS_TRIED, _ROWS_TRIED = 24, 8

Score = Callable[[pd.DataFrame], Any]


@dataclass(frozen=True)
class Retyped:
    column: pd.Series
    to: str
    source: Literal["given", "typed"] = "typed"


Changes = dict[str, Retyped]


def changed(frame: pd.DataFrame, changes: Changes) -> pd.DataFrame:
    columns = {name: changes[name].column if name in changes else frame[name] for name in frame}
    return pd.DataFrame(columns, index=frame.index, copy=False)


def first_accepted(score: Score, specimen: Specimen, names: Sequence[str]) -> Changes:
    """The fewest changes after which the model answers at all."""
    frame, errors = specimen.given.frame[list(names)], list[Exception]()

    def answers(changes: Changes) -> bool:
        try:
            score(changed(frame, changes))
        except MemoryError:
            raise
        except Exception as error:
            errors.append(error)
            return False
        return True

    for changes in plausible_changes(specimen, names):
        if answers(changes):
            return changes
    # One column of codes may be the cause. If more than one could be, only the user knows.
    codes = [name for name in names if _is_whole(frame[name])][:_MOST_COLUMNS_TRIED]
    for base in plausible_changes(specimen, names):
        for recode in (_as_text, _as_category, _as_text_category):
            trials = (base | {name: recode(specimen, name)} for name in codes if name not in base)
            if len(accepted := list(filter(answers, trials))) == 1:
                return accepted[0]
    if isinstance(errors[0], InputError):
        raise errors[0]
    cause = f"{type(errors[0]).__name__}: {errors[0]}".partition("Stack trace:")[0].strip()
    gaps = ""
    if re.search(r"\b(nan|missing values?)\b", cause, re.IGNORECASE) and (
        gapped := [f'"{name}"' for name in names if frame[name].hasnans]
    ):
        gaps = (
            f"There are gaps in {listed(gapped)}. If you filled them for training, do so in the table too. "
        )
    raise InputError(
        f"The model cannot answer this table: {cause[:600]}\n{gaps}"
        "If it was trained on other types, name its "
        "categories with --categorical, or a Parquet sample of its training frame with --trained-on."
    ) from errors[0]


def plausible_changes(specimen: Specimen, names: Sequence[str]) -> Iterator[Changes]:
    """None at first, then each combination of what people do to a table after they have read it."""
    yield {}
    frame, typed = specimen.given.frame, specimen.typed
    worded = [name for name in names if frame[name].dtype.kind == "O" and frame[name].dtype != "category"]
    declared = [name for name in names if name in specimen.given.categorical and name not in worded]
    parsed = {
        kind: {name: Retyped(typed[name], to) for name in worded if typed[name].dtype.kind == kind}
        for kind, to in (("f", "numbers"), ("M", "dates"))
    }
    text = [name for name in worded if typed[name].dtype.kind == "O" and _has_levels(frame[name])]
    coded = [name for name in declared if frame[name].dtype != "category"]
    steps = [
        *parsed.values(),
        # Before categories, which also turn None into NaN, but change more than that.
        {
            name: _with_nan(specimen, name)
            for name in text
            if specimen.given.from_file and _has_none(frame[name])
        },
        {name: _as_category(specimen, name) for name in coded},
        {name: _as_category(specimen, name) for name in text},
        {name: _as_text(specimen, name) for name in coded},
        {name: _as_text_category(specimen, name) for name in coded},
        {name: _as_plain(specimen, name) for name in names if frame[name].dtype == "category"},
    ]
    steps = [step for step in steps if step]
    for size in range(1, len(steps) + 1):
        for chosen in combinations(steps, size):
            if len(merged := {name: new for step in chosen for name, new in step.items()}) == sum(
                map(len, chosen)
            ):
                yield merged


def recognised(score: Score, specimen: Specimen, names: Sequence[str], changes: Changes) -> Changes:
    """An encoder that ignores unknown levels answers 7 as it does 8, if it was trained on "7" and "8".

    So a column to which the model is deaf is spelled in other ways, and keeps the one that it hears best.
    """
    changes = dict(changes)
    for name in names:
        frame, typed = changed(specimen.given.frame[list(names)], changes), specimen.typed[name]
        if not (typed.dtype == "category" or _is_whole(typed)):
            continue
        text = derive_group(typed, None)
        common = text.value_counts().index
        # Codes that lost their leading zeros are the shortest.
        tried = {*common[: _LEVELS_TRIED - 4], *sorted(common, key=len)[:4]}
        rows = np.flatnonzero(text.isin(tried) & ~text.duplicated())
        if len(rows) < 2 or (heard := _levels_heard(score, frame, frame[name], rows)) == len(rows):
            continue
        if heard > 1 and derive_group(frame[name].iloc[rows], None).equals(text.iloc[rows]):
            continue
        for other in _other_spellings(text.where(text.notna(), np.nan), frame[name].dtype == "category"):
            if (better := _levels_heard(score, frame, other.column, rows)) > max(heard, 1):
                changes[name], heard = other, better
    return changes


def _levels_heard(score: Score, frame: pd.DataFrame, column: pd.Series, rows: Any) -> int:
    """How many of the values in `rows` of `column` the model tells apart, all else being equal."""
    others = np.unique(np.linspace(0, len(frame) - 1, _ROWS_TRIED).astype(int))
    trial = frame.take(np.tile(others, len(rows))).reset_index(drop=True)
    trial[column.name] = column.take(np.repeat(rows, len(others))).reset_index(drop=True)
    try:
        answers = np.asarray(score(trial)).reshape(len(rows), -1)
    except Exception:
        return 0
    if answers.dtype.kind == "f":
        # A matrix product may round a row differently in another place of the batch.
        answers = np.round((answers - answers[0]) / (np.abs(answers).max() or 1), 6)
    return len(set(map(tuple, answers)))


def _other_spellings(text: pd.Series, as_category: bool) -> Iterator[Retyped]:
    spellings, present = {"text": text, "text after a space": " " + text}, text.dropna()
    if present.str.isdigit().all() and (widths := present.str.len()).nunique() > 1:
        spellings["text with leading zeros"] = text.str.zfill(widths.max())
    with suppress(ValueError):
        spellings["numbers"] = pd.to_numeric(text)
    if present.str.casefold().isin(["true", "false"]).all():
        spellings["truth values"] = text.str.casefold().map({"true": True, "false": False})
    for to, column in spellings.items():
        yield Retyped(_categorical(column), f"categories of {to}") if as_category else Retyped(column, to)


def _as_text(specimen: Specimen, name: str) -> Retyped:
    text = derive_group(specimen.typed[name], None)
    return Retyped(text.where(text.notna(), np.nan), "text")


def _with_nan(specimen: Specimen, name: str) -> Retyped:
    column = specimen.given.frame[name]
    return Retyped(column.where(column.notna(), np.nan), "text with NaN for gaps")


def _has_none(column: pd.Series) -> bool:
    return any(gap is None for gap in column[column.isna()].head(1))


def _as_category(specimen: Specimen, name: str) -> Retyped:
    return Retyped(_categorical(specimen.given.frame[name]), "categories", "given")


def _as_text_category(specimen: Specimen, name: str) -> Retyped:
    return Retyped(_as_text(specimen, name).column.astype("category"), "categories of text")


def _as_plain(specimen: Specimen, name: str) -> Retyped:
    return Retyped(specimen.given.frame[name].astype(object).infer_objects(), "plain values", "given")


def _categorical(column: pd.Series) -> pd.Series:
    """Codes are read as floats once one is blank."""
    if column.dtype.kind == "f" and _is_whole(column):
        return column.astype(pd.CategoricalDtype(np.unique(column.dropna()).astype(np.int64)))
    return column.astype("category")


def _is_whole(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf" and bool((column.dropna().astype(float) % 1 == 0).all())


def _has_levels(column: pd.Series) -> bool:
    return bool(column.dropna().head(100).map(pd.api.types.is_scalar).all())
