"""Shuffles each feature among the test rows, and measures what the model loses."""

from collections import defaultdict

import numpy as np
import pandas as pd

from validation_assets.capabilities.truth.planted import truth_of
from validation_assets.records.dataset import Array
from validation_assets.records.hashing import stream
from validation_assets.records.probe import Probe, Subject
from validation_assets.stats.means import mean_interval

_ROWS = 5_000
_SHUFFLES = 4
_LEAST_PROBABILITY = 1e-4
"""Keeps one sure mistake from deciding a ranking."""


class PermutationImportance(Probe):
    """Writes `importance`: for each `feature`, its `columns` and the rise in loss (`value`, `low`, `high`).

    The loss is log loss or squared error on held-out rows. Columns derived from one planted feature are
    shuffled together under its name, since each could otherwise stand in for the others.
    """

    probe: str = "permutation_importance"

    def run(self, subject: Subject) -> dict[str, pd.DataFrame]:
        dataset, predictor = subject.dataset, subject.load_predictor()
        truth, groups = truth_of(dataset.facts), defaultdict(list)
        for name in dataset.facts.features:
            source = truth.lineage.get(name) if truth else None
            groups[source or name, source is not None].append(name)
        if not groups or "predictions" not in subject.tables:
            return {}
        rows = np.sort(stream(0, "importance").permutation(subject.test)[:_ROWS])
        units = dataset.rows["group"].take(rows).to_numpy() if "group" in dataset.rows else None
        y = dataset.facts.encode(dataset.rows["y"].take(rows))
        features = dataset.features(rows, predictor.own_columns)
        is_classes, repeated = bool(dataset.facts.classes), np.tile(np.arange(len(rows)), _SHUFFLES)
        before, copies = _losses(y, predictor.predict(features), is_classes), features.take(repeated)
        found = []
        for (name, planted), columns in groups.items():
            random = stream(0, "importance", name)
            order = np.concatenate([random.permutation(len(rows)) for _ in range(_SHUFFLES)])
            shuffled = copies.reset_index(drop=True)
            shuffled[columns] = features[columns].take(order).reset_index(drop=True)
            after = _losses(y[repeated], predictor.predict(shuffled), is_classes).reshape(_SHUFFLES, -1)
            rise = mean_interval((after - before).mean(axis=0), units)
            about = {"feature": name, "planted": planted, "columns": ", ".join(columns)}
            found.append(about | rise.model_dump(include={"value", "low", "high"}))
        return {"importance": pd.DataFrame(found).astype(dict.fromkeys(("value", "low", "high"), float))}


def _losses(y: Array, answers: Array | pd.DataFrame, is_classes: bool) -> Array:
    prediction = np.asarray(answers, dtype=np.float64)
    if not is_classes:
        return np.asarray((prediction - y) ** 2)
    if prediction.ndim == 1:
        prediction = np.column_stack([1 - prediction, prediction])
    return np.asarray(-np.log(np.maximum(prediction[np.arange(len(y)), y], _LEAST_PROBABILITY)))
