"""One model's prediction file, checked and keyed."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from validation_assets.capabilities.swap.predictions.layouts import DECIDED, holds_labels, without
from validation_assets.data.labels import unlabelled
from validation_assets.records.dataset import Array, ColumnKind
from validation_assets.records.errors import InputError, listed, unknown_name
from validation_assets.records.grouping import derive_group

KEYS = ("id", "split", "group")
FOLD_NOTE = '"fold" is only sliced by. If each fold has a model of its own, rename it to "split".'
NO_SHARES = "are not probabilities that sum to 1 in rows"
_MOST_NUMBERED_CLASSES = 10
_ROUNDING = 0.005
"""How far a probability rounded to two places is from its value."""


@dataclass(frozen=True)
class PredictionTable:
    name: str
    """What messages call it."""
    frame: pd.DataFrame
    """Its keys are text, as `of` expects them, though ids may be whole numbers. Its answers are floats."""
    answers: tuple[str, ...]
    """`prediction`, or the `p_<label>` columns."""
    holds_labels: bool = False
    """`prediction` names classes, and is left as it is."""
    decided: pd.Series | None = None
    """The predicted labels, where they stand beside probabilities."""

    @classmethod
    def of(cls, name: str, frame: pd.DataFrame, task: str | None = None) -> "PredictionTable":
        decided, frame = frame.get(DECIDED), without(frame, [DECIDED])
        answers = answer_columns(frame)
        absent = [column for column in ("id", "y") if column not in frame]
        if answers != ["prediction"] and len(answers) < 2:
            absent.append("prediction")
        problems = [unknown_name(column, "a column", frame.columns) for column in absent]
        if problems:
            problems.append('It needs "id", "y", and "prediction" or one "p_<label>" column a class.')
            problems.append(
                "Name your own with --id, --target and --prediction. See also --labels and --by-position."
            )
        elif frame.empty:
            problems.append("It has no rows.")
        else:
            is_labels = answers == ["prediction"] and _is_of_classes(frame["y"], task)
            is_labels = is_labels and holds_labels(frame["prediction"], frame["y"])
            numbers = {} if is_labels else {column: _numbers(frame[column]) for column in answers}
            checked = frame.copy(deep=False)
            for column, values in numbers.items():
                checked[column] = values
            problems = near_keys(frame) + _gaps(frame, checked, answers) or _inconsistent(checked, answers)
            problems += _training_rows(frame)
        if problems:
            raise InputError(*(f"{name}: {problem}" for problem in problems))
        return cls(name, checked, tuple(answers), is_labels, decided)

    def take(self, rows: Array) -> "PredictionTable":
        decided = None if self.decided is None else self.decided.take(rows)
        return replace(
            self, frame=self.frame.take(rows).set_axis(pd.RangeIndex(len(rows)), copy=False), decided=decided
        )

    def with_text_ids(self) -> "PredictionTable":
        return replace(self, frame=self.frame.assign(id=derive_group(self.frame["id"], None)))

    @property
    def keys(self) -> list[str]:
        return ["id", "split"] if "split" in self.frame else ["id"]

    def positions_of(self, other: "PredictionTable") -> Array:
        """Where each of the other's rows stands in this table. Refuses tables whose rows or splits differ."""
        if self.keys != other.keys:
            has, lacks = (self, other) if "split" in self.keys else (other, self)
            raise InputError(f'{has.name} has a "split" column, but {lacks.name} has none.')
        mine, theirs = (
            pd.MultiIndex.from_frame(side.frame[self.keys])
            if len(self.keys) > 1
            else pd.Index(side.frame["id"])
            for side in (self, other)
        )
        positions = mine.get_indexer(theirs)
        if len(mine) == len(theirs) and (positions >= 0).all():
            return np.asarray(positions)
        lone = [
            (one, one.frame["id"][~one.frame["id"].isin(two.frame["id"])].unique())
            for one, two in ((other, self), (self, other))
        ]
        problems = [
            f"{len(ids):,} ids are only in {side.name}: {listed(ids)}." for side, ids in lone if len(ids)
        ]
        if problems:
            raise InputError("The two models must answer the same rows.", *problems)
        moved = mine.symmetric_difference(theirs).get_level_values("id").unique()
        raise InputError(
            f"{other.name} and {self.name} put {len(moved):,} ids in different splits: {listed(moved)}."
        )


def answer_columns(frame: pd.DataFrame) -> list[str]:
    """Beside a probability for every class, `prediction` is the predicted label, which says less."""
    shares = [column for column in frame if column.startswith("p_")]
    if "prediction" not in frame:
        return shares
    if len(shares) > 1 and "y" in frame and frame["y"].nunique() <= len(shares):
        labels = derive_group(frame["y"], None).dropna().unique()
        if all(f"p_{label}" in shares for label in labels):
            return shares
    return ["prediction"]


def _is_of_classes(y: pd.Series, task: str | None) -> bool:
    if task is not None or y.dtype.kind not in "iuf" or y.nunique() <= 2:
        return task != "regression"
    return bool(y.nunique() <= min(_MOST_NUMBERED_CLASSES, len(y) / 2) and (y.dropna() % 1 == 0).all())


def _training_rows(frame: pd.DataFrame) -> list[str]:
    names = frame["split"].dropna().unique() if "split" in frame else ()
    return [
        f'The split "{name}" looks like training rows, on which the model that memorises best would win. '
        'Keep test rows only: "split" names the fold that tested a row.'
        for name in names
        if name.casefold() in ("train", "training")
    ]


def _numbers(column: pd.Series) -> pd.Series:
    plain = column if column.dtype.kind in "biuf" else column.astype(object)
    return pd.to_numeric(plain, errors="coerce").astype(np.float64)


def near_keys(columns: Collection[str]) -> list[str]:
    """Read as a mere column to slice by, "Group" would silently make the interval too narrow."""
    return [
        f'Rename "{column}" to "{key}", or to something else if it is only a column to slice by.'
        for column in columns
        if (key := column.strip().casefold()) in KEYS and key not in columns
    ]


def _gaps(frame: pd.DataFrame, checked: pd.DataFrame, answers: list[str]) -> list[str]:
    problems = []
    for column in (*KEYS, "y", *answers):
        if column in frame:
            values = checked[column]
            if len(rows := np.flatnonzero(values.isna() if column in KEYS else unlabelled(values))):
                first = frame[column].iloc[rows[0]]
                found = "missing" if pd.isna(first) or first == "" else f'not a finite number ("{first}")'
                problems.append(f'"{column}" is {found} in rows {listed(rows + 1)}.')
    return problems


def _inconsistent(frame: pd.DataFrame, answers: list[str]) -> list[str]:
    problems = []
    keys = [key for key in ("id", "split") if key in frame]
    if (repeated := frame.duplicated(keys)).any():
        hint = " within a split" if "split" in keys else '. For cross-validation, add a "split" column'
        problems.append(f"These ids are repeated: {listed(frame['id'][repeated].unique())}{hint}.")
    if len(answers) > 1 and (off := are_no_shares(frame[answers].to_numpy())).any():
        problems.append(f"{listed(answers)} {NO_SHARES} {listed(np.flatnonzero(off) + 1)}.")
    return problems


def are_no_shares(shares: Array) -> Array:
    """For each row of probabilities, one for each class."""
    is_off = np.abs(shares.sum(axis=1) - 1) > _ROUNDING * shares.shape[1] + 1e-9
    return np.asarray(is_off | (shares < 0).any(axis=1))


def unequal(one: pd.Series, other: pd.Series) -> Array:
    if one.equals(other):
        return np.zeros(len(one), dtype=bool)
    if {one.dtype.kind, other.dtype.kind} <= set("biuf"):
        a, b = (side.to_numpy(np.float64, na_value=np.nan) for side in (one, other))
        # Single precision, or a trip through text, moves the last digits of a fraction.
        whole = (a == np.floor(a)) & (b == np.floor(b))
        return np.asarray(np.where(whole, a != b, ~np.isclose(a, b, rtol=2e-7, atol=0, equal_nan=True)))
    return np.asarray(derive_group(one, None).fillna("") != derive_group(other, None).fillna(""))


def kind_of(column: pd.Series) -> ColumnKind:
    return "number" if column.dtype.kind in "iuf" else "date" if column.dtype.kind == "M" else "category"
