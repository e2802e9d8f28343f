"""The answers that change in a swap, row by row."""

from dataclasses import dataclass

import numpy as np

from validation_assets.records.dataset import Array, Task
from validation_assets.stats.metrics import are_probabilities, predicted_class
from validation_assets.stats.pairing import Pairing

CONFIDENT_PROB = 0.9
KINDS = ("fixed", "broken", "both wrong")


@dataclass(frozen=True)
class Changes:
    """One entry for each of the pairing's stacked answers."""

    differs: Array
    kind: Array
    """A position in `KINDS`. For a value or a score, fixed is nearer the truth and broken is further."""
    size: Array
    """How large the change is. For classes, the probability that the less sure of the two gave its own."""

    def counts(self, among: Array) -> dict[str, int]:
        return dict(zip(KINDS, np.bincount(self.kind[among], minlength=len(KINDS)).tolist(), strict=True))


def differ(task: Task, old: Array, new: Array, tolerance: float) -> Array:
    if task in ("binary", "multiclass"):
        return np.asarray(predicted_class(old) != predicted_class(new))
    return np.asarray(np.abs(new - old) > tolerance)


def changes_in(pairing: Pairing, task: Task, tolerance: float = 0.0) -> Changes | None:
    """None where the answers are scores that name no class."""
    rows, old, new = pairing.stacked
    y, differs = pairing.y[rows], differ(task, old, new, tolerance)
    if task in ("regression", "generation"):
        worse = new < old if task == "generation" else np.abs(new - y) > np.abs(old - y)
        return Changes(differs, worse.astype(np.intp), np.abs(new - old))
    if not (are_probabilities(old) and are_probabilities(new)):
        return None
    kind = np.where(predicted_class(new) == y, 0, np.where(predicted_class(old) == y, 1, 2))
    return Changes(differs, kind, np.minimum(top_two(old)[0], top_two(new)[0]))


def top_two(probabilities: Array) -> tuple[Array, Array]:
    """The probability of the likeliest class, and of the next."""
    if probabilities.ndim == 1:
        return np.maximum(probabilities, 1 - probabilities), np.minimum(probabilities, 1 - probabilities)
    ordered = np.partition(probabilities, -2, axis=1)
    return ordered[:, -1], ordered[:, -2]
