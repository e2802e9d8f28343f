from collections.abc import Iterator
from functools import partial
from typing import Literal

from validation_assets.checks.base import Output
from validation_assets.checks.paired import Limit, SwapCheck, better_or_worse
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Table
from validation_assets.records.long_arrays import picked
from validation_assets.stats.calibration import calibration_line
from validation_assets.stats.gap import gap_interval
from validation_assets.stats.metrics import METRICS
from validation_assets.stats.threads import side_by_side

CalibrationMeasure = Literal["ece", "smooth_calibration"]


class Calibration(SwapCheck):
    """Detects a candidate whose probabilities are further from the truth than the incumbent's.

    A model can rank as well and still mislead every threshold and expected cost built on it. Recalibrate it.
    """

    check: str = "calibration"
    limit: Limit | None = None
    """The largest increase in expected calibration error."""
    measure: CalibrationMeasure = "ece"
    """`smooth_calibration` has a narrower interval, and misses errors that cancel over a short range."""

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        metric, pairing = METRICS[self.measure], self.pairing(evidence)
        if not evidence.facts.classes:
            yield self.inapplicable("Calibration needs class probabilities", self.limit)
            return
        if not pairing.folds:
            yield self.unpaired(asked=self.limit is not None)
            return
        if (rise := gap_interval(metric, pairing)).value is None:
            yield self.inapplicable(f"Calibration cannot be measured: {rise.reason}", self.limit)
            return
        rows, *answers = pairing.stacked
        names = self.incumbent, self.candidate
        fit = partial(calibration_line, picked(pairing.y, rows), weights=pairing.weights(rows))
        lines = dict(zip(names, side_by_side(fit, answers, len(rows)), strict=True))
        yield self.judged(
            rise,
            self.limit,
            f"By {metric.label}, {self.candidate} is {better_or_worse(rise)}",
            default=metric.margin,
            noun=pairing.unit_noun,
            subject=(metric.name,),
            details=dict(zip(("slope", "intercept"), lines[self.candidate], strict=True)),
        )
        yield Table(
            title="Calibration slope and intercept",
            caption="A calibrated model has 1 and 0. With a slope below 1, a model claims too much.",
            columns=("Backend", "Slope", "Intercept"),
            rows=tuple((name, *line) for name, line in lines.items()),
        )
