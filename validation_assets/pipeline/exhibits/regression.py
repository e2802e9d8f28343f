"""Where a regression errs."""

from collections.abc import Iterator

import numpy as np

from validation_assets.pipeline.exhibits.tested import Tested, best_first, diagonal
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Plot, Series
from validation_assets.stats.metrics import METRICS, default_metric

_DOTS = 400
_BINS, _ROWS_A_BIN = 10, 25
_BAND = (0.1, 0.9)
_MOST_BACKENDS = 3


def regression_plots(evidence: Evidence, tested: Tested) -> Iterator[Plot]:
    best, *others = best_first(evidence, list(tested.predictions))
    actual, predicted = (tuple(values[:_DOTS]) for values in (tested.y, tested.predictions[best]))
    dots = Series(name=best, x=actual, y=predicted, style="points")
    which = (
        f", by the backend with the lowest {METRICS[default_metric('regression')].label}" if others else ""
    )
    yield Plot(
        title="Predicted against actual",
        caption=f"{len(actual):,} test rows{' drawn at random' if len(tested.y) > _DOTS else ''}{which}.",
        x_label=f"Actual {evidence.facts.target}",
        y_label="Predicted",
        series=(dots, diagonal("perfect", [dots])),
    )
    if curves := [_residuals(tested, name) for name in (best, *others) if tested.varies(name)][
        :_MOST_BACKENDS
    ]:
        ends = diagonal("", [curve.model_copy(update={"y": ()}) for curve in curves]).x
        yield Plot(
            title="Residuals",
            caption=f"{tested.basis}, in bins of equal size: the mean, in a band that holds 80% of the rows. "
            "Above zero, a model predicts too little.",
            x_label=f"Predicted {evidence.facts.target}",
            y_label="Actual minus predicted",
            series=(*curves, Series(name="no error", x=ends, y=(0, 0), style="reference")),
        )


def _residuals(tested: Tested, backend: str) -> Series:
    predicted = tested.predictions[backend]
    bins = int(np.clip(len(predicted) // _ROWS_A_BIN, 1, _BINS))
    members = np.searchsorted(np.quantile(predicted, np.arange(1, bins) / bins), predicted)
    points = []
    for inside in (members == member for member in np.unique(members)):
        weights, residuals = tested.weights[inside], (tested.y - predicted)[inside]
        band = np.quantile(residuals, _BAND, weights=weights, method="inverted_cdf")
        points.append((*np.average([predicted[inside], residuals], axis=1, weights=weights), *band))
    x, y, low, high = zip(*points, strict=True)
    return Series(name=backend, x=x, y=y, low=low, high=high)
