from collections.abc import Iterator

import numpy as np

from validation_assets.checks.base import Output
from validation_assets.checks.paired import Limit, QualityCheck, better_or_worse, shown, with_interval
from validation_assets.records.errors import listed
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict
from validation_assets.stats.gap import Drop, gap_interval, gap_verdict
from validation_assets.stats.metrics import METRICS
from validation_assets.stats.metrics.capped_rmse import CappedRmseMetric
from validation_assets.stats.pairing import Pairing
from validation_assets.stats.skill import skill_in
from validation_assets.stats.spread import unseen_share
from validation_assets.stats.wild_targets import coded_rows, drowning_rows, without

_MOST_LISTED = 100


def _ranking_lost(pairing: Pairing) -> Estimate | None:
    """The drop in AUC, where the candidate is a constant and the incumbent clearly is better than one."""
    if any(np.ptp(pairing.answers(fold)[1], axis=0).any() for fold in pairing.folds):
        return None
    drop = gap_interval(METRICS["auc"], pairing)
    return drop if gap_verdict(drop, METRICS["auc"].margin) is Verdict.FAIL else None


def _share_beyond(cap: float, pairing: Pairing) -> float:
    rows, *answers = pairing.stacked
    return float(np.mean(np.minimum(*(np.abs(own - pairing.y[rows]) for own in answers)) >= cap))


class QualityDrop(QualityCheck):
    """Detects a candidate that is worse than the incumbent on the primary metric, by more than a margin.

    Two point estimates often put the worse model ahead. This pairs the answers row by row, and passes only
    if the whole 95% interval of the drop is within the limit. If it is inconclusive, test on more rows.
    """

    check: str = "quality_drop"
    limit: Limit | None = None
    """A share of the incumbent's value for regression errors and `expected_cost`. Negative demands a gain."""

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        metric, pairing = self.chosen(evidence), self.pairing(evidence)
        if not pairing.folds:
            yield self.unpaired(asked=True)
            return
        drop = gap_interval(metric, pairing)
        size = better_or_worse(drop, than=self.incumbent, share=metric.relative)
        details: dict[str, object] = {"incumbent": self.incumbent, "cells": len(pairing.folds)}
        if isinstance(drop, Drop) and drop.wild_rows:
            details["outliers"] = list(evidence.rows["id"].take(list(drop.wild_rows[:_MOST_LISTED])))
        finding = self.judged(
            drop,
            self.limit,
            f"By {metric.label}, {self.candidate} is {size}",
            default=pairing.margin(metric),
            required=True,
            share=metric.relative,
            noun=pairing.unit_noun,
            subject=(metric.name,),
            details=details,
        )
        finding = self.at_thresholds(finding, pairing) if metric.takes_labels else finding
        for caveat in (self._qualified, self._skilled):
            finding = caveat(finding, evidence) if finding.verdict is Verdict.PASS else finding
        if finding.verdict is Verdict.PASS and (attempt := evidence.attempt) and attempt.tally:
            worn = f" These rows have seen {attempt.tally.seen:,} candidates." * (attempt.tally.seen > 1)
            finding = finding.model_copy(update={"message": finding.message + worn})
        yield self.within_its_time(finding, pairing)

    def _skilled(self, passed: Finding, evidence: Evidence) -> Finding:
        """A default margin means "about as good", which is no reason to ship what has learned nothing."""
        if self.limit is not None or evidence.facts.task == "generation":
            return passed
        pairing = self.pairing(evidence)
        skill = skill_in(evidence, pairing.folds, self.candidate)
        if skill is None or skill.is_shown:
            return passed
        said = "But the candidate is not shown to do better than a constant. To accept that, set a limit."
        return passed.model_copy(
            update={"verdict": Verdict.INCONCLUSIVE, "message": f"{passed.message} {said}"}
        )

    def _qualified(self, passed: Finding, evidence: Evidence) -> Finding:
        """Some passes say little: the same answers twice, a constant answer, a low cap, and wild targets."""
        metric, pairing = self.chosen(evidence), self.pairing(evidence)
        if np.array_equal(*pairing.stacked[1:]):
            if evidence.facts.classes and not np.array_equal(*pairing.stacked_decisions):
                return passed
            unseen = shown(unseen_share(passed.details["units"]), share=True)
            noun = pairing.unit_noun
            said = f"Their answers are identical here, but may differ on up to {unseen} of new {noun}."
            return passed.model_copy(update={"message": f"{passed.message} {said}"})
        if evidence.facts.classes and (lost := _ranking_lost(pairing)):
            said = f"But the candidate gives one answer to all rows, and loses AUC by {with_interval(lost)}."
            verdict = Verdict.INCONCLUSIVE if self.limit is None else Verdict.PASS
            return passed.model_copy(update={"verdict": verdict, "message": f"{passed.message} {said}"})
        # A clear gain is no effect of dilution, and may well lie in an honest tail.
        clear_gain = passed.high is not None and passed.high < -pairing.margin(metric)
        if clear_gain:
            return passed
        if (
            isinstance(metric, CappedRmseMetric)
            and (hidden := _share_beyond(metric.parameter, pairing)) > 0.5
        ):
            said = f"But the cap hides both models' errors in {shown(hidden, share=True)} of rows. Raise it."
            return passed.model_copy(
                update={"verdict": Verdict.INCONCLUSIVE, "message": f"{passed.message} {said}"}
            )
        if not len(outliers := np.union1d(coded_rows(metric, pairing), drowning_rows(metric, pairing))):
            return passed
        rest = gap_interval(metric, without(pairing, outliers))
        if passed.limit is None or gap_verdict(rest, passed.limit) is not Verdict.FAIL:
            return passed
        ids = list(evidence.rows["id"].take(outliers[:_MOST_LISTED]))
        message = (
            f"{passed.message} But most of both models' error is in the ids {listed(ids, 9)}, and "
            f"elsewhere it is {better_or_worse(rest, share=metric.relative)}. Check their targets."
        )
        details = passed.details | {"outliers": ids}
        return passed.model_copy(
            update={"verdict": Verdict.INCONCLUSIVE, "message": message, "details": details}
        )
