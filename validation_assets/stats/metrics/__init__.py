"""The metrics. `base` says what a metric declares, and `lookup` finds one by name."""

from validation_assets.stats.metrics.base import Metric, UndefinedError
from validation_assets.stats.metrics.lookup import (
    METRIC_CLASSES,
    METRICS,
    MetricName,
    default_metric,
    metric_named,
    metrics_for,
    score,
    unknown_metric,
)
from validation_assets.stats.predictions import are_probabilities, predicted_class

__all__ = [
    "METRICS",
    "METRIC_CLASSES",
    "Metric",
    "MetricName",
    "UndefinedError",
    "are_probabilities",
    "default_metric",
    "metric_named",
    "metrics_for",
    "predicted_class",
    "score",
    "unknown_metric",
]
