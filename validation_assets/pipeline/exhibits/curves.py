"""What a binary classifier would do at every threshold, beside what it does at its own."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from validation_assets.checks.thresholds import threshold_phrase, thresholds_of
from validation_assets.pipeline.exhibits.tested import Tested
from validation_assets.records.dataset import Array
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Plot, Series

_POINTS = 120
_OPERATING_POINT = "operating point"


@dataclass(frozen=True)
class _Sweep:
    """The rows from the highest score down, and the places where a threshold can part them."""

    order: Array
    cuts: Array
    thresholds: Array

    @classmethod
    def of(cls, scores: Array, positive_weights: Array) -> "_Sweep":
        order = np.argsort(-scores, kind="stable")
        ends = np.flatnonzero(np.append(np.diff(scores[order]) != 0, True))
        # Half of the points follow the positives, or a rare class would be drawn with two or three.
        progress = np.cumsum(positive_weights[order])[ends] / positive_weights.sum() + (ends + 1) / len(order)
        kept = np.searchsorted(progress, np.linspace(0, progress[-1], _POINTS))
        cuts = ends[np.unique(kept.clip(max=len(ends) - 1))]
        return cls(order, cuts, scores[order][cuts])

    def flagged(self, amounts: Array) -> Array:
        """At each threshold, the sum of `amounts` over the rows at or above it."""
        return np.asarray(np.cumsum(amounts[self.order])[self.cuts])


def _sweeps(tested: Tested) -> dict[str, _Sweep]:
    if np.ptp(tested.y) == 0:
        return {}
    positives = tested.weights * (tested.y == 1)
    return {name: _Sweep.of(p, positives) for name, p in tested.predictions.items() if tested.varies(name)}


def _marked(tested: Tested, names: list[str]) -> str:
    return f" Each mark is a model deciding {threshold_phrase(tested.folds, names)}." if names else ""


def _points(points: list[tuple[float, float]]) -> list[Series]:
    x, y = (tuple(point[axis] for point in points) for axis in (0, 1))
    return [Series(name=_OPERATING_POINT, x=x, y=y, style="points")] if points else []


def ranking_curves(evidence: Evidence, tested: Tested) -> Iterator[Plot]:
    if not (sweeps := _sweeps(tested)):
        return
    positives, negatives = (tested.weights * (tested.y == label) for label in (1, 0))
    roc, precision_recall = [], []
    for name, sweep in sweeps.items():
        hits, false_alarms = sweep.flagged(positives), sweep.flagged(negatives)
        recall = hits / positives.sum()
        roc.append(Series(name=name, x=(0, *false_alarms / negatives.sum()), y=(0, *recall)))
        precision_recall.append(Series(name=name, x=tuple(recall), y=tuple(hits / (hits + false_alarms))))

    deciding = [name for name in tested.decisions if name in sweeps or name in evidence.labels_only]
    counts = [(positives @ tested.decisions[name], negatives @ tested.decisions[name]) for name in deciding]
    on_roc = [(false / negatives.sum(), true / positives.sum()) for true, false in counts]
    on_precision = [(true / positives.sum(), true / (true + false)) for true, false in counts if true + false]
    label, prevalence = f"“{evidence.facts.classes[-1]}”", positives.sum() / tested.weights.sum()
    caption = f"{tested.basis}.{_marked(tested, deciding)}"
    yield Plot(
        title="ROC curve",
        caption=caption,
        x_label=f"Share of other rows flagged as {label}",
        y_label=f"Share of {label} found (recall)",
        series=(*roc, *_points(on_roc), Series(name="chance", x=(0, 1), y=(0, 1), style="reference")),
    )
    chance = Series(name="chance", x=(0, 1), y=(prevalence, prevalence), style="reference")
    yield Plot(
        title="Precision against recall",
        caption=caption,
        x_label=f"Share of {label} found (recall)",
        y_label=f"Share of flagged rows that are {label} (precision)",
        series=(*precision_recall, *_points(on_precision), chance),
    )


def cost_against_threshold(evidence: Evidence, tested: Tested) -> Iterator[Plot]:
    if evidence.stakes.costs is None or not (sweeps := _sweeps(tested)):
        return
    costs = evidence.stakes.costs[tested.rows] * (tested.weights / tested.weights.sum())[:, np.newaxis]
    of_flagging_none, change = costs[:, 0].sum(), costs[:, 1] - costs[:, 0]
    curves = [
        Series(name=name, x=tuple(sweep.thresholds), y=tuple(of_flagging_none + sweep.flagged(change)))
        for name, sweep in sweeps.items()
    ]
    deciding = [name for name in sweeps if name in tested.decisions and thresholds_of(tested.folds, name)]
    points = [
        (
            float(np.median(thresholds_of(tested.folds, name))),
            of_flagging_none + change @ tested.decisions[name],
        )
        for name in deciding
    ]
    yield Plot(
        title="Cost against threshold",
        caption=f"{tested.basis}.{_marked(tested, deciding)} "
        "A threshold picked from this plot needs fresh rows to judge it.",
        x_label="Threshold",
        y_label="Mean cost a row",
        series=(*curves, *_points(points)),
    )
