"""What the swap's checks share: the two backends, their paired answers, and who may block a PASS."""

from collections.abc import Iterable
from typing import Annotated, Any, ClassVar

from pydantic import Field

from validation_assets.checks.base import Check
from validation_assets.checks.thresholds import stating_thresholds
from validation_assets.records.errors import InputError
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Evidence
from validation_assets.records.figures import figure
from validation_assets.records.finding import Family, Finding
from validation_assets.records.verdict import Verdict
from validation_assets.stats.advice import units_to_settle
from validation_assets.stats.gap import Drop, gap_verdict
from validation_assets.stats.metrics import METRICS, Metric, MetricName, default_metric
from validation_assets.stats.pairing import Pairing
from validation_assets.stats.periods import times_if_periodic

Limit = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Share = Annotated[Limit, Field(ge=0, le=1)]
Positive = Annotated[Limit, Field(gt=0)]


def pairing_of(evidence: Evidence, incumbent: str, candidate: str) -> Pairing:
    if (key := ("pairing", incumbent, candidate)) not in evidence.memo:
        folds = [fold for fold in evidence.folds([incumbent, candidate]) if len(fold.rows)]
        learners = not {incumbent, candidate} <= evidence.fixed_backends
        y = evidence.y if "y" in evidence.rows else evidence.rows.index.to_numpy()
        pairing = Pairing(
            y, folds, incumbent, candidate, evidence.groups, learners, attempts=evidence.attempts
        )
        if (times := times_if_periodic(evidence, folds)) is not None:
            pairing = pairing.in_periods(times)
        evidence.memo[key] = pairing
    found: Pairing = evidence.memo[key]
    return found


def deciding_metric(evidence: Evidence, named: str | None, backends: Iterable[str]) -> str:
    """The one named, else the task's default, or balanced accuracy where a backend gives only labels."""
    gives_labels = [backend in evidence.labels_only for backend in backends]
    # The AUC of two-valued answers is their balanced accuracy, to the last digit.
    if named == "auc" and evidence.facts.task == "binary" and gives_labels and all(gives_labels):
        return "balanced_accuracy"
    return named or ("balanced_accuracy" if any(gives_labels) else default_metric(evidence.facts.task))


def refuse_idle_limit(key: str, limit: float | None, metric: Metric) -> None:
    """A limit that no drop could exceed passes every model, and is most often a percentage."""
    span = metric.bounds[1] - metric.bounds[0]
    if limit is not None and not metric.relative and limit >= span:
        raise InputError(
            f"{key} is {limit:g}, and no drop in {metric.label} can exceed {span:g}. "
            f"For {limit:g}%, write {limit / 100:g}."
        )


def shown(value: float | None, *, share: bool = False) -> str:
    if value is None:
        return "unknown"
    return f"{figure(100 * value)}%" if share else figure(value)


def with_interval(estimate: Estimate, *, share: bool = False) -> str:
    value, low, high = (shown(end, share=share) for end in (estimate.value, estimate.low, estimate.high))
    return value if estimate.low is None or low == high else f"{value} ({low} to {high})"


def better_or_worse(drop: Estimate, *, than: str = "", share: bool = False) -> str:
    """A drop in words that follow "is", without a negative number: "better by 0.019 (0.011 to 0.027)"."""
    if drop.value is None:
        return f"not comparable with {than}" if than else "not comparable"
    sign, rival = -1 if drop.value < 0 else 1, f" than {than}" * bool(than)
    size = shown(abs(drop.value), share=share)
    said = f"{'better' if sign < 0 else 'worse'}{rival} by {size}" if drop.value else f"no worse{rival}"
    if drop.low is None or drop.high is None:
        return said
    low, high = (shown(abs(end), share=share) for end in (drop.low, drop.high))
    if drop.low < 0 < drop.high:
        return f"{said} (from {low} better to {high} worse)"
    return said if low == high else f"{said} ({' to '.join((low, high)[::sign])})"


def _against(estimate: Estimate, verdict: Verdict, limit: float, *, default: bool, share: bool) -> str:
    """The clause that holds a figure against its limit. A negative limit demands a gain."""
    size, the_limit = shown(abs(limit), share=share), f"the {'default ' * default}limit"
    if limit < 0:
        outcome = {Verdict.PASS: "meets", Verdict.FAIL: "falls short of"}.get(verdict, "does not settle")
        return f"which {outcome} the demanded gain of {size}"
    if verdict is Verdict.PASS and isinstance(estimate, Drop) and (estimate.value or 0) < 0 < limit:
        return f"and {the_limit} would even let it be worse by {size}"
    outcome = {Verdict.PASS: "within", Verdict.FAIL: "beyond"}.get(verdict, "which does not settle")
    return f"{outcome} {the_limit} of {size}"


class SwapCheck(Check):
    incumbent: str
    """The backend in use."""
    candidate: str
    """The backend that would replace it."""

    family: ClassVar[Family] = "swap"

    def pairing(self, evidence: Evidence) -> Pairing:
        return pairing_of(evidence, self.incumbent, self.candidate)

    def at_thresholds(self, finding: Finding, pairing: Pairing) -> Finding:
        """For a finding that depends on how the two decide."""
        return stating_thresholds(finding, pairing.folds, (pairing.incumbent, pairing.candidate))

    def within_its_time(self, finding: Finding, pairing: Pairing) -> Finding:
        """No interval from one stretch of time covers the seasons that it lacks, and a PASS says so."""
        if not pairing.periodic or finding.verdict is not Verdict.PASS:
            return finding
        said = "That holds for times like those tested, not for other seasons or a trend."
        return finding.model_copy(update={"message": f"{finding.message} {said}"})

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
        why = f": {estimate.reason}" if estimate.reason and verdict is Verdict.INCONCLUSIVE else ""
        message = f"{said}, {_against(estimate, verdict, applied, default=limit is None, share=share)}{why}."
        details = fields.pop("details", {})
        if verdict is Verdict.INCONCLUSIVE:
            of_rows = noun.endswith("rows") and "periods" not in noun
            if isinstance(estimate, Drop) and estimate.caveat:
                message += f" {estimate.caveat}"
            elif noun and (more := units_to_settle(estimate, applied, of_rows=of_rows)):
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
