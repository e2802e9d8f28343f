"""Labelled rows that look like evidence, and are only copies."""

import numpy as np

from validation_assets.capabilities.monitor.history import LogHistory
from validation_assets.capabilities.monitor.periods import iso_date
from validation_assets.records.dataset import Array
from validation_assets.records.decision import predicted_class

_BY_CHANCE = 1e-6
_REPEATED_SHARE = 0.1


def copying_in(history: LogHistory, recent: Array) -> str:
    """What the periods at these positions copy, as a clause. Empty if nothing."""
    echoed = history.counts("echoed")[recent]
    # A good model that gives labels is right in a whole small period now and then, so only a run counts.
    runs = np.bincount(np.cumsum(echoed == 0), echoed)
    if runs.any() and _share_right(history) ** runs.max() < _BY_CHANCE:
        return (
            f"the predictions equal the labels in {echoed.sum():,} rows, most lately in the period of "
            f"{iso_date(history.days[recent[echoed > 0][-1]])}, as if one had been written over the other"
        )
    content = history.filled["content"]
    repeats = (content.duplicated() & (content != "")).to_numpy()[recent]
    if repeats[-1:].any() or repeats.sum() > _REPEATED_SHARE * len(recent):
        latest = recent[repeats][-1]
        first = content.tolist().index(content[latest])
        return (
            f"the period of {iso_date(history.days[latest])} repeats the labelled rows of "
            f"{iso_date(history.days[first])}"
        )
    return ""


def _share_right(history: LogHistory) -> float:
    """On the reference, and never quite 1."""
    baseline = history.baseline
    y, answers = history.evidence.y[baseline.fold.rows], baseline.answers
    right = predicted_class(answers) == y if baseline.layout.classes else np.isclose(answers, y)
    return float((right.sum() + 1) / (len(y) + 2))
