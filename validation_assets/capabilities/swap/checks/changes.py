"""The answers that change in a swap, row by row."""

from dataclasses import dataclass

import numpy as np

from validation_assets.records.dataset import Array, Task
from validation_assets.stats.metrics import are_probabilities
from validation_assets.stats.pairing import Pairing
from validation_assets.stats.predictions import true_class_probability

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


def changes_in(pairing: Pairing, task: Task, tolerance: float = 0.0) -> Changes | None:
    """None where the answers are scores that name no class."""
    rows, old, new = pairing.stacked
    y = pairing.y[rows]
    if task in ("regression", "generation"):
        worse = new < old if task == "generation" else np.abs(new - y) > np.abs(old - y)
        return Changes(np.abs(new - old) > tolerance, worse.astype(np.intp), np.abs(new - old))
    if pairing.obstacle:
        return None
    before, after = pairing.stacked_decisions
    kind = np.where(after == y, 0, np.where(before == y, 1, 2))
    size = np.minimum(true_class_probability(before, old), true_class_probability(after, new))
    return Changes(before != after, kind, size)


def target_spread(pairing: Pairing) -> float:
    y, weights = pairing.y[pairing.tested], pairing.weights(pairing.tested)
    return float(np.sqrt(np.average((y - np.average(y, weights=weights)) ** 2, weights=weights)))


def has_probabilities(pairing: Pairing) -> bool:
    labels = any(
        pairing.folds[0].rule(name).source == "labels" for name in (pairing.incumbent, pairing.candidate)
    )
    return not labels and all(map(are_probabilities, pairing.stacked[1:]))


def near_boundary(pairing: Pairing, margin: float) -> Array:
    """For either model, the two likeliest classes are within `margin`, or the threshold within half of it."""
    parts = []
    for fold in pairing.folds:
        distances = [
            np.subtract(*top_two(fold.predictions[name]))
            if (threshold := fold.rule(name).threshold) is None
            else 2 * np.abs(fold.predictions[name] - threshold)
            for name in (pairing.incumbent, pairing.candidate)
        ]
        parts.append(np.minimum(*distances) < margin)
    return np.concatenate(parts)


def top_two(probabilities: Array) -> tuple[Array, Array]:
    """The probability of the likeliest class, and of the next."""
    if probabilities.ndim == 1:
        return np.maximum(probabilities, 1 - probabilities), np.minimum(probabilities, 1 - probabilities)
    ordered = np.partition(probabilities, -2, axis=1)
    return ordered[:, -1], ordered[:, -2]
