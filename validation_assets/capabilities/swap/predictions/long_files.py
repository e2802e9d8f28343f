"""Prediction files with more rows than memory may hold, as a dataset whose columns are on disk."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from validation_assets.capabilities.swap.predictions.answers import stating_columns
from validation_assets.capabilities.swap.predictions.guesses import (
    refuse_classes_as_values,
    refuse_wrong_class,
)
from validation_assets.capabilities.swap.predictions.long_join import different_values, matching_rows
from validation_assets.capabilities.swap.predictions.long_side import (
    MOST_TOLD_APART,
    LongSide,
    PredictionFile,
    first_of_each,
    some,
    too_long,
)
from validation_assets.capabilities.swap.predictions.table import FOLD_NOTE, KEYS, kind_of, unequal
from validation_assets.capabilities.swap.predictions.targets import class_labels, is_regression
from validation_assets.data.labels import Labels, labels_of
from validation_assets.data.weights import column_named, row_weights, unused_weight_notes
from validation_assets.records import limits
from validation_assets.records.dataset import Array, Dataset, Facts
from validation_assets.records.errors import InputError, unknown_name
from validation_assets.records.long_arrays import (
    as_floats,
    blocks,
    by_block,
    gathered,
    joined,
    reordered,
    row_numbers,
    rowwise,
    stored,
    total,
    where_true,
)
from validation_assets.tables.long_file import LongColumn, text_on_disk
from validation_assets.tables.sources import source_hash


def long_dataset(
    files: Sequence[PredictionFile],
    categorical: Sequence[str],
    task: str | None,
    positive: str | None,
    weight: str | None,
) -> Dataset:
    """What `Predictions.load` gives for shorter files."""
    present = sorted({name for each in files for name in each.file.names})
    if absent := [name for name in categorical if name not in present]:
        raise InputError(f"categorical: {unknown_name(absent[0], 'a column', present)}")
    old, new = sides = [each.read(categorical, task) for each in files]
    labels = _labels(sides, task, positive)
    _refuse_what_needs_memory(sides, labels)
    ids, positions = _matched(files)
    for name in new.columns:
        new.columns[name] = new.columns[name].take(positions)
    keys = {"id": _text(ids)} | _groups(files, ids, positions)
    del positions
    shared, left_out = _shared(ids, *(_without_answers(side) for side in sides))
    order = dict.fromkeys(name for side in sides for name in side.specimen.frame if name in shared | keys)
    examples = pd.DataFrame({name: (shared | keys)[name] for name in order}, copy=False)
    kinds = {name: kind_of(column) for name, column in examples.items() if name not in (*KEYS, "y", weight)}
    facts = Facts(
        target="y",
        task=labels.task,
        classes=labels.classes,
        features=kinds,
        group="group" if "group" in keys else None,
        weight=weight,
        left_out=left_out,
    )
    rows, weight_notes = keys | {"y": labels.y}, unused_weight_notes(examples)
    if weight:
        weights, worth = row_weights(column_named(weight, "weight", examples, left_out))
        rows["weight"], weight_notes = pd.Series(stored(weights), copy=False), [worth]
        del weights
    answers = [
        [as_floats(side.columns[name].arrays[0]) for name in stating_columns(side.specimen, facts)]
        for side in sides
    ]
    bare = [own[0] for side, own in zip(sides, answers, strict=True) if len(side.specimen.answers) == 1]
    if labels.classes and any(map(_are_zeros_and_ones, bare)):
        raise too_long(len(ids), "predictions that are labels")
    if facts.task == "binary" and positive is None:
        refuse_wrong_class(facts.classes, labels.y.array.codes, bare)
    if facts.task == "regression" and task is None:
        refuse_classes_as_values(old.specimen.frame["y"].to_numpy(np.float64), bare)

    reading, assumed = [*old.reading_notes, *new.reading_notes], [*old.layout_notes, *new.layout_notes]
    notes = [*reading, *labels.notes, *weight_notes, *[FOLD_NOTE] * ("fold" in kinds), *assumed]
    known = {
        "notes": tuple(dict.fromkeys(notes)),
        "reading_notes": tuple(dict.fromkeys(reading + assumed)),
        "sources": {str(each.file.path): source_hash(each.file.path) for each in files},
    }
    tables = _tables([each.role for each in files], ids, labels.y, facts, answers)
    return Dataset(facts.model_copy(update=known), examples, pd.DataFrame(rows, copy=False), tables)


def _labels(sides: Sequence[LongSide], task: str | None, positive: str | None) -> Labels:
    """In the order of the incumbent's rows."""
    column, specimens = (
        sides[0].columns["y"].series.rename("y", copy=False),
        [side.specimen for side in sides],
    )
    if is_regression(specimens[0].frame["y"], specimens, task, positive):
        parts = (
            labels_of(column.iloc[block], "regression", None).y.to_numpy() for block in blocks(len(column))
        )
        return Labels("regression", (), pd.Series(gathered(parts, len(column)), copy=False), ())
    if len(values := first_of_each(column)) > MOST_TOLD_APART:
        raise InputError(f'The classes in the target "y" are above the limit of {limits.CLASSES:,}.')
    index = pd.Index(values)
    places = gathered((index.get_indexer(column.iloc[block]) for block in blocks(len(column))), len(column))
    repeats = total(lambda own: np.bincount(own, minlength=len(values)), places)
    labels = class_labels(values, specimens, positive, repeats)
    codes = rowwise(labels.y.array.codes.take, places)
    return replace(labels, y=pd.Series(_categories(codes, labels.classes), copy=False))


def _refuse_what_needs_memory(sides: Sequence[LongSide], labels: Labels) -> None:
    if labels.classes and any(side.specimen.holds_labels for side in sides):
        raise too_long(len(labels.y), "predictions that are labels")
    if not labels.classes and any({"lower", "upper"} <= set(side.columns) for side in sides):
        raise too_long(len(labels.y), 'prediction intervals, as "lower" and "upper" hold')


def _matched(files: Sequence[PredictionFile]) -> tuple[pa.Array, Array]:
    """The incumbent's ids as text, and where each stands among the candidate's."""
    texts, numbers = zip(*(each.file.ids(each.own["id"]) for each in files), strict=True)
    # A signed type beside an unsigned one, or a number beside text, is compared as it is written.
    as_numbers = all(own is not None for own in numbers) and numbers[0].dtype == numbers[1].dtype
    keys = [pa.array(own) for own in numbers] if as_numbers else texts
    return texts[0], matching_rows(keys, [each.name for each in files])


def _groups(files: Sequence[PredictionFile], ids: pa.Array, positions: Array) -> dict[str, pd.Series]:
    """The column `group` in the order of the incumbent's rows, if either file has one."""
    coded = {each.role: _coded_groups(each) for each in files if "group" in each.own}
    if not coded:
        return {}
    if (role := files[1].role) in coded:
        coded[role] = reordered(coded[role][0], positions), coded[role][1]
    (codes, names), *others = coded.values()
    for other_codes, other_names in others:
        places = pc.index_in(other_names, names).fill_null(-1).to_numpy()
        _refuse_differences("group", ids, [rowwise(places.take, other_codes) != codes])
    return {"group": _text(text_on_disk(by_block(names.take, codes)))}


def _coded_groups(each: PredictionFile) -> tuple[Array, pa.Array]:
    """Each row's position among the names of the groups, and those names."""
    text, numbers = each.file.ids(each.own["group"])
    groups = text if numbers is None else pa.array(numbers)
    limits.refuse_above(limits.LONG_GROUPS, different_values(groups), f"groups in {each.file.path.name}")
    coded = groups.dictionary_encode()
    return stored(coded.indices.to_numpy()), coded.dictionary.cast(pa.large_string())


def _without_answers(side: LongSide) -> dict[str, LongColumn]:
    return {name: column for name, column in side.columns.items() if name not in side.specimen.answers}


def _shared(
    ids: pa.Array, old: Mapping[str, LongColumn], new: Mapping[str, LongColumn]
) -> tuple[dict[str, pd.Series], dict[str, str]]:
    """The columns that do not depend on the model, and the reason for each that does."""
    columns, left_out = {}, {}
    for name in {**old, **new}:
        one, *others = (side[name].series for side in (old, new) if name in side)
        for other in others:
            differs = (unequal(one.iloc[block], other.iloc[block]) for block in blocks(len(one)))
            if name == "y":
                _refuse_differences(name, ids, differs)
            elif any(part.any() for part in differs):
                left_out[name] = "it differs between the two tables"
        if name not in left_out:
            columns[name] = one
    return columns, left_out


def _refuse_differences(name: str, ids: pa.Array, differs: Iterable[Array]) -> None:
    if len(rows := where_true(gathered(differs, len(ids)))):
        raise InputError(
            f'The {"target" if name == "y" else name} "{name}" differs between the two tables for '
            f"{len(rows):,} ids: {some(ids.take(rows[:5]).to_pylist(), len(rows))}."
        )


def _are_zeros_and_ones(answers: Array) -> bool:
    return all(by_block(lambda own: np.isin(own, (0, 1)).all(), answers))


def _tables(
    roles: list[str], ids: pa.Array, y: pd.Series, facts: Facts, answers: Sequence[Sequence[Array]]
) -> dict[str, pd.DataFrame]:
    """`answers` has each side's columns."""
    rows = len(y)
    row, zeros, ones = row_numbers(rows), *(np.broadcast_to(np.int8(code), rows) for code in (0, 1))
    targets = joined([y.array.codes if facts.classes else y.to_numpy()] * 2)
    predictions = {
        "backend": _categories(joined([zeros, ones]), roles),
        "split": _categories(joined([zeros, zeros]), ["all"]),
        "seed": joined([np.broadcast_to(np.int32(0), rows)] * 2),
        "row": joined([row, row]),
        **{name: joined(own) for name, *own in zip(facts.prediction_columns, *answers, strict=True)},
        "id": pd.arrays.ArrowStringArray(pa.chunked_array([ids, ids])),
        "y": _categories(targets, facts.classes) if facts.classes else targets,
    }
    splits = {
        "split": predictions["split"][:rows],
        "side": _categories(predictions["backend"].codes[rows:], ["train", "test"]),
        "row": predictions["row"][:rows],
    }
    return {"splits": pd.DataFrame(splits, copy=False), "predictions": pd.DataFrame(predictions, copy=False)}


def _text(values: pa.Array) -> pd.Series:
    return pd.Series(pd.arrays.ArrowStringArray(values))


def _categories(codes: Array, names: Sequence[str]) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, list(names), validate=False)
