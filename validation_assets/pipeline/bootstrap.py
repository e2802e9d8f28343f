"""Every metric of every backend, with its interval."""

from validation_assets.records.estimate import MetricEstimate
from validation_assets.records.evidence import Evidence
from validation_assets.stats.metrics import METRICS, metrics_for
from validation_assets.stats.pairing import periods_of
from validation_assets.stats.single import metric_interval


def estimate_metrics(evidence: Evidence) -> list[MetricEstimate]:
    """On the cells that all backends finished, so that any two values can be compared."""
    if evidence.lacks_labels:
        return []
    folds = evidence.folds(evidence.backends)
    y = evidence.y if "y" in evidence.rows else evidence.rows.index.to_numpy()
    units = evidence.groups
    if periodic := units is None and evidence.split_by == "time" and "time" in evidence.rows:
        units = periods_of(evidence.rows["time"].to_numpy(), folds)
    estimates = []
    for backend in evidence.backends:
        learns = backend not in evidence.fixed_backends
        for name in metrics_for(evidence.facts.task):
            estimate = metric_interval(
                METRICS[name], y, folds, backend, units, learns=learns, in_order=periodic
            )
            estimates.append(MetricEstimate(backend=backend, metric=name, **estimate.model_dump()))
    return estimates
