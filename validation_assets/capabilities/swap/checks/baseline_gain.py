from collections.abc import Iterator

from validation_assets.checks.base import Output
from validation_assets.checks.paired import QualityCheck, pairing_of, with_interval
from validation_assets.records.evidence import Evidence
from validation_assets.records.verdict import Verdict
from validation_assets.stats.gap import gap_interval, gap_verdict
from validation_assets.stats.metrics import METRICS, default_metric

_CONSTANT = "dummy"
_WORDS = {Verdict.PASS: "beats", Verdict.FAIL: "is worse than", Verdict.INCONCLUSIVE: "is not shown to beat"}


class BaselineGain(QualityCheck):
    """Detects a candidate that is no better than a trivial model.

    Matching the incumbent means little if neither has learned anything. Look at the features and the labels.
    """

    check: str = "baseline_gain"
    baseline: str | None = None
    """Named here, it must be beaten. By default `dummy`, which blocks only by a FAIL."""

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        baseline, asked = self.baseline or _CONSTANT, self.baseline is not None
        if not asked and (
            baseline == self.candidate or all(cell.backend != baseline for cell in evidence.fits)
        ):
            yield self.inapplicable("There is no baseline to compare with", None)
            return
        metric = self.chosen(evidence)
        if metric.rewards_constant:
            metric = METRICS[default_metric(evidence.facts.task)]
        drop = gap_interval(metric, pairing := pairing_of(evidence, baseline, self.candidate))
        if drop.value is None or drop.low is None or drop.high is None:
            message = f"{self.candidate} cannot be compared with {baseline}: {drop.reason}."
            yield self.finding(Verdict.NOT_CHECKED, message, required=asked)
            return
        verdict = gap_verdict(drop, 0) if drop.high else Verdict.INCONCLUSIVE
        mirrored = {"value": -drop.value, "low": -drop.high, "high": -drop.low}
        gain = drop.model_copy(update=mirrored | {"estimand": drop.estimand.replace("drop", "gain")})
        finding = self.against_limit(
            gain,
            0,
            f"{self.candidate} {_WORDS[verdict]} {baseline}: its gain by {metric.label} is "
            f"{with_interval(gain, share=metric.relative)}.",
            at_least=True,
            required=asked or verdict is Verdict.FAIL,
            limit_source="user" if asked else "default",
            subject=(metric.name, baseline),
        )
        finding = finding.model_copy(update={"verdict": verdict})
        yield self.at_thresholds(finding, pairing) if metric.takes_labels else finding
