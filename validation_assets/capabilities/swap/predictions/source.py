"""Two models' saved predictions, from any framework, as a dataset that brings its own answers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from validation_assets.capabilities.swap.predictions.answers import answers_of, decisions_known
from validation_assets.capabilities.swap.predictions.guesses import (
    refuse_classes_as_values,
    refuse_wrong_class,
)
from validation_assets.capabilities.swap.predictions.layouts import Layout
from validation_assets.capabilities.swap.predictions.long_files import long_dataset
from validation_assets.capabilities.swap.predictions.long_side import PredictionFile, too_long
from validation_assets.capabilities.swap.predictions.table import (
    FOLD_NOTE,
    KEYS,
    PredictionTable,
    kind_of,
    unequal,
)
from validation_assets.capabilities.swap.predictions.targets import class_labels, is_regression
from validation_assets.data.base import Source
from validation_assets.data.labels import labels_of
from validation_assets.data.weights import column_named, row_weights, unused_weight_notes
from validation_assets.records.dataset import Array, Dataset, Facts, splits_table
from validation_assets.records.errors import InputError, listed, unknown_name
from validation_assets.records.grouping import compact_text, derive_group, is_numbered
from validation_assets.records.long_arrays import is_long
from validation_assets.records.model import Model, Texts, UserPath
from validation_assets.tables.long_file import parquet_rows
from validation_assets.tables.read import ReadOptions, read_source

ROLES = ("incumbent", "candidate")
_ENDS = ["lower", "upper"]


class Files(Model):
    incumbent: UserPath
    candidate: UserPath


class OwnNames(Model):
    """Your own names for the columns. Those of Spark, H2O, tidymodels and Kaggle need none."""

    id: str | None = None
    y: str | None = None
    group: str | None = None
    prediction: Texts = Field((), max_length=2)
    """One name, or the incumbent's and the candidate's."""

    def for_role(self, role: str) -> dict[str, str]:
        predictions = dict(zip(ROLES, self.prediction * 2, strict=False))
        names = {"id": self.id, "y": self.y, "group": self.group, "prediction": predictions.get(role)}
        return {key: name for key, name in names.items() if name is not None}


class Predictions(Source):
    """Files with `id`, `y`, and `prediction` or one `p_<label>` column a class. Nothing is fitted.

    They may hold `group`, `split` and columns to slice by. The backends are `incumbent` and `candidate`.
    """

    key: ClassVar[str] = "predictions"
    tabular: ClassVar[bool] = False

    predictions: Files
    task: Literal["classification", "regression"] | None = None
    """By default classification with `p_<label>` columns or two values of `y`, else regression."""
    positive: str | None = None
    """The class whose probability `prediction` is."""
    categorical: tuple[str, ...] = ()
    """Columns to slice by value, even where they look like numbers."""
    weight: str | None = None
    """The column that says how much each row counts."""
    columns: OwnNames = OwnNames()
    labels: UserPath | None = None
    """A file that holds the target, and perhaps columns to slice by."""
    by_position: bool = False
    """For files without ids: they hold the same rows in the same order."""
    read: ReadOptions = ReadOptions()

    def own_backends(self) -> tuple[str, ...]:
        return ROLES

    def rows_beyond_memory(self) -> int:
        rows = max(parquet_rows(path) for _, path in self.predictions)
        return rows if is_long(rows) else 0

    def _long(self, rows: int, in_memory: bool) -> Dataset:
        needs_memory = {
            "a table beside it that is not a Parquet file": in_memory
            or not all(parquet_rows(path) for _, path in self.predictions),
            "a file of labels": self.labels,
            "files without ids": self.by_position,
            "options of the reader": self.read != ReadOptions(),
        }
        if unmet := [what for what, is_asked in needs_memory.items() if is_asked]:
            raise too_long(rows, unmet[0])
        files = [
            PredictionFile.of(role, path, self.columns.for_role(role)) for role, path in self.predictions
        ]
        return long_dataset(files, self.categorical, self.task, self.positive, self.weight)

    def load(self, in_memory: Mapping[str, pd.DataFrame] | None = None) -> Dataset:
        """`in_memory` holds tables, by role, or as "labels", that stand in for their files."""
        if rows := self.rows_beyond_memory():
            return self._long(rows, bool(in_memory))
        text = [*KEYS, *self.categorical, *filter(None, (self.columns.id, self.columns.group))]
        keys = [] if self.labels else [self.columns.id or "id"]
        frames, sources, notes = self._read(in_memory or {}, text, keys)
        # Ids under a name that had to be guessed were read as numbers, which makes 007 and 7 one id.
        if guessed := [name for name in self._id_columns(frames) if name not in text]:
            del frames
            keys += [] if self.labels else guessed
            frames, sources, notes = self._read(in_memory or {}, text + guessed, keys)
        columns = {name for frame in frames.values() for name in frame}
        if absent := [name for name in self.categorical if name not in columns]:
            raise InputError(f"categorical: {unknown_name(absent[0], 'a column', sorted(columns))}")
        dataset = self._dataset([self._standard(role, frames) for role in ROLES])
        known = {
            "sources": sources,
            "reading_notes": tuple(dict.fromkeys([*notes, *dataset.facts.reading_notes])),
        }
        return replace(dataset, facts=dataset.facts.model_copy(update=known))

    def _read(
        self, in_memory: Mapping[str, pd.DataFrame], text: Sequence[str], keys: Sequence[str]
    ) -> tuple[dict[str, pd.DataFrame], dict[str, str], list[str]]:
        """The tables by role, the hashes of their files, and the reader's notes."""
        frames = {role: _as_read(frame, text, keys) for role, frame in in_memory.items()}
        sources, notes, untrimmed = dict[str, str](), list[str](), [self.columns.y or "y"]
        for role, path in (*self.predictions, ("labels", self.labels)):
            if path and role not in frames:
                reading = read_source(
                    path, self.read, text, untrimmed=untrimmed, names=["prediction"], keys=keys
                )
                frames[role], sources, notes = (
                    reading.table,
                    sources | reading.sources,
                    [*notes, *reading.notes],
                )
                del reading  # Here and below, each copy of a large table goes as soon as the next is made.
        return frames, sources, notes

    def _id_columns(self, frames: Mapping[str, pd.DataFrame]) -> list[str]:
        layouts = {
            role: Layout(self.columns.for_role(role), frames.get("labels"), self.by_position)
            for role in ROLES
        }
        return sorted({name for role, layout in layouts.items() for name in layout.id_columns(frames[role])})

    def _standard(self, role: str, frames: dict[str, pd.DataFrame]) -> pd.DataFrame:
        """Takes the role's table out of `frames`."""
        layout = Layout(self.columns.for_role(role), frames.get("labels"), self.by_position)
        try:
            frame, notes = layout.standard(frames[role])
        except InputError as error:
            raise InputError(*(f"the {role}'s table: {problem}" for problem in error.problems)) from None
        frame.attrs = {"notes": frames.pop(role).attrs.get("notes", ()), "layout": notes}
        return frame

    def _dataset(self, frames: list[pd.DataFrame]) -> Dataset:
        """From the incumbent's table and the candidate's, joined on `id` and `split`. It empties `frames`."""
        remarks = [frame.attrs for frame in frames]
        old, new = (PredictionTable.of(f"the {role}'s table", frames.pop(0), self.task) for role in ROLES)
        if old.frame["id"].dtype.kind != new.frame["id"].dtype.kind:
            old, new = old.with_text_ids(), new.with_text_ids()
        new = new.take(new.positions_of(old))
        row: np.ndarray = np.arange(len(old.frame), dtype=np.int32)
        first = row
        if "split" in old.frame:
            row = pd.factorize(old.frame["id"])[0].astype(np.int32)
            first = np.unique(row, return_index=True)[1]
        examples, left_out = _shared_columns(old, new, row, first)
        if is_regression(examples["y"], (old, new), self.task, self.positive):
            labels = labels_of(examples["y"], "regression", None)
        else:
            labels = class_labels(examples["y"], (old, new), self.positive)
        kinds = {
            name: kind_of(column)
            for name, column in examples.items()
            if name not in (*KEYS, "y", self.weight)
        }
        notes = [note for own in remarks for note in own["notes"]] + list(labels.notes)
        facts = Facts(
            target="y",
            task=labels.task,
            classes=labels.classes,
            features=kinds,
            group="group" if "group" in examples else None,
            weight=self.weight,
            left_out=left_out,
        )
        rows = examples[[key for key in ("id", "group") if key in examples]].assign(y=labels.y)
        if self.weight:
            rows["weight"], worth = row_weights(column_named(self.weight, "weight", examples, left_out))
        notes += [worth] if self.weight else unused_weight_notes(examples)
        answers = [answers_of(side, facts) for side in (old, new)]
        known, assumed = decisions_known(dict(zip(ROLES, (old, new), strict=True)), facts)
        assumed = list(dict.fromkeys([*(note for own in remarks for note in own["layout"]), *assumed]))
        if facts.task == "binary" and self.positive is None:
            bare = [
                own
                for side, own in zip((old, new), answers, strict=True)
                if len(side.answers) == 1 and not side.holds_labels
            ]
            refuse_wrong_class(facts.classes, facts.encode(rows["y"])[row], bare)
        if facts.task == "regression" and self.task is None:
            refuse_classes_as_values(rows["y"].to_numpy(), answers)
        split, names = (
            pd.factorize(old.frame["split"], sort=True)
            if "split" in old.frame
            else (np.zeros(len(row), np.int8), ["all"])
        )
        if len(names) > 1:
            notes.append(f"The {len(names)} splits are taken as folds, each with a model of its own.")
        elif "fold" in kinds:
            notes.append(FOLD_NOTE)
        ends = _interval_ends([old.frame, new.frame]) if facts.task == "regression" else None
        del old, new
        predictions = pd.DataFrame(
            {
                "backend": pd.Categorical.from_codes(np.repeat(np.arange(2, dtype=np.int8), len(row)), ROLES),
                "split": pd.Categorical.from_codes(np.tile(split, 2), names),
                "seed": np.int32(0),
                "row": np.tile(row, 2),
            },
            copy=False,
        )
        predictions[facts.prediction_columns] = np.concatenate(answers)
        if ends is not None:
            predictions[_ENDS] = ends
        for key in ("id", "y"):
            of_one_side = rows[key] if len(first) == len(row) else rows[key].take(row)
            predictions[key] = pd.concat([of_one_side] * 2, ignore_index=True)
        splits = splits_table({name: (row[:0], row[split == code]) for code, name in enumerate(names)})
        facts = facts.model_copy(
            update={
                "notes": tuple(dict.fromkeys(notes + assumed)),
                "reading_notes": tuple(assumed),
                "known": known,
            }
        )
        return Dataset(facts, examples, rows, {"splits": splits, "predictions": predictions})


def _as_read(frame: pd.DataFrame, text: Sequence[str], keys: Sequence[str]) -> pd.DataFrame:
    """A table in memory, with the types that `read_source` would give these columns."""
    names = [name for name in text if name in frame and not (name in keys and is_numbered(frame[name]))]
    return frame.assign(**{name: derive_group(frame[name], None) for name in names})


def _shared_columns(
    old: PredictionTable, new: PredictionTable, row: Array, first: Array
) -> tuple[pd.DataFrame, dict[str, str]]:
    """One line an id. A column that depends on the model or the split is left out."""
    columns, left_out = {}, {}
    for name in dict.fromkeys([*old.frame, *new.frame]):
        if name == "split" or name in (*old.answers, *new.answers):
            continue
        one, *others = (side.frame[name] for side in (old, new) if name in side.frame)
        rivals = [("between the two tables", other) for other in others if name != "id"]
        rivals += [("between splits", one.take(first[row]))] if len(first) < len(row) and name != "id" else []
        for where, other in rivals:
            if (differs := unequal(one, other.reset_index(drop=True))).any():
                if name in ("y", "group"):
                    role, ids = "target" if name == "y" else "group", old.frame["id"][differs].unique()
                    raise InputError(
                        f'The {role} "{name}" differs {where} for {len(ids):,} ids: {listed(ids)}.'
                    )
                left_out[name] = f"it differs {where}"
        if name not in left_out:
            columns[name] = (one.take(first) if len(first) < len(row) else one).reset_index(drop=True)
    columns["id"] = compact_text(columns["id"])
    return pd.DataFrame(columns, copy=False), left_out


def _interval_ends(frames: Sequence[pd.DataFrame]) -> Array | None:
    """Both tables' prediction intervals, end to end, with NaN where there is none."""
    if not any(set(_ENDS) <= set(frame) for frame in frames):
        return None
    ends = pd.concat([frame.reindex(columns=_ENDS).astype(object) for frame in frames])
    return np.asarray(ends.apply(pd.to_numeric, errors="coerce").to_numpy(np.float64))
