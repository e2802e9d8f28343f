from collections.abc import Iterator

from validation_assets.checks.base import Output
from validation_assets.checks.paired import QualityCheck, better_or_worse
from validation_assets.records.evidence import Evidence
from validation_assets.records.verdict import Verdict
from validation_assets.stats.gap import gap_interval
from validation_assets.stats.metrics import METRICS


class DecisionDrop(QualityCheck):
    """Detects a candidate that decides clearly worse, in a way that the deciding metric cannot see.

    Log loss and AUC cannot see a threshold, and recall cannot see a cost. With costs, a clear rise in
    expected cost fails, and a likely one holds back a PASS. Without them, a clear loss of balanced accuracy
    at another threshold is a question. Let expected cost, or another metric of decisions, decide.
    """

    check: str = "decision_drop"

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        pairing, priced = self.pairing(evidence), evidence.stakes.costs is not None
        cut_apart = any(
            fold.rule(self.incumbent).threshold != fold.rule(self.candidate).threshold
            for fold in pairing.folds
        )
        chosen = self.chosen(evidence)
        if not (chosen.name != "expected_cost" if priced else cut_apart and not chosen.takes_labels):
            yield self.inapplicable("No threshold or cost is beyond the deciding metric's sight", None)
            return
        metric = METRICS["expected_cost" if priced else "balanced_accuracy"]
        drop = gap_interval(metric, pairing)
        margin = pairing.margin(metric)
        finding = self.judged(
            drop,
            None,
            f"By {metric.label}, {self.candidate} is {better_or_worse(drop, share=metric.relative)}",
            default=margin,
            required=priced and (drop.value is None or drop.value > margin),
            share=metric.relative,
            subject=(metric.name,),
        )
        if finding.verdict is Verdict.FAIL and not priced:
            advice = "If that trade is intended, give its costs, or name a metric of decisions with --metric."
            finding = finding.model_copy(
                update={"verdict": Verdict.INCONCLUSIVE, "message": f"{finding.message} {advice}"}
            )
        yield self.at_thresholds(finding, pairing)
