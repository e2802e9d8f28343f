"""What can be done about a finding: buttons that change the draft, or lead to the field that decides it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from validation_assets.checks.base import CHECKS
from validation_assets.dossier.blocks import Cards
from validation_assets.dossier.findings import cards, merged
from validation_assets.pipeline.standing import SMOKE_RUN
from validation_assets.records.dataset import Facts
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict
from validation_assets.workbench.choices import OF_ONE_MODEL
from validation_assets.workbench.form import Form

_MOST_COLUMNS = 12


@dataclass(frozen=True)
class Remedy:
    words: str
    change: Form
    step: str = ""
    """The page that shows its effect, and any field to go to, such as `configure#floor`."""
    after: tuple[str, ...] = ()
    """It is offered once these columns are marked as known at prediction time."""

    def is_offered(self, form: Form) -> bool:
        return set(self.after) <= set(form.every("reviewed"))

    def is_taken(self, form: Form) -> bool:
        return bool(self.change.pairs) and all(pair in form.pairs for pair in self.change.pairs if pair[1])


@dataclass(frozen=True)
class ActionCard:
    card: Cards
    remedies: dict[str, list[Remedy]]
    """By the column that they are about; under "" if they are about the finding."""


_TO_THE_DATA = Remedy("Look at the data", Form())
_BY_FAMILY = {
    "split": Remedy("Look at the split", Form(), "configure#split"),
    "swap": Remedy("Look at the limits", Form(), "configure#primary"),
    "monitor": Remedy("Look at the limits", Form(), "configure#primary"),
    "decision": Remedy("Look at the threshold and the floor", Form(), "configure#decisions"),
    "fairness": Remedy("Look at the protected groups", Form(), "configure#protected"),
}


def action_cards(findings: Iterable[Finding], facts: Facts, *, fits: bool) -> list[ActionCard]:
    """`fits` says whether the models are fitted here, so that leaving a column out changes them."""
    findings = list(findings)
    return [
        ActionCard(Cards(cards=[card], boxed=True), _remedies(finding, facts, fits))
        for (finding, _), card in zip(merged(findings), cards(findings, 3), strict=True)
    ]


def _remedies(finding: Finding, facts: Facts, fits: bool) -> dict[str, list[Remedy]]:
    if finding.check == SMOKE_RUN:
        return {"": [Remedy("Run in full", Form.of({"smoke": ""}), "configure")]}
    check = CHECKS.classes.get(finding.check)
    reviewable = bool(check and check.reviewable) and finding.verdict is Verdict.INCONCLUSIVE
    columns = [name for name in finding.subject if name in facts.features or name in facts.left_out]
    by_column = {
        name: _for_column(name, finding, facts, fits and name in facts.features, reviewable)
        for name in columns[:_MOST_COLUMNS]
    }
    if any(by_column.values()):
        together = _together(finding) if fits else ()
        every = [Remedy("Leave out all of them", Form.of({"drop": together}))] * (len(together) > 1)
        return {name: own for name, own in ({"": every} | by_column).items() if own}
    # That check asks about each model, and a review of it must name one.
    model = f"{OF_ONE_MODEL}{finding.backend}" * (finding.check == "plausible_answers")
    accepted = Form.of({"accepted": finding.check + model})
    accept = Remedy("Accept with a reason", accepted, "configure#review_reason")
    return {"": [_BY_FAMILY.get(finding.family, _TO_THE_DATA), *[accept] * reviewable]}


def _together(finding: Finding) -> tuple[str, ...]:
    return tuple(finding.contrast.without) if finding.contrast else ()


def _for_column(name: str, finding: Finding, facts: Facts, is_fitted: bool, reviewable: bool) -> list[Remedy]:
    remedies = []
    if is_fitted and finding.family in ("data", "split", "leak"):
        remedies.append(Remedy("Leave out", Form.of({"drop": name})))
    if is_fitted and finding.family in ("split", "leak"):
        pattern = finding.contrast and finding.contrast.pattern
        words = "Make it the group" + f", in place of {facts.group}" * (facts.group not in (None, name))
        remedies.append(Remedy(words, Form.of({"group": name, "group_pattern": pattern or ""})))
    # Taking away one of two columns that leak together ends the finding, but not the leak.
    partners = set(_together(finding)) & set(finding.subject) if reviewable else set()
    remedies = [replace(each, after=tuple(partners - {name})) for each in remedies]
    if reviewable:
        words = "Accept with a reason" if finding.family == "monitor" else "Known at prediction time"
        remedies.append(Remedy(words, Form.of({"reviewed": name}), "configure#review_reason"))
    return remedies
