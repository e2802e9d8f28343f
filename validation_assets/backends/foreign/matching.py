"""Matches a model's own columns and classes to a table's, or says why that cannot be done."""

from collections.abc import Sequence

import numpy as np

from validation_assets.backends.common.columns import spellings
from validation_assets.records.dataset import Array, Schema
from validation_assets.records.errors import InputError, listed


def match_columns(own: Sequence[str] | None, count: int | None, schema: Schema) -> list[str]:
    """The user's names for the model's columns, in the model's order. It may know only their `count`."""
    features = list(schema.features)
    if own is None:
        if count not in (None, len(features)):
            raise InputError(
                f"The model takes {count} unnamed columns, and the table has {len(features)} features. "
                "List the model's columns in order under `columns`."
            )
        return features
    if count not in (None, len(own)):
        raise InputError(f"The model takes {count} columns, and `columns` lists {len(own)}.")
    if absent := [f'"{name}"' for name in own if name not in schema.features]:
        raise InputError(
            f"The model needs columns that are not among the table's features: {listed(absent)}. "
            f"The features are: {listed(features, 12)}."
        )
    return list(own)


def with_spaces(own: Sequence[str], schema: Schema) -> list[str]:
    """Undoes LightGBM's writing of each space in a name as "_"."""
    names = []
    for name in own:
        found = [feature for feature in schema.features if feature.replace(" ", "_") == name]
        if len(found) > 1:
            raise InputError(
                f'The model\'s column "{name}" could be "{found[0]}" or "{found[1]}". '
                "List the model's columns in order under `columns`."
            )
        names.append(found[0] if found else name)
    return names


def match_classes(own: Sequence[object], schema: Schema) -> Array:
    """The position in `schema.classes` of each of the model's classes."""
    labels = schema.classes
    for fold in (str, str.casefold):
        known = {fold(text): at for at, label in enumerate(labels) for text in spellings(label)}
        known |= {fold(label): at for at, label in enumerate(labels)}
        found = [next((known[fold(t)] for t in spellings(label) if fold(t) in known), -1) for label in own]
        if -1 not in found and len(set(found)) == len(found):
            return np.array(found)
    # 1 means either the positive class or the label that sorts last. Only where they agree is it certain.
    coded = len(own) == 2 and "0" in spellings(own[0]) and "1" in spellings(own[1])
    if coded and schema.task == "binary" and list(labels) == sorted_labels(labels):
        return np.arange(2)
    raise InputError(
        f"The model's classes ({listed(own, 12)}) cannot be matched to the labels of "
        f'"{schema.target}" ({listed(labels, 12)}). List the labels in the model\'s order under `classes`.'
    )


def sorted_labels(labels: Sequence[str]) -> list[str]:
    """As a label encoder orders them: numbers by value, anything else as text."""
    try:
        return sorted(labels, key=float)
    except ValueError:
        return sorted(labels)
