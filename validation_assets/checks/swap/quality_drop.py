from collections.abc import Iterator

from validation_assets.checks.base import Output
from validation_assets.checks.swap.base import Limit, QualityCheck, with_interval
from validation_assets.records.evidence import Evidence
from validation_assets.stats.gap import gap_interval


class QualityDrop(QualityCheck):
    """Detects a candidate that is worse than the incumbent on the primary metric, by more than a margin.

    Two point estimates often put the worse model ahead. This pairs the answers row by row, and passes only
    if the whole 95% interval of the drop is within the limit. If it is inconclusive, test on more rows.
    """

    check: str = "quality_drop"
    limit: Limit | None = None
    """A share of the incumbent's value for `rmse` and `mae`. Negative demands a gain."""

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        metric, pairing = self.chosen(evidence), self.pairing(evidence)
        if not pairing.folds:
            yield self.unpaired(asked=True)
            return
        drop = gap_interval(metric, pairing)
        size = "undefined" if drop.value is None else with_interval(drop, share=metric.relative)
        yield self.judged(
            drop,
            self.limit,
            f"From {self.incumbent} to {self.candidate}, the drop in quality by {metric.label} is {size}",
            default=metric.margin_for(pairing.y[pairing.tested]),
            required=True,
            share=metric.relative,
            noun=pairing.unit_noun,
            subject=(metric.name,),
            details={"incumbent": self.incumbent, "cells": len(pairing.folds)},
        )
