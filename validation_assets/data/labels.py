"""The target column, to a task, one class list and labels."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from validation_assets.records import limits
from validation_assets.records.dataset import Array, Task
from validation_assets.records.errors import InputError, listed, unknown_name
from validation_assets.records.grouping import derive_group, spelled
from validation_assets.tables.numerals import FEW_LEVELS

DeclaredTask = Literal["binary", "multiclass", "classification", "regression"]

_MOST_NUMBERED_CLASSES = 10
_MOST_DOUBTFUL_LEVELS = 100
_AFFIRMATIVE = frozenset(
    ("true", "t", "yes", "y", "ja", "oui", "positive", "pos", "+", "fraud", "spam", "churn", "malignant")
)
_NEGATIVE = frozenset(("false", "f", "no", "n", "nein", "non", "negative", "neg", "none"))
_SYNONYMS = (("yes", "true", "y", "t", "1"), ("no", "false", "n", "f", "0"))


@dataclass(frozen=True)
class Labels:
    task: Task
    classes: tuple[str, ...]
    y: pd.Series
    notes: tuple[str, ...]
    guess: tuple[str, ...] = ()
    """A sentence where the task was not declared, and could as well be another."""


def unlabelled(column: pd.Series) -> Array:
    """Which rows have a label that is missing or infinite."""
    if column.dtype.kind == "f":
        return np.asarray(~np.isfinite(column.to_numpy(np.float64, na_value=np.nan)))
    if column.dtype.kind in "biu":
        return np.asarray(column.isna())
    return np.asarray(derive_group(column, None).isna())


def labels_of(
    column: pd.Series, task: DeclaredTask | None, positive: str | None, repeats: Array | None = None
) -> Labels:
    """`column` has no gaps. A single class is let through, so that a check can report it.

    With `repeats`, each of its rows stands for so many.
    """
    name, notes = column.name, []
    guess: tuple[str, ...] = ()
    if task is None and column.dtype == object:
        _refuse_numbers_kept_as_text(column)
    if column.dtype.kind in "mM":
        raise InputError(f'The target "{name}" holds dates or durations. Turn them into numbers or classes.')
    if task is None:
        task = "regression" if _is_quantity(column) and positive is None else "classification"
        guess = _guess_stated(column, task)
    if task == "regression":
        return Labels("regression", (), _quantities(column), (), guess)
    limits.refuse_above(limits.CLASSES, column.nunique(), f'classes in the target "{name}"')
    _refuse_near_spellings(column, repeats)
    codes, values = pd.factorize(column)
    names = derive_group(pd.Series(values), None)
    counts = (
        pd.Series(np.bincount(codes + 1, repeats)[1:].astype(np.int64), names)
        .groupby(level=0, sort=False)
        .sum()
    )
    counts = counts.sort_values(ascending=False)
    classes = _in_order(list(counts.index))
    if task != "multiclass":
        _refuse_synonyms(counts, name)
    if len(classes) > 2 and (task == "binary" or positive is not None):
        setting = "a binary task" if task == "binary" else "a positive class"
        raise InputError(f'"{name}" has {len(classes)} classes ({listed(classes)}), but {setting} needs two.')
    if len(classes) == 2:
        if task == "multiclass":
            raise InputError(f'"{name}" has two classes ({listed(classes)}), so its task is binary.')
        chosen = _likely_positive(classes, counts) if positive is None else _named(positive, classes, name)
        classes.sort(key=lambda label: label == chosen)
        how = "" if positive is not None else " Choose the other with --positive."
        notes.append(f'The positive class is "{chosen}" ({counts[chosen] / counts.sum():.1%} of rows).{how}')
    y = pd.Series(pd.Categorical(names, classes).take(codes, allow_fill=True), column.index, name=name)
    return Labels("multiclass" if len(classes) > 2 else "binary", tuple(classes), y, tuple(notes), guess)


def _guess_stated(column: pd.Series, task: str) -> tuple[str, ...]:
    if column.dtype.kind not in "iuf" or not 2 < (levels := column.nunique()) <= _MOST_DOUBTFUL_LEVELS:
        return ()
    if (column % 1).any():
        return ()
    taken, other = ("a quantity", "classes") if task == "regression" else ("classes", "a quantity")
    flag = "classification" if task == "regression" else "regression"
    held = f'"{column.name}" holds {levels} whole numbers, which are taken as {taken}.'
    return (f"{held} If they are {other}, say so with --task {flag}.",)


def _is_quantity(column: pd.Series) -> bool:
    if column.dtype.kind not in "iuf":
        return False
    values = column.to_numpy(np.float64)
    levels = len(pd.unique(values))
    is_codes = (values == np.floor(values)).all() and levels <= min(_MOST_NUMBERED_CLASSES, len(values) / 2)
    return levels > 2 and not is_codes


def _quantities(column: pd.Series) -> pd.Series:
    numbers = pd.to_numeric(column if column.dtype.kind in "biuf" else column.astype(object), errors="coerce")
    if len(rows := np.flatnonzero(unlabelled(numbers := numbers.astype(np.float64)))):
        raise InputError(
            f'Regression needs numbers, but "{column.name}" holds "{column.iloc[rows[0]]}" '
            f"(rows {listed(column.index[rows] + 1)})."
        )
    return numbers


def _refuse_near_spellings(column: pd.Series, repeats: Array | None) -> None:
    spellings: dict[str, list[str]] = {}
    if repeats is None:
        counts = column.value_counts()
    else:
        counts = pd.Series(repeats, column).groupby(level=0, observed=True).sum().sort_values(ascending=False)
    for label, count in counts.items():
        if count:
            key = " ".join(spelled(label).casefold().split()).rstrip(". ")
            row = column.index[np.argmax(column == label)] + 1
            spellings.setdefault(key, []).append(f'"{label}" ({count:,}, first in row {row})')
    if clashes := [" and ".join(found) for found in spellings.values() if len(found) > 1]:
        raise InputError(
            *(
                f'The target "{column.name}" spells one label as {clash}. Use one spelling.'
                for clash in clashes
            )
        )


def _refuse_synonyms(counts: pd.Series, name: object) -> None:
    """Such as "yes" beside "Y". Among many letters or digits, Y and 1 are classes of their own."""
    kinds = [[label for label in counts.index if label.casefold() in words] for words in _SYNONYMS]
    known = [label for kind in kinds for label in kind]
    others_allowed = 2 if any(len(label) > 1 for label in known) else 0
    if (
        len(counts) > 2
        and len(counts) - len(known) <= others_allowed
        and len(alike := max(kinds, key=len)) > 1
    ):
        shown = " and ".join(f'"{label}" ({counts[label]:,})' for label in alike)
        raise InputError(
            f'The target "{name}" holds {shown}, which may be one label. If they are, use one spelling. If '
            "they are not, say so with --task multiclass."
        )


def _refuse_numbers_kept_as_text(column: pd.Series) -> None:
    """The reader keeps 1.1 and 1.10 apart, but many such values may as well be one quantity."""
    labels = [str(label).strip() for label in column.unique()]
    if (
        len(labels) > FEW_LEVELS
        and all(map(_is_number, labels))
        and len(set(map(float, labels))) < len(labels)
    ):
        raise InputError(
            f'The target "{column.name}" writes some of its {len(labels)} numbers in two ways, as 1.1 and '
            "1.10 are. Say what they are with --task regression or --task classification."
        )


def _is_number(label: str) -> bool:
    return bool(re.fullmatch(r"[-+]?\d+(\.\d+)?", label))


def _in_order(labels: list[str]) -> list[str]:
    return sorted(sorted(labels), key=float) if all(map(_is_number, labels)) else sorted(labels)


def _likely_positive(classes: list[str], counts: pd.Series) -> str:
    """The larger number, else the word that affirms, else the rarer class."""
    if all(map(_is_number, classes)):
        return classes[1]
    return max(
        reversed(classes),
        key=lambda label: (
            label.casefold() in _AFFIRMATIVE,
            label.casefold() not in _NEGATIVE,
            -counts[label],
        ),
    )


def _named(positive: str, classes: list[str], target: object) -> str:
    for label in sorted(classes, key=lambda label: label != positive):
        same_number = _is_number(label) and _is_number(positive) and float(label) == float(positive)
        if same_number or label.casefold() == positive.strip().casefold():
            return label
    raise InputError(f"The positive class {unknown_name(positive, f'a label of {target}', classes)}")
