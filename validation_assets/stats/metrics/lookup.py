"""From a name, written `name`, `name@parameter` or `module:object`, to its metric."""

import difflib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, ValidationError

from validation_assets.records.dataset import Array, Task
from validation_assets.records.errors import InputError
from validation_assets.records.estimate import Estimate
from validation_assets.records.registry import Registry
from validation_assets.stats.metrics.base import Metric, UndefinedError
from validation_assets.stats.metrics.imported import ImportedMetric, imported_metric

METRIC_CLASSES = Registry(
    Metric,  # type: ignore[type-abstract]
    "name",
    group="validation_assets.metrics",
    packages=["stats.metrics"],
)

_DEFAULTS: dict[Task, str] = {
    "binary": "log_loss",
    "multiclass": "log_loss",
    "regression": "rmse",
    "generation": "mean_score",
}


_IMPORTED: dict[str, Metric] = {}
_SYNONYMS = {
    "auc": ("auroc", "roc_auc", "auc_roc", "roc_auc_score"),
    "log_loss": ("logloss", "cross_entropy"),
    "recall": ("sensitivity", "tpr"),
    "precision": ("ppv",),
    "specificity": ("tnr",),
    "brier": ("brier_score", "brier_score_loss"),
    "f1": ("f1_score",),
    "mcc": ("matthews_corrcoef",),
    "rmse": ("root_mean_squared_error",),
    "mae": ("mean_absolute_error",),
    "mape": ("mean_absolute_percentage_error",),
    "wape": ("wmape",),
    "r2": ("r2_score",),
}
_SHORTEST_MISSPELLING = 7
"""Among abbreviations one letter makes another metric: MASE is not MAE, and MSE is not RMSE."""


def unknown_metric(name: str, others: Iterable[str] = (), noun: str = "a metric") -> str:
    """Suggests a name only if it is the same metric. `others` are valid names too."""
    listed = [*others, *METRICS, *(f"{stem}@X" for stem in METRIC_CLASSES.classes if _needs_parameter(stem))]
    stems, folded = [each.removesuffix("@X") for each in listed], name.casefold().replace("-", "_")
    same = [stem for stem in stems if folded == stem or folded in _SYNONYMS.get(stem, ())]
    if not same and len(folded) >= _SHORTEST_MISSPELLING:
        same = difflib.get_close_matches(folded, stems, n=1, cutoff=0.9)
    if same:
        return f'"{name}" is not {noun}. Did you mean "{same[0]}"?'
    return f'"{name}" is not {noun}. Choose from: {", ".join(listed)}; or name your own as module:function.'


def metric_named(name: str) -> Metric:
    if ":" in name:
        _IMPORTED[name] = imported_metric(name)
        return _IMPORTED[name]
    classes, stem = METRIC_CLASSES.classes, name.partition("@")[0]
    if stem not in classes:
        raise InputError(unknown_metric(stem))
    if "@" in name and "parameter" not in classes[stem].model_fields:
        raise InputError(f'"{name}" is not a metric: "{stem}" takes no parameter.')
    if "@" not in name and _needs_parameter(stem):
        raise InputError(f'The metric "{name}" needs a parameter. Write it as {name}@VALUE.')
    return _instance(classes[stem], name)


def _needs_parameter(stem: str) -> bool:
    field = METRIC_CLASSES.classes[stem].model_fields.get("parameter")
    return field is not None and field.is_required()


@cache
def _instance(metric_class: type[Metric], name: str) -> Metric:
    _, at, parameter = name.partition("@")
    try:
        metric = metric_class.model_validate({"name": name} | ({"parameter": parameter} if at else {}))
    except ValidationError as error:
        problems = (": ".join([*map(str, problem["loc"]), problem["msg"]]) for problem in error.errors())
        raise InputError(f'The metric "{name}" cannot be used: {"; ".join(problems)}') from None
    return metric.model_copy(update={"label": f"{metric.label} at {parameter}"}) if at else metric


class MetricsByName(Mapping[str, Metric]):
    """Holds every valid name, but lists only those that need no parameter, in the order of a result.

    It holds a user's own metric only once a case has named it, so that showing a stored run runs no code.
    """

    def __getitem__(self, name: str) -> Metric:
        try:
            return _IMPORTED[name] if ":" in name else metric_named(name)
        except InputError as error:
            raise KeyError(name) from error

    def __iter__(self) -> Iterator[str]:
        def order(name: str) -> tuple[float, str]:
            position = metric_named(name).position
            built_in = METRIC_CLASSES.classes[name].__module__.startswith(f"{__package__}.")
            return position if built_in else np.inf, name

        return iter(
            sorted((name for name in METRIC_CLASSES.classes if not _needs_parameter(name)), key=order)
        )

    def __len__(self) -> int:
        return sum(1 for _ in self)


METRICS = MetricsByName()

MetricName = Annotated[str, AfterValidator(lambda name: metric_named(name).name)]


def metrics_for(task: Task) -> list[str]:
    """Those that need no parameter."""
    return [name for name, metric in METRICS.items() if task in metric.tasks]


def default_metric(task: Task) -> str:
    """Log loss, RMSE or the mean score. Never accuracy, which a constant answer wins on rare classes."""
    return _DEFAULTS[task]


def task_of(y: Array, prediction: Array) -> Task:
    """For bare arrays, and a metric that could score any task."""
    if prediction.shape[1:] not in ((), (2,)):
        return "multiclass"
    return "binary" if len(set(np.asarray(y).ravel().tolist())) <= 2 else "regression"


def score(metric: str | Metric, y: Array, prediction: Array, weights: Array | None = None) -> Estimate:
    """The metric's value, without an interval; None with a `reason` where it is undefined.

    `y` holds class positions or the regression target. `prediction` is the positive class's probability,
    one column a class, or the value. For generation it is each output's score, and `y` is unused.
    """
    chosen = metric_named(metric) if isinstance(metric, str) else metric
    prediction = np.asarray(prediction, dtype=np.float64)
    chosen = chosen.for_task(task_of(y, prediction)) if isinstance(chosen, ImportedMetric) else chosen
    if "generation" not in chosen.tasks:
        y = np.asarray(y, dtype=np.int64 if chosen.on_classes else np.float64)
    weights = np.ones(len(prediction)) if weights is None else np.asarray(weights, dtype=np.float64)
    try:
        value = float(chosen.scorer(y, prediction).weighted(weights[np.newaxis])[0])
        reason = "" if np.isfinite(value) else "too few rows have any weight"
    except UndefinedError as error:
        value, reason = np.nan, str(error)
    return Estimate(value=value, estimand=chosen.label, units=len(prediction), reason=reason)
