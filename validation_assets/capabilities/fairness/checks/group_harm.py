from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from validation_assets.capabilities.fairness.checks.base import FairnessCheck, obstacle_to, one_group_only
from validation_assets.checks.base import Output
from validation_assets.checks.paired import Share, SwapCheck, shown, with_interval
from validation_assets.records.errors import listed
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Table
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict
from validation_assets.stats.gap import gap_verdict
from validation_assets.stats.group_rates import HARMS, RateName, Treatment, harm_bounds
from validation_assets.stats.subgroups import Subgroup

_URGENCY = (Verdict.FAIL, Verdict.INCONCLUSIVE, Verdict.PASS)
_ONE_DECISION = "both models give every row the same decision, so set the threshold that will be used"
_QUARTERS = "Quarters can hide a smaller group: give bands, or make the column categorical."


@dataclass(frozen=True)
class _GroupLoss:
    label: str
    rows: int
    decision: str
    own: tuple[float, ...]
    """The share given that decision by the incumbent, and by the candidate."""
    others: tuple[float, ...]
    harm: Estimate
    limit: float
    verdict: Verdict

    @property
    def urgency(self) -> tuple[int, bool, float]:
        reach = self.harm.low if self.verdict is Verdict.FAIL else self.harm.high
        return _URGENCY.index(self.verdict), bool(self.harm.reason), self.limit - (reach or 0)


class GroupHarm(FairnessCheck, SwapCheck):
    """Detects a protected group that loses more favourable decisions in a swap than the other groups do.

    Quality can hold in every slice while one group's approvals fall. The loss is measured among all of a
    group's rows, which must pass, and among those whose outcome was favourable, which can fail the swap and
    must pass only where `limit` is set. A group that is too small is undecided: test on more of its rows.
    """

    check: str = "group_harm"
    limit: Share | None = None
    """By default 0.03, or less where a decision is rare."""

    family = "fairness"

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        pairing, classes = self.pairing(evidence), evidence.facts.classes
        if why := obstacle_to(evidence, pairing):
            message = f"How the swap treats each group is unknown: {why}."
            yield self.finding(Verdict.NOT_CHECKED, message, subject=self.groups)
            return
        by_class = [self.treatments(evidence, pairing, side) for side in self.favourable_in(classes)]
        family = len(HARMS) * sum(len(each.groups.labels) for own in by_class for each in own)
        for treatments in zip(*by_class, strict=True):
            if len((groups := treatments[0].groups).labels) < 2:
                yield self.finding(Verdict.NOT_CHECKED, one_group_only(groups), subject=groups.columns)
                continue
            lines: list[tuple[str | float | None, ...]] = []
            for rate in HARMS:
                losses = [
                    loss for each in treatments for loss in _losses(each, rate, family, self.limit, classes)
                ]
                losses.sort(key=lambda loss: loss.urgency)
                yield self._worst(treatments[0], rate, losses)
                lines += [_line(loss, rate) for loss in losses]
            yield Table(
                title=f"What the swap costs each group, by {groups.name}",
                caption="The harm is the fall in a group's share of the decision, less the fall among all "
                "others. The lower bounds hold all at once. A PASS needs every upper bound.",
                columns=("Group", "Rows", "Share decided", "Group's", "Others'", "Harm", "Limit", "Verdict"),
                rows=tuple(lines),
            )

    def _worst(self, treatment: Treatment, rate: RateName, losses: Sequence[_GroupLoss]) -> Finding:
        worst, groups, pairing = losses[0], treatment.groups, treatment.pairing
        said = f"For {groups.name}: {worst.label} ({worst.rows:,} rows)"
        if worst.harm.value is None:
            said += f" the harm to the share decided {_what(worst, rate)} is unknown"
        else:
            said += (
                f" the share decided {_what(worst, rate)} goes from {_move(worst.own)}, and for the others "
                f"from {_move(worst.others)}: a harm of {with_interval(worst.harm, share=True)}"
            )
        undecided = list(dict.fromkeys(each.label for each in losses if each.verdict is Verdict.INCONCLUSIVE))
        finding = self.judged(
            worst.harm,
            self.limit,
            said,
            default=worst.limit,
            required=self.must_pass(groups) and (rate == "favourable" or self.limit is not None),
            share=True,
            noun="" if worst.harm.reason else f"such {pairing.unit_noun}",
            subject=(*groups.columns, worst.label, *([] if rate == "favourable" else ["wrongly refused"])),
            details={"rate": rate, "decision": worst.decision, "undecided": undecided}
            | {"group": worst.own, "others": worst.others},
        )
        message = finding.message
        if others := [label for label in undecided if label != worst.label]:
            message += f" Undecided: {listed(others)}."
        if groups.by_quantile and rate == "favourable":
            message += f" {_QUARTERS}"
        return self.at_thresholds(finding.model_copy(update={"message": message}), pairing)


def _losses(
    treatment: Treatment, rate: RateName, family: int, limit: float | None, classes: Sequence[str]
) -> Iterator[_GroupLoss]:
    pairing, harms = treatment.pairing, treatment.harms(rate)
    favoured = [decided == treatment.favourable for decided in pairing.stacked_decisions]

    def shares(part: Subgroup) -> tuple[float, ...]:
        return tuple(replace(part, values=own).mean for own in favoured) if part.units else ()

    constant, decision = not np.ptp(pairing.stacked_decisions), classes[treatment.favourable]
    bounds = harm_bounds(harms, family, pairing.level())
    limits = treatment.harm_margins(rate) if limit is None else [limit] * len(harms)
    for label, rows, harm, found, applied in zip(
        treatment.groups.labels, treatment.sizes, harms, bounds, limits, strict=True
    ):
        found = found.model_copy(update={"reason": _ONE_DECISION}) if constant else found
        own, others = shares(harm.inside), shares(harm.outside)
        yield _GroupLoss(label, rows, decision, own, others, found, applied, gap_verdict(found, applied))


def _what(loss: _GroupLoss, rate: RateName) -> str:
    return f'"{loss.decision}"' + " among those with that outcome" * (rate != "favourable")


def _move(shares: Sequence[float]) -> str:
    return " to ".join(shown(share, share=True) for share in shares)


def _line(loss: _GroupLoss, rate: RateName) -> tuple[str | float | None, ...]:
    figures = _move(loss.own), _move(loss.others), with_interval(loss.harm, share=True)
    return (
        loss.label,
        loss.rows,
        _what(loss, rate),
        *figures,
        shown(loss.limit, share=True),
        loss.verdict.value,
    )
