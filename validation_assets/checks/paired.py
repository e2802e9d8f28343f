"""What the swap's checks share: the two backends, their paired answers, and who may block a PASS."""

import math
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import Field

from validation_assets.checks.base import Check
from validation_assets.checks.thresholds import stating_thresholds
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict
from validation_assets.stats.gap import FEWEST_UNITS, Drop, gap_verdict
from validation_assets.stats.metrics import METRICS, Metric, MetricName, default_metric
from validation_assets.stats.pairing import Pairing
from validation_assets.stats.periods import times_if_periodic

Limit = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Share = Annotated[Limit, Field(ge=0, le=1)]
Positive = Annotated[Limit, Field(gt=0)]

_FOR_POWER = 2.0
"""(2.8 / 1.96)²: the units that settle it four times in five, over those that settle it half the time."""
_HOPELESS = 1000


def pairing_of(evidence: Evidence, incumbent: str, candidate: str) -> Pairing:
    if (key := ("pairing", incumbent, candidate)) not in evidence.memo:
        folds = [fold for fold in evidence.folds([incumbent, candidate]) if len(fold.rows)]
        learners = not {incumbent, candidate} <= evidence.fixed_backends
        y = evidence.y if "y" in evidence.rows else evidence.rows.index.to_numpy()
        pairing = Pairing(y, folds, incumbent, candidate, evidence.groups, learners)
        if (times := times_if_periodic(evidence, folds)) is not None:
            pairing = pairing.in_periods(times)
        evidence.memo[key] = pairing
    found: Pairing = evidence.memo[key]
    return found


def deciding_metric(evidence: Evidence, named: str | None, backends: Iterable[str]) -> str:
    """The one named, else the task's default, or balanced accuracy where a backend gives only labels."""
    if named:
        return named
    return (
        "balanced_accuracy" if evidence.labels_only & set(backends) else default_metric(evidence.facts.task)
    )


def shown(value: float | None, *, share: bool = False) -> str:
    if value is None:
        return "unknown"
    return f"{100 * value:.3g}%" if share else f"{value:.3g}"


def with_interval(estimate: Estimate, *, share: bool = False) -> str:
    value, low, high = (shown(end, share=share) for end in (estimate.value, estimate.low, estimate.high))
    return value if estimate.low is None or low == high else f"{value} ({low} to {high})"


def units_to_settle(estimate: Estimate, limit: float) -> int | None:
    """Roughly how many more units would decide, if the value stays as measured. None if no number would."""
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return None
    arm = estimate.high - estimate.value if estimate.value <= limit else estimate.value - estimate.low
    distance = abs(limit - estimate.value)
    if distance < 1e-12:
        return None
    # With no event seen, the bound is near 3.7 / units, and falls in proportion and not by the root.
    no_events = not estimate.value and arm * estimate.units < 4
    growth = max(1.3 * arm / distance if no_events else _FOR_POWER * (arm / distance) ** 2, 2)
    if isinstance(estimate, Drop) and estimate.scarcest < FEWEST_UNITS:
        # Ten expected would still be too few half of the time.
        growth = max(growth, 1.5 * FEWEST_UNITS / estimate.scarcest if estimate.scarcest else math.inf)
    if growth > _HOPELESS:
        return None
    more = max(math.ceil(estimate.units * (growth - 1)), FEWEST_UNITS - estimate.units)
    return round(more, 2 - len(str(more)))


class SwapCheck(Check):
    incumbent: str
    """The backend in use."""
    candidate: str
    """The backend that would replace it."""

    family = "swap"

    def pairing(self, evidence: Evidence) -> Pairing:
        return pairing_of(evidence, self.incumbent, self.candidate)

    def at_thresholds(self, finding: Finding, pairing: Pairing) -> Finding:
        """For a finding that depends on how the two decide."""
        return stating_thresholds(finding, pairing.folds, (pairing.incumbent, pairing.candidate))

    def finding(self, verdict: Verdict, message: str, **fields: Any) -> Finding:
        return super().finding(verdict, message, **({"backend": self.candidate} | fields))

    def unpaired(self, *, asked: bool) -> Finding:
        message = f"{self.incumbent} and {self.candidate} have no answered row in common."
        return self.finding(Verdict.NOT_CHECKED, message, required=asked)

    def inapplicable(self, why: str, limit: float | None) -> Finding:
        """A limit that the user set is a demand, which evidence that is absent cannot meet."""
        if limit is None:
            return self.finding(Verdict.NOT_APPLICABLE, f"{why}.", required=False)
        message = f"{why}, so its limit cannot be met."
        return self.finding(Verdict.NOT_CHECKED, message, limit=limit, limit_source="user")

    def judged(
        self,
        estimate: Estimate,
        limit: float | None,
        said: str,
        *,
        default: float | None = None,
        required: bool | None = None,
        share: bool = False,
        noun: str = "",
        **fields: Any,
    ) -> Finding:
        """`said` opens the sentence. `noun` names the units, where more of them would settle a doubt.

        Without a limit of either kind the figure is only shown. Unless `required` says otherwise, the
        user's limit must be met, and a default one blocks only by a FAIL.
        """
        applied = default if limit is None else limit
        if applied is None:
            figures = estimate.model_dump(include={"value", "low", "high", "method"})
            message = f"{said}. No limit is set, so this decides nothing."
            return self.finding(Verdict.NOT_CHECKED, message, required=False, **figures, **fields)
        verdict = gap_verdict(estimate, applied)
        the_limit = f"the {'default ' * (limit is None)}limit of {shown(applied, share=share)}"
        details = fields.pop("details", {})
        if verdict is not Verdict.INCONCLUSIVE:
            message = f"{said}, {'within' if verdict is Verdict.PASS else 'beyond'} {the_limit}."
        else:
            message = f"{said}, which does not settle {the_limit}" + (
                f": {estimate.reason}." if estimate.reason else "."
            )
            if noun and (more := units_to_settle(estimate, applied)):
                message += f" About {more:,} more {noun} would settle it."
                details = details | {
                    f"more_{noun.removeprefix('such ').removeprefix('effective ').split()[0]}": more
                }
            elif noun and estimate.low is not None and not estimate.reason:
                message += f" No practical number of more {noun} would settle it."
        finding = self.against_limit(
            estimate,
            applied,
            message,
            required=(limit is not None if required is None else required) or verdict is Verdict.FAIL,
            limit_source="default" if limit is None else "user",
            details=details,
            **fields,
        )
        return finding.model_copy(update={"verdict": verdict})


class QualityCheck(SwapCheck):
    metric: MetricName | None = None
    """By default log loss, RMSE or the mean score."""

    def chosen(self, evidence: Evidence) -> Metric:
        metric = METRICS[deciding_metric(evidence, self.metric, (self.incumbent, self.candidate))]
        if evidence.facts.task not in metric.tasks:
            raise ValueError(f'"{metric.name}" is not a metric of a {evidence.facts.task} task')
        return metric.for_task(evidence.facts.task)
