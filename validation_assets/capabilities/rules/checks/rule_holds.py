import json
from collections.abc import Iterator
from typing import Any

from pydantic import Field

from validation_assets.capabilities.rules.checks import examples
from validation_assets.capabilities.rules.checks.summaries import summaries
from validation_assets.capabilities.rules.checks.tally import ALL_RUNS, Searched
from validation_assets.capabilities.rules.domain.schema import Domain, Fraction
from validation_assets.checks.base import Check, Output
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict, decide

_IN_TOTAL = ("starting_rows", "verifications", "revealing_rows", "consistency_rate", "evaluations")


class RuleHolds(Check):
    """Detects inputs on which a model breaks a domain rule, such as more income lowering approval.

    The value is the share of verified starting rows that have a counterexample. Test metrics cannot see such
    behaviour, and a user who meets it stops trusting the model. Train with a monotone constraint, repair the
    data that taught it, or correct the rule. A case asks for this check through its `rules` section.
    """

    check: str = "rule_holds"
    domain: Domain | None = None
    allow: dict[str, Fraction] = Field(default_factory=dict)
    """The share of starting rows that may have a counterexample, by rule. By default 0."""
    backends: tuple[str, ...] = ()
    """By default all that are fitted."""

    family = "rule"

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        if self.domain is None:
            yield self.finding(Verdict.NOT_CHECKED, "There are no rules. Give the case a rules: section.")
            return
        names = self.backends or tuple(dict.fromkeys(cell.backend for cell in evidence.fits))
        everyone = [Searched(evidence, name) for name in names]
        searches = [each for each in everyone if len(each.table("runs"))]
        for searched in everyone or [Searched(evidence, "")]:
            for rule in self.domain.rules:
                own: dict[str, Any] = {"backend": searched.backend or None, "subject": (rule,)}
                if any(searched is other for other in searches):
                    yield self._judged(searched, self.domain, rule)
                    yield from examples.response_curve(searched, rule)
                elif len(searched.table("baselines")):
                    verdict = Verdict.NOT_APPLICABLE if searches else Verdict.NOT_CHECKED
                    yield self.finding(
                        verdict, "A constant baseline reads no input, so it was not searched.", **own
                    )
                else:
                    yield self.finding(Verdict.NOT_CHECKED, f"No search for {rule} finished.", **own)
        if searches:
            yield from summaries(searches, self.domain)
            for searched in searches:
                yield from examples.before_and_after(searched, list(self.domain.rules))
            if len(found := evidence.tables["rule_counterexamples"]):
                yield examples.export(found)

    def _judged(self, searched: Searched, domain: Domain, rule: str) -> Finding:
        tally: dict[str, Any] = searched.tally(rule=rule)
        verified, broken, limit = tally["verifications"], tally["inconsistent"], self.allow.get(rule, 0.0)
        replay = searched.table("replays", rule=rule).iloc[0]
        tally["other_rows_by_replay"] = others = int(replay["other_rows"])
        if not limit and not broken:
            # Rows that were chosen for failing would bias a share, but one is enough to refute "none".
            verified, broken = verified + others, others
        share = broken / verified if verified else None
        verdict = decide(share, share, limit)
        if tally["unanswered"] and verdict is Verdict.PASS:
            verdict = Verdict.INCONCLUSIVE
        is_doubted = verdict is Verdict.PASS and _answers_in_doubt(searched)
        verdict = Verdict.INCONCLUSIVE if is_doubted else verdict
        is_proved = verdict is Verdict.PASS and tally["proved"] == verified and not others
        details = {
            "rule": domain.rules[rule].statement,
            "searcher": searched.searcher(),
            "budget": int(searched.about()["pop_size"] * searched.about()["max_iters"]),
            "status": "violated" if broken or others else "proved" if is_proved else "unproved",
            "reason": " ".join(_caveats(searched, domain, rule, tally)),
        } | {name: value for name, value in tally.items() if name not in ("rules", "inconsistent")}
        if replay["stored"]:
            details |= {
                "stored": replay["stored"],
                "replayed": replay["tried"],
                "still_violating": replay["broken"],
            }
        if len(searched.runs) > 1:
            total = searched.tally(ALL_RUNS, rule)
            details |= {"total_runs": len(searched.runs)} | {
                f"total_{name}": total[name] for name in _IN_TOTAL
            }

        claim, message = domain.rules[rule].description or domain.rules[rule].statement, _outcome(tally)
        if broken:
            example = examples.leading(searched.table("counterexamples", rule=rule))[0]
            message += f" {examples.in_words(example, domain.target)}"
            answers = {domain.target: (example["answer_before"], example["answer_after"])}
            details["counterexample"] = {"row": example["id"], "changes": examples.changes(example) | answers}
        elif verdict is Verdict.INCONCLUSIVE and not is_doubted:
            message += f" {details['reason']}"
        elif left := tally["out_of_domain"] + tally["starting_rows"] - tally["verifications"]:
            message += f" Rows that could not be verified: {left:,}."
        if verdict is Verdict.PASS:
            message = " ".join([message, *_unread(searched, domain, rule)])
        if is_doubted:
            message += " But that says nothing while plausible_answers doubts the model's answers."
        message += _which_fit(searched)
        return self.finding(
            verdict,
            f"{claim.strip().rstrip('.')}: {message}",
            backend=searched.backend,
            subject=(rule,),
            value=share,
            limit=limit,
            limit_source="user" if rule in self.allow else "default",
            method="enumeration" if is_proved else "search",
            details=details,
        )


def _answers_in_doubt(searched: Searched) -> bool:
    """A model that is fed or read wrongly is another model, and may keep a rule that the real one breaks."""
    return any(
        (each.check, each.backend) == ("plausible_answers", searched.backend) and each.is_open
        for each in searched.evidence.findings
    )


def _outcome(tally: dict[str, Any]) -> str:
    verified, proved = tally["verifications"], tally["proved"]
    if tally["inconsistent"]:
        return f"{tally['inconsistent']:,} of {verified:,} starting rows have a counterexample."
    if others := tally["other_rows_by_replay"]:
        return f"none of {verified:,} starting rows has a counterexample, but {others:,} of earlier runs do."
    if not verified:
        return "no starting row could be verified."
    if proved == verified:
        return f"proved for all {verified:,} verified starting rows."
    partly = f" It is proved for {proved:,} of them." if proved else ""
    effort = f"{tally['evaluations']:,} evaluations from {verified:,} starting rows"
    return f"unproved; none found in {effort}.{partly}"


def _which_fit(searched: Searched) -> str:
    about, fits = searched.about(), sum(cell.backend == searched.backend for cell in searched.evidence.fits)
    if fits == 1 or not about.get("learns"):
        return ""
    return f" Only 1 of {fits:,} fits was searched (split {about['split']}, seed {about['seed']})."


def _caveats(searched: Searched, domain: Domain, rule: str, tally: dict[str, Any]) -> Iterator[str]:
    if tally["out_of_domain"]:
        causes = listed(searched.table("exclusions").sort_values("rows", ascending=False)["constraint"], 3)
        yield f"Rows outside the domain: {tally['out_of_domain']:,} ({causes})."
    counts = {
        "Mispredicted rows skipped": tally["starting_rows"] - len(searched.table("rows", rule=rule)),
        "Starting rows that cannot move as the rule asks": tally["cannot_move"],
        "Starting rows with no feasible move found": tally["no_feasible_point"],
        "Starting rows from which the model gave no number": tally["unanswered"],
        "Starting rows shown only by a replayed counterexample": tally["found_only_by_replay"],
        "Other rows whose stored counterexample still violates the rule": tally["other_rows_by_replay"],
    }
    yield from (f"{what}: {count:,}." for what, count in counts.items() if count)
    about = searched.about()
    for name, count in json.loads(about["disagreeing"]).items():
        yield f"The table's {name} differs from its formula in {count:,} rows; the formula was used."
    yield from _unread(searched, domain, rule)


def _unread(searched: Searched, domain: Domain, rule: str) -> Iterator[str]:
    unread = set(json.loads(searched.about()["unread"]))
    for name, move in domain.rules[rule].moves.items():
        if move.op != "cst" and {name, *domain.following([name])} <= unread:
            yield f"The model does not read {name}."
