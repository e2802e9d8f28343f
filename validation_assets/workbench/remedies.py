"""What can be done about a finding: buttons that change the draft, or lead to the field that decides it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from validation_assets.checks.base import CHECKS
from validation_assets.dossier.blocks import Cards
from validation_assets.dossier.findings import cards, merged
from validation_assets.pipeline.standing import SMOKE_RUN
from validation_assets.records.dataset import Facts
from validation_assets.records.finding import Contrast, Finding
from validation_assets.records.verdict import Verdict
from validation_assets.workbench.choices import OF_ONE_MODEL
from validation_assets.workbench.form import Form
from validation_assets.workbench.labels import in_form_words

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
    findings = [each.model_copy(update={"message": in_form_words(each.message)}) for each in findings]
    return [
        ActionCard(Cards(cards=[card], boxed=True), _remedies(finding, facts, fits))
        for (finding, _), card in zip(merged(findings), cards(findings, 3), strict=True)
    ]


def _remedies(finding: Finding, facts: Facts, fits: bool) -> dict[str, list[Remedy]]:
    if finding.check == SMOKE_RUN:
        return {"": [Remedy("Run in full", Form.of({"smoke": ""}), "configure")]}
    known = (*facts.features, *facts.left_out, facts.group)
    columns = [name for name in finding.subject if name in known][:_MOST_COLUMNS]
    remedies = {name: _changes(name, finding, facts) if fits else [] for name in columns}
    if not any(remedies.values()):
        general = [
            _TO_THE_DATA if finding.check == "feed_intact" else _BY_FAMILY.get(finding.family, _TO_THE_DATA)
        ]
    else:
        together = _together(finding)
        general = [Remedy("Leave out all of them", Form.of({"drop": together}))] * (len(together) > 1)
    remedies = {"": general} | remedies
    if _is_reviewable(finding):
        for name in columns or [""]:
            remedies[name].append(_review(name, finding))
    return {name: own for name, own in remedies.items() if own}


def _is_reviewable(finding: Finding) -> bool:
    check = CHECKS.classes.get(finding.check)
    return bool(check and check.reviewable) and finding.verdict is Verdict.INCONCLUSIVE


def _together(finding: Finding) -> tuple[str, ...]:
    return finding.contrast.without if finding.contrast else ()


def _changes(name: str, finding: Finding, facts: Facts) -> list[Remedy]:
    remedies, is_predictor, contrast = [], name in facts.features, finding.contrast or Contrast()
    if is_predictor and finding.family in ("data", "split", "leak"):
        remedies.append(Remedy("Leave out", Form.of({"drop": name})))
    # An id is no predictor, and its rows must be kept together all the same.
    is_new_group = contrast.group == name and (name != facts.group or contrast.pattern)
    if is_new_group or (is_predictor and finding.family in ("split", "leak")):
        words = "Make it the group" + f", in place of {facts.group}" * (facts.group not in (None, name))
        roles = {"group": name, "group_pattern": contrast.pattern or ""}
        remedies.append(Remedy(words, Form.of(roles)))
    # Taking away one of two columns that leak together ends the finding, but not the leak.
    partners = set(_together(finding)) & set(finding.subject) if _is_reviewable(finding) else set()
    return [replace(each, after=tuple(partners - {name})) for each in remedies]


def _review(column: str, finding: Finding) -> Remedy:
    """Being known in time answers only a leak: a patient's id is known, and is still a group."""
    words = "Known at prediction time" if column and finding.family == "leak" else "Accept with a reason"
    # That check asks about each model, and a review of it must name one.
    model = f"{OF_ONE_MODEL}{finding.backend}" * (finding.check == "plausible_answers")
    change = {"reviewed": column} if column else {"accepted": finding.check + model}
    return Remedy(words, Form.of(change), "configure#review_reason")
