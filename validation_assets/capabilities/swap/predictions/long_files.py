"""Prediction files with more rows than memory may hold, as a dataset whose columns are on disk."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from validation_assets.capabilities.swap.predictions.guesses import refuse_wrong_class
from validation_assets.capabilities.swap.predictions.layouts import Layout, holds_labels
from validation_assets.capabilities.swap.predictions.long_join import matching_rows
from validation_assets.capabilities.swap.predictions.table import FOLD_NOTE, KEYS, kind_of, unequal
from validation_assets.data.labels import labels_of, unlabelled
from validation_assets.data.weights import unused_weight_notes
from validation_assets.records import limits
from validation_assets.records.dataset import Array, Dataset, Facts
from validation_assets.records.errors import InputError, listed, unknown_name
from validation_assets.records.grouping import derive_group
from validation_assets.records.long_arrays import blocks, gathered, row_numbers, rowwise, where_true
from validation_assets.tables.columns import Uses
from validation_assets.tables.long_file import LongColumn, LongFile
from validation_assets.tables.sources import source_hash


def too_long(rows: int, what: str) -> InputError:
    return InputError(f"{rows:,} rows is above the limit of {limits.ROWS:,} for {what}.")


@dataclass(frozen=True)
class _Side:
    name: str
    file: LongFile
    own: dict[str, str]
    """The file's name for each column, by the standard one."""
    notes: list[str]

    @classmethod
    def of(cls, role: str, path: Path, named: Mapping[str, str]) -> "_Side":
        """Refuses what the file's header, or its first rows, show to be unfit."""
        name, file = f"the {role}'s table", LongFile(path)
        limits.refuse_above(limits.LONG_ROWS, file.rows, f"rows in {path.name}")
        limits.refuse_above(limits.COLUMNS, len(file.names), f"columns in {path.name}")
        try:
            own, notes = Layout(named).names(file.names)
        except InputError as error:
            raise InputError(*(f"{name}: {problem}" for problem in error.problems)) from None
        for column in own:
            if column.strip().casefold() in ("split", "group") or (
                ".row" in file.names and own[column] in ("id", "id2")
            ):
                raise too_long(file.rows, f'a table with groups or folds, as "{own[column]}" names')
        if absent := [key for key in ("id", "y") if key not in own]:
            raise InputError(*(f"{name}: {unknown_name(key, 'a column', file.names)}" for key in absent))
        if len(file.head(own["y"]).unique().drop_null()) > 2:
            raise too_long(file.rows, "a target with more than two values")
        is_score = "prediction" in own and pa.types.is_floating(file.schema.field(own["prediction"]).type)
        if not is_score or any(column.startswith("p_") for column in own):
            raise InputError(
                f"{name}: above {limits.ROWS:,} rows it needs one column of floats, with the positive "
                "class's probability or score. Name it with --prediction."
            )
        return cls(name, file, own, notes)

    def columns(self, categorical: Sequence[str]) -> tuple[dict[str, LongColumn], list[str]]:
        """All but the ids."""
        own = {key: name for key, name in self.own.items() if key != "id"}
        text = [*categorical, *filter(None, [own.get("id (own)")])]
        found, notes = self.file.columns(own.values(), Uses(text=text, labels=[own["y"]]))
        columns = {key: found[name] for key, name in own.items()}
        for key in ("y", "prediction"):
            values = columns[key].series
            gaps = (unlabelled(values.iloc[block]) for block in blocks(len(values)))
            if len(rows := where_true(gathered(gaps, len(values)))):
                raise InputError(
                    f'{self.name}: "{key}" is missing or not a finite number in rows '
                    f"{_some(rows[:5] + 1, len(rows))}."
                )
        return columns, notes


def long_dataset(
    files: Mapping[str, Path],
    named: Mapping[str, Mapping[str, str]],
    categorical: Sequence[str],
    positive: str | None,
) -> Dataset:
    """What `Predictions.load` gives for shorter files. `files` and `named` are by role."""
    sides = [_Side.of(role, path, named[role]) for role, path in files.items()]
    present = sorted({name for side in sides for name in side.file.names})
    if absent := [name for name in categorical if name not in present]:
        raise InputError(f"categorical: {unknown_name(absent[0], 'a column', present)}")
    ids, positions = _joined(sides)
    (old, old_notes), (new, new_notes) = (side.columns(categorical) for side in sides)
    for name in new:
        new[name] = new[name].take(positions)
    del positions
    answers = [
        rowwise(lambda own: own.astype(np.float64), side.pop("prediction").arrays[0]) for side in (old, new)
    ]
    shared, left_out = _shared(ids, old, new)
    order = dict.fromkeys(name for side in sides for name in side.own if name in shared)
    examples = pd.DataFrame({name: shared[name] for name in order}, copy=False)

    classes, y, label_notes = _labels(examples["y"], positive)
    for own in answers:
        _refuse_labels(own, classes)
    if positive is None:
        refuse_wrong_class(classes, y, answers)
    kinds = {name: kind_of(column) for name, column in examples.items() if name not in (*KEYS, "y")}
    reading, assumed = [*old_notes, *new_notes], [note for side in sides for note in side.notes]
    notes = [*reading, *label_notes, *unused_weight_notes(examples)]
    if "fold" in kinds:
        notes.append(FOLD_NOTE)
    facts = Facts(
        target="y",
        task="binary",
        classes=classes,
        features=kinds,
        left_out=left_out,
        notes=tuple(dict.fromkeys(notes + assumed)),
        reading_notes=tuple(dict.fromkeys(reading + assumed)),
        sources={str(path): source_hash(path) for path in files.values()},
    )
    rows = pd.DataFrame({"id": examples["id"], "y": _categories(y, classes)}, copy=False)
    return Dataset(facts, examples, rows, _tables(list(files), ids, y, classes, answers))


def _joined(sides: Sequence[_Side]) -> tuple[pa.Array, Array]:
    """The incumbent's ids as text, and where each stands among the candidate's."""
    texts, numbers = zip(*(side.file.ids(side.own["id"]) for side in sides), strict=True)
    # A signed type beside an unsigned one, or a number beside text, is compared as it is written.
    as_numbers = all(own is not None for own in numbers) and numbers[0].dtype == numbers[1].dtype
    keys = [pa.array(own) for own in numbers] if as_numbers else texts
    return texts[0], matching_rows(keys, [side.name for side in sides])


def _shared(
    ids: pa.Array, old: Mapping[str, LongColumn], new: Mapping[str, LongColumn]
) -> tuple[dict[str, pd.Series], dict[str, str]]:
    """The columns that do not depend on the model, and the reason for each that does."""
    columns, left_out = {"id": pd.Series(pd.arrays.ArrowStringArray(ids))}, {}
    for name in {**old, **new}:
        one, *others = (side[name].series for side in (old, new) if name in side)
        for other in others:
            differs = (unequal(one.iloc[block], other.iloc[block]) for block in blocks(len(one)))
            if name == "y" and len(rows := where_true(gathered(differs, len(one)))):
                raise InputError(
                    f'The target "y" differs between the two tables for {len(rows):,} ids: '
                    f"{_some(ids.take(rows[:5]).to_pylist(), len(rows))}."
                )
            if name != "y" and any(part.any() for part in differs):
                left_out[name] = "it differs between the two tables"
        if name not in left_out:
            columns[name] = one
    return columns, left_out


def _labels(column: pd.Series, positive: str | None) -> tuple[tuple[str, ...], Array, tuple[str, ...]]:
    """The two classes, each row's position among them, and notes."""
    is_other = (column != column.iloc[0]).to_numpy(bool)
    first = [0, int(is_other.argmax())]
    names = derive_group(column.iloc[first], None)
    if not is_other.any():
        raise InputError(f'"y" is "{names.iloc[0]}" in every row, so no model can be told from another.')
    if (others := np.count_nonzero(is_other)) != (column == column.iloc[first[1]]).sum():
        raise too_long(len(column), "a target with more than two values")
    labels = labels_of(
        names.rename("y"), "classification", positive, np.array([len(column) - others, others])
    )
    if len(labels.classes) < 2:
        raise InputError(f'"y" is "{names.iloc[0]}" in every row, so no model can be told from another.')
    return labels.classes, rowwise(labels.y.array.codes.take, is_other.view(np.int8)), labels.notes


def _refuse_labels(answers: Array, classes: Sequence[str]) -> None:
    ends = np.array([answers.min(), answers.max()])
    are_labels = np.isin(ends, (0, 1)).all() or holds_labels(pd.Series(ends), pd.Series(classes))
    if are_labels and ((answers == ends[0]) | (answers == ends[1])).all():
        raise too_long(len(answers), "predictions that are labels")


def _tables(
    roles: list[str], ids: pa.Array, y: Array, classes: Sequence[str], answers: Sequence[Array]
) -> dict[str, pd.DataFrame]:
    rows = len(y)

    def end_to_end(*arrays: Array) -> Array:
        parts: Iterator[Array] = (own[block] for own in arrays for block in blocks(rows))
        return gathered(parts, len(arrays) * rows)

    row, zeros, ones = row_numbers(rows), *(np.broadcast_to(np.int8(code), rows) for code in (0, 1))
    predictions = {
        "backend": _categories(end_to_end(zeros, ones), roles),
        "split": _categories(end_to_end(zeros, zeros), ["all"]),
        "seed": end_to_end(*[np.broadcast_to(np.int32(0), rows)] * 2),
        "row": end_to_end(row, row),
        "prediction": end_to_end(*answers),
        "id": pd.arrays.ArrowStringArray(pa.chunked_array([ids, ids])),
        "y": _categories(end_to_end(y, y), classes),
    }
    splits = {
        "split": predictions["split"][:rows],
        "side": _categories(predictions["backend"].codes[rows:], ["train", "test"]),
        "row": predictions["row"][:rows],
    }
    return {"splits": pd.DataFrame(splits, copy=False), "predictions": pd.DataFrame(predictions, copy=False)}


def _categories(codes: Array, names: Sequence[str]) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, list(names), validate=False)


def _some(first: Sequence[object] | Array, count: int) -> str:
    return listed(first) + f" and {count - len(first):,} more" * (count > len(first))
