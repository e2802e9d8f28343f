"""The answers that change in a swap, row by row."""

from dataclasses import dataclass

import numpy as np

from validation_assets.records.dataset import Array, Task
from validation_assets.records.evidence import Fold
from validation_assets.records.long_arrays import joined, picked, rowwise, where
from validation_assets.stats.metrics import METRICS, are_probabilities
from validation_assets.stats.pairing import Pairing
from validation_assets.stats.predictions import true_class_probability
from validation_assets.stats.wild_targets import coded_rows, wild_rows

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
    y = picked(pairing.y, rows)
    if task in ("regression", "generation"):
        worse = new < old if task == "generation" else rowwise(_is_further, y, old, new)
        size = rowwise(lambda before, after: np.abs(after - before), old, new)
        return Changes(size > tolerance, worse.view(np.int8), size)
    if pairing.obstacle:
        return None
    before, after = pairing.stacked_decisions
    kind = rowwise(_kind, y, before, after)
    return Changes(before != after, kind, rowwise(_lesser_sureness, before, old, after, new))


def _is_further(y: Array, old: Array, new: Array) -> Array:
    return np.asarray(np.abs(new - y) > np.abs(old - y))


def _kind(y: Array, before: Array, after: Array) -> Array:
    return np.asarray((after != y) * (2 - (before == y).view(np.int8)))


def _lesser_sureness(before: Array, old: Array, after: Array, new: Array) -> Array:
    return np.asarray(np.minimum(true_class_probability(before, old), true_class_probability(after, new)))


def target_spread(pairing: Pairing) -> float:
    """Without codes such as -9999, beside which no change of an answer would count."""
    rmse = METRICS["rmse"]
    codes = np.union1d(wild_rows(rmse, pairing), coded_rows(rmse, pairing))
    is_sound = np.ones(len(pairing.y), bool)
    is_sound[codes] = False
    sound = where(pairing.tested, picked(is_sound, pairing.tested))
    y, weights = picked(pairing.y, sound), pairing.weights(sound)
    mean = np.average(y, weights=weights)
    return float(np.sqrt(np.average(rowwise(lambda own: (own - mean) ** 2, y), weights=weights)))


def has_probabilities(pairing: Pairing) -> bool:
    labels = any(
        pairing.folds[0].rule(name).source == "labels" for name in (pairing.incumbent, pairing.candidate)
    )
    return not labels and all(map(are_probabilities, pairing.stacked[1:]))


def near_boundary(pairing: Pairing, margin: float) -> Array:
    """For either model, the two likeliest classes are within `margin`, or the threshold within half of it."""

    def near(fold: Fold, name: str) -> Array:
        if (threshold := fold.rule(name).threshold) is None:
            return rowwise(lambda own: np.subtract(*top_two(own)) < margin, fold.predictions[name])
        return rowwise(lambda own: 2 * np.abs(own - threshold) < margin, fold.predictions[name])

    return joined([near(fold, pairing.incumbent) | near(fold, pairing.candidate) for fold in pairing.folds])


def top_two(probabilities: Array) -> tuple[Array, Array]:
    """The probability of the likeliest class, and of the next."""
    if probabilities.ndim == 1:
        return np.maximum(probabilities, 1 - probabilities), np.minimum(probabilities, 1 - probabilities)
    ordered = np.partition(probabilities, -2, axis=1)
    return ordered[:, -1], ordered[:, -2]
