"""A prediction table's answers as numbers, and what they say of the model's own decisions."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from validation_assets.backends.common.columns import Levels
from validation_assets.backends.common.deciding import own_threshold
from validation_assets.capabilities.swap.predictions.table import PredictionTable
from validation_assets.records.dataset import Array, Facts


def answers_of(table: PredictionTable, facts: Facts) -> Array:
    """One column for each of `facts.prediction_columns`. A label is 1 for its class and 0 for the others."""
    if table.holds_labels and facts.classes:
        decided = _positions(table.frame["prediction"], facts).astype(int)
        return np.asarray(np.eye(len(facts.classes))[decided][:, -len(facts.prediction_columns) :])
    return np.asarray(table.frame[stating_columns(table, facts)].to_numpy(np.float64))


def stating_columns(table: PredictionTable, facts: Facts) -> list[str]:
    """The table's column for each of `facts.prediction_columns`, unless it holds labels."""
    labels = facts.classes[1:] if facts.task == "binary" else facts.classes
    return [f"p_{label}" for label in labels] if len(table.answers) > 1 else ["prediction"]


def decisions_known(tables: Mapping[str, PredictionTable], facts: Facts) -> tuple[dict[str, Any], list[str]]:
    """Which sides give only labels and which have a threshold of their own, for `Facts.known`; and notes."""
    labelling, thresholds, notes = [], dict[str, float](), []
    for role, table in tables.items() if facts.classes else ():
        answers = answers_of(table, facts)
        if len(table.answers) == 1 and np.isin(answers, (0, 1)).all():
            labelling.append(role)
            notes.append(f"The {role}'s predictions are labels, so only metrics of labels apply.")
        elif table.decided is not None and not np.isnan(decided := _positions(table.decided, facts)).any():
            answers = answers[:, 0] if facts.task == "binary" else answers
            threshold, unexplained = own_threshold(answers, decided.astype(int), None)
            thresholds |= {} if threshold is None else {role: threshold}
            if unexplained:
                notes.append(
                    f"No one threshold gives the {role}'s predicted labels, of which {unexplained:.1%} "
                    "are not the likeliest class. To judge them, name their column with --prediction."
                )
    known = {"labels_only": labelling, "own_thresholds": thresholds}
    return {key: value for key, value in known.items() if value}, notes


def _positions(labels: pd.Series, facts: Facts) -> Array:
    known = Levels(facts.classes)
    is_truth = labels.dtype.kind == "b" and set(facts.classes) == {"0", "1"}
    return known.codes(labels.astype(float) if is_truth else labels)
