"""What each learner's quality costs in time."""

from collections.abc import Iterator

import numpy as np

from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Plot, Series
from validation_assets.records.verdict import Outcome
from validation_assets.stats.metrics import METRICS, default_metric


def quality_against_cost(evidence: Evidence) -> Iterator[Plot]:
    metric = METRICS[default_metric(evidence.facts.task)]
    finished = [cell for cell in evidence.fits if cell.outcome is Outcome.OK]
    points = []
    for name in evidence.backends:
        times = [cell.cost.fit_seconds for cell in finished if cell.backend == name and cell.cost.fit_seconds]
        quality = evidence.metric(name, metric.name)
        if times and quality and quality.value is not None and name not in evidence.fixed_backends:
            bounds = {"low": (quality.low,), "high": (quality.high,)}
            points.append(
                Series(name=name, x=(float(np.median(times)),), y=(quality.value,), style="points", **bounds)
            )
    if len(points) < 2:
        return
    contended = any(cell.cost.contended for cell in finished)
    yield Plot(
        title="Quality against cost",
        caption=f"{'Higher' if metric.higher_is_better else 'Lower'} and further left is better."
        + (" Workers waited for a core, so times overstate the cost." if contended else ""),
        x_label="Median seconds to fit",
        y_label=metric.label[0].upper() + metric.label[1:],
        series=tuple(points),
        log_x=True,
    )
