"""Reading a classifier's answers: the positive class's probability, or one column a class."""

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.decision import are_probabilities, predicted_class
from validation_assets.records.long_arrays import rowwise

__all__ = [
    "LEAST_PROBABILITY",
    "are_probabilities",
    "as_certain",
    "predicted_class",
    "true_class_probability",
]

LEAST_PROBABILITY = float(np.finfo(np.float64).eps)
"""Log loss counts a smaller probability as this one, as scikit-learn does."""


def as_certain(decisions: Array, like: Array) -> Array:
    """Class positions as probabilities of 0 and 1, in the shape of the prediction `like`."""
    if like.ndim == 1:
        return rowwise(lambda own: own.astype(np.float64), decisions)
    return rowwise(np.eye(like.shape[1]).__getitem__, decisions)


def true_class_probability(y: Array, prediction: Array) -> Array:
    if prediction.ndim == 1:
        return np.where(y == 1, prediction, 1 - prediction)
    return np.asarray(prediction[np.arange(len(y)), y])
