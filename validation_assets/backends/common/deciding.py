"""The threshold by which a classifier turns its probabilities into decisions."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from validation_assets.records.dataset import Array

_TIE = 1e-6
"""So near a threshold, a model's 32-bit arithmetic may decide either way."""


@dataclass(frozen=True)
class PublishedCut:
    """A published rule: decide for the model's class number `position` from `probability` on."""

    position: int
    probability: float
    inclusive: bool = True

    def for_positive(self, seen: Array) -> float:
        """As `Predictor.threshold`. `seen` has the schema's position of each of the model's classes."""
        is_positive = seen[self.position] == 1
        threshold = self.probability if is_positive else 1 - self.probability
        return threshold if is_positive == self.inclusive else float(np.nextafter(threshold, 2))


def published_cut(model: Any) -> PublishedCut | None:
    """Of a model in scikit-learn's style, or of the one that decides for a pipeline or a search."""
    if hasattr(model, "steps"):
        return published_cut(model.steps[-1][1])
    if hasattr(model, "best_estimator_"):
        return published_cut(model.best_estimator_)
    classes = list(getattr(model, "classes_", ()))
    if len(classes) != 2:
        return None
    if hasattr(model, "get_probability_threshold"):
        threshold = model.get_probability_threshold()
        return None if threshold == 0.5 else PublishedCut(1, threshold, inclusive=False)
    threshold = getattr(model, "best_threshold_", getattr(model, "threshold", None))
    on_probability = getattr(model, "response_method", "auto") != "decision_function"
    if not (on_probability and isinstance(threshold, float | np.floating) and 0 <= threshold <= 1):
        return None
    label = getattr(model, "pos_label", None)
    return PublishedCut(classes.index(label) if label in classes else 1, float(threshold))


def own_threshold(answers: Array, decided: Array, published: float | None) -> tuple[float | None, float]:
    """The threshold that gives a model's `decided` classes, and the share of them that it does not explain.

    It is None for the likeliest class. A rule that is not published is read off the decisions.
    """
    if answers.ndim == 2:
        return None, float(np.mean(answers[np.arange(len(decided)), decided] < answers.max(axis=1) - _TIE))

    def unexplained(threshold: float) -> float:
        differs = (answers >= threshold) != (decided == 1)
        return float(np.mean(differs & (np.abs(answers - threshold) > _TIE)))

    if published is not None and not unexplained(published):
        return published, 0.0
    if not unexplained(0.5):
        return None, 0.0
    negative, positive = answers[decided != 1].max(initial=-np.inf), answers[decided == 1].min(initial=1.0)
    if negative < positive:
        return float((max(negative, 0) + positive) / 2), 0.0
    return published, unexplained(0.5 if published is None else published)
