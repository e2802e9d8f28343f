from collections.abc import Iterator

from pydantic import Field

from validation_assets.capabilities.truth.checks.model_check import ModelCheck, shown
from validation_assets.capabilities.truth.planted import Truth
from validation_assets.checks.base import Output
from validation_assets.records.evidence import Evidence
from validation_assets.records.verdict import Verdict
from validation_assets.stats.gap import gap_interval
from validation_assets.stats.metrics import METRICS, MetricName, default_metric
from validation_assets.stats.pairing import Pairing


class SwapFindsNoGain(ModelCheck):
    """Detects a gain over an incumbent that, by construction, cannot be improved on.

    It makes the comparison that `quality_drop` makes in a swap. A gain here means that the comparison
    flatters candidates, or that the table leaks in a way that only the candidate exploits. Look at the
    columns that the candidate relies on.
    """

    check: str = "swap_finds_no_gain"
    incumbent: str
    """A backend that has the planted form, such as `linear` where all effects are linear."""
    metric: MetricName | None = None
    """By default log loss or RMSE."""
    tolerance: float = Field(0.01, ge=0)
    """The gain that the incumbent's own estimation error may leave."""

    def judge(self, evidence: Evidence, truth: Truth, backends: list[str]) -> Iterator[Output]:
        metric = METRICS[self.metric or default_metric(evidence.facts.task)]
        if not (candidates := [name for name in backends if name != self.incumbent]):
            yield self.finding(Verdict.NOT_APPLICABLE, f"There is no candidate beside {self.incumbent}.")
        for name in candidates:
            pair = self.incumbent, name
            learners = not evidence.fixed_backends.issuperset(pair)
            drop = gap_interval(
                metric, Pairing(evidence.y, evidence.folds(pair), *pair, evidence.groups, learners)
            )
            message = (
                f"From {self.incumbent} to {name}, the drop in quality by {metric.label} is {shown(drop)}. "
                f"Below {-self.tolerance:g} it would be a gain that does not exist."
            )
            yield self.against_limit(
                drop, -self.tolerance, message, at_least=True, backend=name, subject=(metric.name,)
            )
