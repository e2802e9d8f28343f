"""Every metric of every backend, with its interval."""

from collections.abc import Sequence
from itertools import product

from validation_assets.case.identity import is_all_own
from validation_assets.checks.thresholds import threshold_phrase
from validation_assets.pipeline.assess import Assessment
from validation_assets.pipeline.gather import Gathered
from validation_assets.pipeline.kept import case_fingerprint, kept
from validation_assets.pipeline.plan import Plan
from validation_assets.records.estimate import MetricEstimate
from validation_assets.records.evidence import Evidence
from validation_assets.records.hashing import fingerprint
from validation_assets.stats.metrics import METRICS, metrics_for
from validation_assets.stats.ordering import keep_ordering_of
from validation_assets.stats.periods import periods_of, times_if_periodic
from validation_assets.stats.single import metric_interval
from validation_assets.stats.threads import bears_threads, side_by_side
from validation_assets.store.store import Store


def metrics_of(plan: Plan, gathered: Gathered, store: Store) -> list[MetricEstimate]:
    """Kept in the store, unless one of them runs another package's code."""
    evidence, named = gathered.evidence, plan.case.metrics_named
    if any(":" in name or not is_all_own(METRICS[name]) for name in (*named, *METRICS)):
        return estimate_metrics(evidence, named)
    rules = [(cell.threshold, cell.labels_only) for cell in evidence.fits]
    key = fingerprint("metrics", case_fingerprint(plan.case, plan.data, plan.split), gathered.basis, rules)
    return kept(store, key, lambda: Assessment(metrics=estimate_metrics(evidence, named))).metrics


def estimate_metrics(evidence: Evidence, named: Sequence[str] = ()) -> list[MetricEstimate]:
    """On the cells that all backends finished, so that any two values can be compared.

    `named` adds the metrics that the user asked for, since one with a parameter is not listed otherwise.
    """
    if evidence.lacks_labels:
        return []
    folds = evidence.folds(evidence.backends)
    for fold in folds:
        for answers in fold.predictions.values():
            keep_ordering_of(answers)
    y = evidence.y if "y" in evidence.rows else evidence.rows.index.to_numpy()
    times = times_if_periodic(evidence, folds)
    units = evidence.groups if times is None else periods_of(times, folds)
    task = evidence.facts.task
    usual = [name for name in metrics_for(task) if not METRICS[name].on_request]
    names = dict.fromkeys([*usual, *(name for name in named if task in METRICS[name].tasks)])

    def estimate(backend: str, name: str) -> MetricEstimate:
        metric, learns = METRICS[name].for_task(task), backend not in evidence.fixed_backends
        found = metric_interval(metric, y, folds, backend, units, learns=learns, in_order=times is not None)
        if metric.takes_labels and found.value is not None and task == "binary":
            where = threshold_phrase(folds, [backend])
            found = found.model_copy(update={"estimand": f"{found.estimand}, {where}"})
        return MetricEstimate(backend=backend, metric=name, **found.model_dump())

    pairs = list(product(evidence.backends, names))
    # Neighbours are of different backends, so that neither waits for the other's sort.
    shared = [
        (backend, name) for name in names if bears_threads(METRICS[name]) for backend in evidence.backends
    ]
    rows = sum(len(fold.rows) for fold in folds)
    done = dict(zip(shared, side_by_side(lambda pair: estimate(*pair), shared, rows), strict=True))
    estimates = [done.get(pair) or estimate(*pair) for pair in pairs]
    shown = {*named, *(each.metric for each in estimates if each.value is not None)}
    return [each for each in estimates if each.metric in shown or not METRICS[each.metric].optional]
