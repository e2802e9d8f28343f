"""Whether stated probabilities come true as often as they say."""

from collections.abc import Iterator

import numpy as np

from validation_assets.pipeline.exhibits.tested import Tested, diagonal
from validation_assets.records.dataset import Array
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Plot, Series
from validation_assets.stats.calibration import BINS, claims
from validation_assets.stats.metrics import are_probabilities

_ROWS_A_BIN = 25


def calibration(evidence: Evidence, tested: Tested) -> Iterator[Plot]:
    curves = [
        _reliability(name, *claims(tested.y, stated), tested.weights)
        for name, stated in tested.predictions.items()
        if are_probabilities(stated)
    ]
    if not curves:
        return
    binary = evidence.facts.task == "binary"
    claim = f"“{evidence.facts.classes[-1]}”" if binary else "the likeliest class"
    yield Plot(
        title="Calibration",
        caption=f"{tested.basis}, in bins of equal size. Below the diagonal, a model claims too much.",
        x_label=f"Stated probability of {claim}",
        y_label="Share that came true",
        series=(*curves, diagonal("perfect", curves)),
    )


def _reliability(name: str, came_true: Array, stated: Array, weights: Array) -> Series:
    bins = int(np.clip(len(stated) // _ROWS_A_BIN, 2, BINS))
    edges = np.quantile(stated, np.arange(1, bins) / bins)
    members = np.unique(np.searchsorted(edges, stated), return_inverse=True)[1]
    sizes = np.bincount(members, weights)
    x, y = (tuple(np.bincount(members, weights * values) / sizes) for values in (stated, came_true))
    return Series(name=name, x=x, y=y)
