"""The metrics: which tasks each serves, which way is better, and its value."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import AfterValidator

from validation_assets.records.dataset import Array, Task
from validation_assets.records.errors import InputError, unknown_name
from validation_assets.records.estimate import Estimate
from validation_assets.stats.calibration import CalibrationError
from validation_assets.stats.ranking import Auc, AveragePrecision
from validation_assets.stats.scorers import F1, ExplainedShare, Macro, Mean, RootMean, Scorer

LEAST_PROBABILITY = float(np.finfo(np.float64).eps)
"""Log loss counts a smaller probability as this one, as scikit-learn does."""
_SHARE_OF_CONSTANT = 0.1
"""A default margin is at most this share of the error of always answering with the class shares."""


class UndefinedError(ValueError):
    """A metric has no value on these rows. The message is the reason, as a clause."""


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    """Its name in a sentence."""
    tasks: tuple[Task, ...]
    higher_is_better: bool
    bounds: tuple[float, float]
    margin: float
    """The drop that a swap tolerates by default, unless `margin_for` finds it too loose."""
    build: Callable[[Array, Array], Scorer]
    needs_probabilities: bool = False
    relative: bool = False
    """A drop is a share of the incumbent's value, since the metric has the target's units."""

    def margin_for(self, y: Array) -> float:
        """Where a class is rare, even a constant answer errs by less than the usual margin."""
        if self.name not in ("log_loss", "brier", "accuracy") or not len(y):
            return self.margin
        shares = np.bincount(y) / len(y)
        shares = shares[shares > 0]
        constant = {
            "log_loss": -(shares * np.log(shares)).sum(),
            "brier": (1 - (shares**2).sum()) / (2 if len(shares) == 2 else 1),
            "accuracy": 1 - shares.max(),
        }[self.name]
        return min(self.margin, float(f"{_SHARE_OF_CONSTANT * constant:.2g}")) or self.margin

    def scorer(self, y: Array, prediction: Array) -> Scorer:
        """Raises `UndefinedError` where these rows give the metric no value."""
        if not len(prediction):
            raise UndefinedError("there are no rows")
        if not np.isfinite(prediction).all():
            raise UndefinedError("some predictions are missing or infinite")
        if self.needs_probabilities and not are_probabilities(prediction):
            raise UndefinedError("the predictions are scores, not probabilities from 0 to 1")
        return self.build(y, prediction)


def are_probabilities(prediction: Array) -> bool:
    return bool(prediction.min() >= -1e-9 and prediction.max() <= 1 + 1e-9)


def predicted_class(prediction: Array) -> Array:
    """The position of the likeliest class. A tie goes to the first."""
    return np.asarray((prediction > 0.5).astype(np.int64) if prediction.ndim == 1 else prediction.argmax(1))


def _of_the_true_class(y: Array, prediction: Array) -> Array:
    if prediction.ndim == 1:
        return np.where(y == 1, prediction, 1 - prediction)
    return np.asarray(prediction[np.arange(len(y)), y])


def _log_loss(y: Array, prediction: Array) -> Scorer:
    return Mean(-np.log(_of_the_true_class(y, prediction).clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)))


def _brier(y: Array, prediction: Array) -> Scorer:
    if prediction.ndim == 1:
        return Mean((y - prediction) ** 2)
    return Mean((prediction**2).sum(axis=1) - 2 * _of_the_true_class(y, prediction) + 1)


def _accuracy(y: Array, prediction: Array) -> Scorer:
    return Mean(predicted_class(prediction) == y)


def _f1(y: Array, prediction: Array) -> Scorer:
    predicted = predicted_class(prediction)
    if prediction.ndim == 2:
        return Macro([F1(y == label, predicted == label) for label in np.union1d(y, predicted)])
    if not y.any():
        raise UndefinedError("no row is of the positive class")
    return F1(y == 1, predicted == 1)


def _by_rank(scorer: Callable[[Array, Array], Scorer]) -> Callable[[Array, Array], Scorer]:
    def build(y: Array, prediction: Array) -> Scorer:
        counts = np.bincount(y, minlength=2 if prediction.ndim == 1 else prediction.shape[1])
        if not counts.all():
            one = np.count_nonzero(counts) == 1
            raise UndefinedError("the rows hold one class only" if one else "a class has no rows")
        if prediction.ndim == 1:
            return scorer(y == 1, prediction)
        return Macro([scorer(y == label, prediction[:, label]) for label in range(len(counts))])

    return build


def _r2(y: Array, prediction: Array) -> Scorer:
    if y.min() == y.max():
        raise UndefinedError("the target is constant")
    return ExplainedShare(y, prediction)


def _rmse(y: Array, prediction: Array) -> Scorer:
    return RootMean((y - prediction) ** 2)


def _mae(y: Array, prediction: Array) -> Scorer:
    return Mean(np.abs(y - prediction))


_CLASSES: tuple[Task, ...] = ("binary", "multiclass")
_SHARE, _LOSS = (0.0, 1.0), (0.0, np.inf)

METRICS = {
    metric.name: metric
    for metric in (
        Metric("log_loss", "log loss", _CLASSES, False, _LOSS, 0.02, _log_loss, needs_probabilities=True),
        Metric("auc", "AUC", _CLASSES, True, _SHARE, 0.01, _by_rank(Auc)),
        Metric(
            "average_precision", "average precision", _CLASSES, True, _SHARE, 0.03, _by_rank(AveragePrecision)
        ),
        Metric("accuracy", "accuracy", _CLASSES, True, _SHARE, 0.02, _accuracy, needs_probabilities=True),
        Metric("f1", "F1", _CLASSES, True, _SHARE, 0.03, _f1, needs_probabilities=True),
        Metric("brier", "Brier score", _CLASSES, False, (0.0, 2.0), 0.01, _brier, needs_probabilities=True),
        Metric(
            "ece",
            "calibration error",
            _CLASSES,
            False,
            _SHARE,
            0.03,
            CalibrationError,
            needs_probabilities=True,
        ),
        Metric("rmse", "RMSE", ("regression",), False, _LOSS, 0.02, _rmse, relative=True),
        Metric("mae", "MAE", ("regression",), False, _LOSS, 0.02, _mae, relative=True),
        Metric("r2", "R²", ("regression",), True, (-np.inf, 1.0), 0.02, _r2),
        Metric(
            "mean_score", "mean score", ("generation",), True, _SHARE, 0.05, lambda _, scores: Mean(scores)
        ),
    )
}


def metric_named(name: str) -> Metric:
    if name not in METRICS:
        raise InputError(unknown_name(name, "a metric", METRICS))
    return METRICS[name]


MetricName = Annotated[str, AfterValidator(lambda name: metric_named(name).name)]


def metrics_for(task: Task) -> list[str]:
    return [name for name, metric in METRICS.items() if task in metric.tasks]


def default_metric(task: Task) -> str:
    """Log loss, RMSE or the mean score. Never accuracy, which a constant answer wins on rare classes."""
    return metrics_for(task)[0]


def score(metric: str, y: Array, prediction: Array, weights: Array | None = None) -> Estimate:
    """The metric's value, without an interval; None with a `reason` where it is undefined.

    `y` holds class positions or the regression target. `prediction` is the positive class's probability,
    one column a class, or the value. For `mean_score` it is each output's score, and `y` is unused.
    """
    chosen, prediction = metric_named(metric), np.asarray(prediction, dtype=np.float64)
    if chosen.tasks != ("generation",):
        y = np.asarray(y, dtype=np.int64 if chosen.tasks == _CLASSES else np.float64)
    line = np.ones(len(prediction)) if weights is None else np.asarray(weights, dtype=np.float64)
    try:
        value = float(chosen.scorer(y, prediction).weighted(line[np.newaxis])[0])
        reason = "" if np.isfinite(value) else "too few rows have any weight"
    except UndefinedError as error:
        value, reason = np.nan, str(error)
    return Estimate(value=value, estimand=chosen.label, units=len(prediction), reason=reason)
