"""Refuses a guess about prediction files that the predictions themselves contradict."""

from collections.abc import Sequence

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.errors import InputError, listed
from validation_assets.records.long_arrays import total

PLAIN_PAIRS = (("0", "1"), ("False", "True"))
"""Labels whose positive class, the second, is a convention and no guess."""
_CLEARLY = 4
"""Standard errors. A model that has learned nothing leans so far once in 30,000 times."""
_MOST_CLASSES = 10


def refuse_wrong_class(classes: Sequence[str], y: Array, answers: Sequence[Array]) -> None:
    """With the wrong class taken as positive, the worse model would win.

    `answers` holds the `prediction` columns, the incumbent's first.
    """
    if not answers or y.min() == y.max():
        return
    leans = [_lean(y, own.ravel()) for own in answers]
    if tuple(classes) in PLAIN_PAIRS:
        doubtful = leans[0] < -_CLEARLY and max(leans) < _CLEARLY
    else:
        doubtful = leans[0] < -_CLEARLY or (min(leans) < 0 and max(leans) <= 0)
    if doubtful:
        negative, positive = classes
        raise InputError(
            f'"prediction" is lower for "{positive}" than for "{negative}". Say whose probability it is, '
            f'with --positive "{negative}" or --positive "{positive}".'
        )


def _lean(y: Array, prediction: Array) -> float:
    """By how many standard errors the predictions are higher for the positive class."""
    if prediction.min() == prediction.max():
        return 0.0
    centres = y.mean(), prediction.mean()

    def sums(*sides: Array) -> list[float]:
        one, other = (side - centre for side, centre in zip(sides, centres, strict=True))
        return [(one * other).sum(), (one**2).sum(), (other**2).sum()]

    products, *squares = total(sums, y, prediction)
    return float(products / np.sqrt(squares).prod() * np.sqrt(len(y)))


def refuse_classes_as_values(y: Array, answers: Sequence[Array]) -> None:
    """Read as quantities, class numbers give an RMSE that means nothing."""
    levels = np.unique(y)
    if len(levels) > min(_MOST_CLASSES, len(y) / 2) or (levels % 1).any():
        return
    labels = all(np.isin(own, levels).all() for own in answers)
    if labels or all(own.min() >= 0 and own.max() <= 1 for own in answers):
        raise InputError(
            f'"y" holds only {listed([int(level) for level in levels], _MOST_CLASSES)}, and "prediction" '
            f"looks like {'class labels' if labels else 'probabilities'}. More than two classes need one "
            '"p_<label>" column each. If these are quantities, say --task regression.'
        )
