"""The task and the classes of two prediction tables, from their target and their answers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from validation_assets.capabilities.swap.predictions.guesses import PLAIN_PAIRS
from validation_assets.capabilities.swap.predictions.table import PredictionTable
from validation_assets.data.labels import Labels, labels_of
from validation_assets.records.dataset import Array
from validation_assets.records.errors import InputError, listed
from validation_assets.records.grouping import derive_group


def is_regression(
    y: pd.Series, sides: Sequence[PredictionTable], task: str | None, positive: str | None
) -> bool:
    named = _named_classes(sides)
    if task is None:
        if named or _all_classify(sides) or y.nunique() <= 2 or y.dtype.kind not in "iuf":
            return False
    elif task != "regression":
        return False
    if named or positive is not None:
        raise InputError('Regression has no classes: it takes a "prediction" column and no positive class.')
    return True


def class_labels(
    y: pd.Series, sides: Sequence[PredictionTable], positive: str | None, repeats: Array | None = None
) -> Labels:
    """With `repeats`, each of `y` stands for so many rows."""
    codes, values = pd.factorize(y)
    text = derive_group(pd.Series(values), None)
    present = set(text)
    classes = _named_classes(sides) or next((set(two) for two in PLAIN_PAIRS if present <= set(two)), present)
    if stray := present - classes:
        raise InputError(f'"y" holds {listed(sorted(stray))}, for which there is no "p_<label>" column.')
    # A class without rows still belongs on the list.
    every = pd.Categorical([*text, *sorted(classes - present)])
    padding = np.arange(len(text), len(every))
    padded = pd.Series(every.take(np.append(codes, padding)), name="y")
    if repeats is not None:
        padded.index = np.append(y.index, np.arange(len(padding)) + repeats.sum())
        repeats = np.append(repeats, np.ones_like(padding))
    labels = labels_of(padded, "classification", positive, repeats)
    if len(classes) < 2:
        raise InputError(f'"y" is "{text.iloc[0]}" in every row, so no model can be told from another.')
    if len(classes) > 2 and not _all_classify(sides):
        raise InputError(
            f'"y" has {len(classes)} classes ({listed(labels.classes)}), so each table needs '
            'one "p_<label>" column a class.'
        )
    return replace(labels, y=labels.y.iloc[: len(y)])


def _named_classes(sides: Sequence[PredictionTable]) -> set[str]:
    named = [{column[2:] for column in side.answers} for side in sides if len(side.answers) > 1]
    if named and named[0] != named[-1]:
        raise InputError(f'Only one table has a "p_" column for: {listed(sorted(named[0] ^ named[-1]))}.')
    return named[0] if named else set()


def _all_classify(sides: Sequence[PredictionTable]) -> bool:
    return all(len(side.answers) > 1 or side.holds_labels for side in sides)
