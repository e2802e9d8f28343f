from abc import abstractmethod
from collections.abc import Iterator
from typing import ClassVar

from validation_assets.capabilities.fairness.checks.base import OneModelCheck, obstacle_to, one_group_only
from validation_assets.checks.base import Output
from validation_assets.checks.paired import Share, pairing_of, with_interval
from validation_assets.checks.thresholds import stating_thresholds
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict, decide
from validation_assets.stats.disparity import equalized_odds_gap, selection_ratio
from validation_assets.stats.group_rates import Treatment


class DisparityCheck(OneModelCheck):
    limit: Share | None = None
    """Without it the check decides nothing."""

    at_least: ClassVar[bool]
    label: ClassVar[str]
    """With a place for the favourable class."""

    @abstractmethod
    def measured(self, treatment: Treatment, family: int) -> Estimate: ...

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        favourable = self.favourable_in(evidence.facts.classes)[0]
        label = self.label.format(evidence.facts.classes[favourable])
        if not (backends := self.judged_backends(evidence)):
            yield self._unchecked("No model was fitted.", None, self.groups)
        for backend in backends:
            alone = pairing_of(evidence, backend, backend)
            if why := obstacle_to(evidence, alone):
                yield self._unchecked(f"The {label} of {backend} is unknown: {why}.", backend, self.groups)
                continue
            treatments = self.treatments(evidence, alone, favourable)
            for treatment in treatments:
                if len((groups := treatment.groups).labels) < 2:
                    yield self._unchecked(one_group_only(groups), backend, groups.columns)
                    continue
                finding = self._judged(treatment, self.measured(treatment, len(treatments)), label)
                yield stating_thresholds(finding, alone.folds, [backend])

    def _unchecked(self, message: str, backend: str | None, subject: tuple[str, ...]) -> Finding:
        limit = {"required": self.limit is not None, "limit": self.limit, "at_least": self.at_least}
        return self.finding(Verdict.NOT_CHECKED, message, backend=backend, subject=subject, **limit)

    def _judged(self, treatment: Treatment, found: Estimate, label: str) -> Finding:
        backend, groups = treatment.pairing.candidate, treatment.groups
        size = "undefined" if found.value is None else with_interval(found)
        said = f"By {groups.name}, the {label} of {backend} is {size}"
        doubt = f": {found.reason}" if found.reason else ""
        about = {"backend": backend, "subject": groups.columns}
        if self.limit is None:
            figures = found.model_dump(include={"value", "low", "high", "method"})
            message = f"{said}{doubt}. No limit is set, so this decides nothing."
            return self.finding(Verdict.NOT_CHECKED, message, required=False, **about, **figures)
        verdict = decide(found.low, found.high, self.limit, at_least=self.at_least)
        verdict = Verdict.INCONCLUSIVE if found.reason and verdict is Verdict.PASS else verdict
        outcome = {Verdict.PASS: "meets", Verdict.FAIL: "misses"}.get(verdict, "does not settle")
        return self.against_limit(
            found,
            self.limit,
            f"{said}, which {outcome} the limit of at {'least' if self.at_least else 'most'} {self.limit:g}"
            f"{doubt * (verdict is Verdict.INCONCLUSIVE)}.",
            at_least=self.at_least,
            required=self.must_pass(groups) or verdict is Verdict.FAIL,
            limit_source="user",
            **about,
        ).model_copy(update={"verdict": verdict})


class SelectionRatio(DisparityCheck):
    """Measures the lowest group's rate of favourable decisions over the highest group's.

    The four-fifths rule asks for 0.8. The ratio ignores whether the groups' outcomes differ, so a low one
    calls for a justification or another model, and does not by itself show discrimination.
    """

    check: str = "selection_ratio"

    at_least = True
    label = 'selection ratio for "{}"'

    def measured(self, treatment: Treatment, family: int) -> Estimate:
        return selection_ratio(treatment, treatment.pairing.level(), family)


class EqualizedOddsGap(DisparityCheck):
    """Measures the largest difference between two groups in being wrongly refused, or wrongly favoured.

    People with the same outcome should meet the same errors. The rates by group show who bears them.
    """

    check: str = "equalized_odds_gap"

    at_least = False
    label = "equalized-odds gap"

    def measured(self, treatment: Treatment, family: int) -> Estimate:
        return equalized_odds_gap(treatment, treatment.pairing.level(), family)
