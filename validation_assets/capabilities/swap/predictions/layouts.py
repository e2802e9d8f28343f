"""Brings a prediction file as a tool wrote it to `id`, `y`, and `prediction` or `p_<label>` columns."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from validation_assets.backends.common.columns import spellings
from validation_assets.records.errors import InputError, listed, unknown_name
from validation_assets.records.grouping import derive_group, is_numbered

# In order of preference: scikit-learn's habits, Spark, H2O and tidymodels.
_USUAL = {
    "id": (".row", "id", "row_id"),
    "y": ("y", "y_true", "label", "target", "truth", "actual"),
    "prediction": ("prediction", "y_pred", "predict", ".pred_class", ".pred", "pred", "predicted"),
}
_SCORES = ("probability", "proba", "prob", "y_proba", "y_prob", "y_score", "prediction_score", "score")
_CLASS_PREFIXES = ("p_", ".pred_", "p", "prob_", "proba_", "probability_", "")
_BY_PRODUCTS = ("rawPrediction", "features", ".config")
_MOST_CLASSES = 1000
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
DECIDED = "predicted label"
"""The column that keeps a model's own decisions beside its probabilities."""


@dataclass(frozen=True)
class Layout:
    named: Mapping[str, str]
    """The user's own column for `id`, `y`, `prediction` or `group`."""
    labels: pd.DataFrame | None = None
    by_position: bool = False

    def standard(self, frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
        """The frame under the standard names, and a note of each name that was not given."""
        frame = _tidymodels_folds(without(frame, _BY_PRODUCTS))
        found = self._columns(frame)
        # Beside labels, a column of probabilities says more.
        score = None if "prediction" in self.named else _first(frame, _SCORES, found.values())
        frame = self._keyed(_renamed(frame, found))
        if self.labels is not None:
            frame = self._with_labels(frame, found.get("id"), found.values())
        notes = self._guessed(found)
        if "y" not in frame:
            return frame, notes
        frame, used = _with_scores(frame, score, named="prediction" in self.named)
        return frame, notes + [f"The probabilities are taken from {listed(used)}."] * bool(used)

    def names(self, columns: Sequence[str]) -> dict[str, str]:
        """By its standard name, each column that `standard` keeps, as far as names alone tell."""
        frame = without(pd.DataFrame(columns=columns), _BY_PRODUCTS)
        standard = _renamed(frame, self._columns(frame)).columns
        if "prediction" in self.named:
            standard = standard.str.replace("^p_", "p ", regex=True)
        return dict(zip(standard, frame.columns, strict=True))

    def id_columns(self, frame: pd.DataFrame) -> list[str]:
        """Those that the table, and its labels, would be joined on."""
        try:
            key = self._columns(frame).get("id")
        except InputError:  # `standard` raises it again.
            return []
        theirs = None if self.labels is None or key in self.labels else _first(self.labels, _USUAL["id"])
        return [] if self.by_position else list(filter(None, (key, theirs)))

    def _guessed(self, found: Mapping[str, str]) -> list[str]:
        return [
            f'"{own}" is taken as "{key}".'
            for key, own in found.items()
            if own != key and key not in self.named
        ]

    def _columns(self, frame: pd.DataFrame) -> dict[str, str]:
        elsewhere = () if self.labels is None else self.labels.columns
        for key, name in self.named.items():
            if name not in frame and (key in ("id", "prediction") or name not in elsewhere):
                raise InputError(unknown_name(name, "a column", frame.columns))
        found = {key: name for key, name in self.named.items() if name in frame}
        if self.labels is not None:
            found.pop("y", None)
            # As in a Kaggle submission: the same key, and the predictions under the target's name.
            if "id" not in found and not _first(frame, _USUAL["id"]) and not self.by_position:
                found |= {"id": frame.columns[0]} if frame.columns[0] in self.labels else {}
            rest = [name for name in frame if name != found.get("id", _first(frame, _USUAL["id"]))]
            if "prediction" not in found and not _first(frame, _USUAL["prediction"]):
                target = self._target(found.get("id"), rest)
                if target in rest or len(rest) == 1:
                    found["prediction"] = target if target in rest else rest[0]
        for key, usual in _USUAL.items():
            is_wanted = key not in found and not (key == "y" and self.labels is not None)
            if is_wanted and (guess := _first(frame, usual, found.values())):
                found[key] = guess
        return found

    def _keyed(self, frame: pd.DataFrame) -> pd.DataFrame:
        if self.by_position:
            if "id" in frame:
                raise InputError("It has ids, on which the files are joined. Leave out --by-position.")
            frame = frame.assign(id=np.arange(len(frame)) + 1)
        keys = [
            key for key in ("id", "id (own)", "split", "group") if key in frame and frame[key].dtype != object
        ]
        if "id" in keys and self.labels is None and is_numbered(frame["id"]):
            keys.remove("id")
        return frame.assign(**{key: derive_group(frame[key], None) for key in keys}) if keys else frame

    def _target(self, key: str | None, predicted: Collection[str]) -> str:
        assert self.labels is not None
        rest = [name for name in self.labels if name != (key or _first(self.labels, _USUAL["id"]))]
        shared = [name for name in rest if name in predicted]
        guess = _first(self.labels, _USUAL["y"]) or next(
            (own[0] for own in (rest, shared) if len(own) == 1), None
        )
        if (target := self.named.get("y", guess)) is None or target not in self.labels:
            raise InputError(f"Name the target among the labels' columns with --target: {listed(rest, 12)}.")
        return target

    def _with_labels(self, frame: pd.DataFrame, key: str | None, renamed: Collection[str]) -> pd.DataFrame:
        assert self.labels is not None
        target = self._target(key, [*frame.columns, *renamed])
        own = {"y": target} | {role: name for role, name in self.named.items() if role == "group"}
        if self.by_position:
            if len(self.labels) != len(frame):
                raise InputError(f"It has {len(frame):,} rows, and the labels have {len(self.labels):,}.")
            labels = _renamed(self.labels, own).assign(id=frame["id"].to_numpy())
        elif (key := key if key in self.labels else _first(self.labels, _USUAL["id"])) and "id" in frame:
            labels = _renamed(self.labels, own | {"id": key})
        else:
            raise InputError("It shares no id with the labels. Name one with --id, or pass --by-position.")
        keys = [key for key in ("id", "group") if key in labels]
        labels = labels.assign(**{key: derive_group(labels[key], None) for key in keys}).set_index("id")
        if labels.index.has_duplicates:
            raise InputError(f"The labels repeat the ids {listed(labels.index[labels.index.duplicated()])}.")
        if len(absent := frame["id"][~frame["id"].isin(labels.index)]):
            raise InputError(f"{len(absent):,} of its ids have no label: {listed(absent)}.")
        joined = labels.loc[frame["id"]].set_index(frame.index)
        if "y" in frame and not derive_group(frame["y"], None).equals(derive_group(joined["y"], None)):
            raise InputError('Its own "y" differs from the labels.')
        # A label file may hold a model's answers too, which must not pass for this one's.
        extra = [name for name in joined if name not in frame and not _is_answer(name)]
        return pd.concat([frame, joined[extra]], axis=1)


def without(frame: pd.DataFrame, names: Collection[str]) -> pd.DataFrame:
    """Unlike `drop`, it copies no values."""
    rest = frame.copy(deep=False)
    for name in frame.columns.intersection(list(names)):
        del rest[name]
    return rest


def _is_answer(name: str) -> bool:
    return name in (*_USUAL["prediction"], *_SCORES, "split") or name.startswith(("p_", ".pred"))


def _first(frame: pd.DataFrame, usual: Collection[str], taken: Collection[str] = ()) -> str | None:
    free = {name.casefold(): name for name in frame if name not in taken}
    return next(
        (name if name in frame and name not in taken else free[name] for name in usual if name in free), None
    )


def _renamed(frame: pd.DataFrame, found: Mapping[str, str]) -> pd.DataFrame:
    """A column that had a standard name without that role is kept under another."""
    names = {key: f"{key} (own)" for key, own in found.items() if own != key and own in frame}
    return frame.rename(columns=names | {own: key for key, own in found.items()}, copy=False)


def _tidymodels_folds(frame: pd.DataFrame) -> pd.DataFrame:
    """Beside `.row`, `id` and `id2` name the resample."""
    parts = [name for name in ("id", "id2") if name in frame]
    if ".row" not in frame or not parts or "split" in frame:
        return frame
    return frame.drop(columns=parts).assign(split=frame[parts].astype(str).agg(" ".join, axis=1))


def holds_labels(column: pd.Series, y: pd.Series) -> bool:
    """Whether every value is spelled like a value of the target, or both are 0 and 1."""
    # The first rows usually settle it.
    if any(part.nunique() > _MOST_CLASSES for part in (column.head(10 * _MOST_CLASSES), column, y)):
        return False
    known = {text for label in y.dropna().unique() for text in spellings(label)}
    known |= {"0", "1"} if known & {"0", "1"} and y.nunique() == 1 else set()
    return all(known & set(spellings(value)) for value in column.dropna().unique())


def _with_scores(frame: pd.DataFrame, score: str | None, *, named: bool) -> tuple[pd.DataFrame, list[str]]:
    y = frame["y"]
    if "prediction" in frame and (vectors := _vectors(frame["prediction"])) is not None:
        return pd.concat([frame.drop(columns="prediction"), vectors], axis=1), []
    if named:
        return frame.rename(columns=lambda name: re.sub("^p_", "p ", name)), []
    if y.nunique() > _MOST_CLASSES:
        return frame, []
    shares = _class_columns(frame, derive_group(y.drop_duplicates(), None).dropna().unique())
    is_decided = "prediction" in frame and (
        holds_labels(frame["prediction"], y)
        or all(part.isin([0, 1]).all() for part in (frame["prediction"].head(), frame["prediction"]))
    )
    if ("prediction" in frame and not is_decided) or not (shares or score):
        return frame, []
    frame = frame.rename(columns={"prediction": DECIDED} if is_decided else {})
    if shares:
        return frame.rename(columns=shares), [own for own, name in shares.items() if own != name]
    assert score is not None
    if (vectors := _vectors(frame[score])) is not None:
        return pd.concat([frame.drop(columns=score), vectors], axis=1), [score]
    if DECIDED in frame and not _explains(frame[score], frame[DECIDED]):
        raise InputError(
            f'It has predicted labels, and "{score}" does not follow them as one class\'s probability would. '
            "Name the column to judge with --prediction."
        )
    return frame.rename(columns={score: "prediction"}), [score]


def _explains(score: pd.Series, decided: pd.Series) -> bool:
    """Some tools write how sure the model is of its own label, which ranks nothing."""
    if score.dtype.kind != "f" or decided.nunique() > 2:
        return False
    spans = score.groupby(decided.to_numpy()).agg(["min", "max"])
    return bool(len(spans) == 1 or spans["max"].min() <= spans["min"].max())


def _class_columns(frame: pd.DataFrame, labels: Collection[str]) -> dict[str, str]:
    """The standard name of each class's column, if every class has one."""
    for prefix in _CLASS_PREFIXES:
        if len(labels) > 1 and all(f"{prefix}{label}" in frame.columns.drop("y") for label in labels):
            # The file may know a class that no row here has.
            others = [name for name in frame if prefix in ("p_", ".pred_") and name.startswith(prefix)]
            names = [*(f"{prefix}{label}" for label in labels), *others]
            return {name: f"p_{name.removeprefix(prefix)}" for name in names}
    return {}


def _vectors(column: pd.Series) -> pd.DataFrame | None:
    """Spark's probability vectors, whose positions are the labels 0, 1, ..."""
    if column.dtype != object or not column.astype(str).str.contains(r"\[.*\]", flags=re.DOTALL).all():
        return None
    inner = column.astype(str).str.extract(r"\[([^\[\]]*)\][^\[]*$")[0]
    rows = [[float(number) for number in re.findall(_NUMBER, text)] for text in inner]
    if len({len(row) for row in rows}) != 1:
        raise InputError(f'The vectors in "{column.name}" differ in length.')
    return pd.DataFrame(rows, index=column.index).add_prefix("p_")
