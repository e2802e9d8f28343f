"""Reading a classifier's answers: the positive class's probability, or one column a class."""

import numpy as np

from validation_assets.records.dataset import Array

LEAST_PROBABILITY = float(np.finfo(np.float64).eps)
"""Log loss counts a smaller probability as this one, as scikit-learn does."""


def are_probabilities(prediction: Array) -> bool:
    return bool(prediction.min() >= -1e-9 and prediction.max() <= 1 + 1e-9)


def predicted_class(prediction: Array) -> Array:
    """The position of the likeliest class. A tie goes to the first."""
    return np.asarray((prediction > 0.5).astype(np.int64) if prediction.ndim == 1 else prediction.argmax(1))


def true_class_probability(y: Array, prediction: Array) -> Array:
    if prediction.ndim == 1:
        return np.where(y == 1, prediction, 1 - prediction)
    return np.asarray(prediction[np.arange(len(y)), y])
