from collections.abc import Iterator
from typing import Any

import pandas as pd
from pydantic import Field

from validation_assets.capabilities.documents.checks import scores
from validation_assets.capabilities.documents.checks.pairs import (
    GRADED,
    agreement,
    between_people,
    counted_grades,
    latest_grades,
)
from validation_assets.checks.base import Check, Output
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Prose, Table
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict
from validation_assets.stats.kappa import kappa

KAPPA_MIN = 0.6
_TRACEABLE = (
    "The judge is a live model. Its prompt is pinned and each of its replies is saved under the run id, so "
    "every grade can be traced. The run is not repeatable bit for bit: the same judge may answer otherwise."
)


class JudgeAgreement(Check):
    """Detects a judge that does not grade as people do, and people who do not grade alike.

    Every score rests on the judge, so a case cannot pass until two or more people have graded a blind sample
    (`assay grade`) and Cohen's kappa clears the limit. If people disagree, sharpen the rubric; if only the
    judge does, change its steps or its model. Either starts calibration over.
    """

    check: str = "judge_agreement"
    at_least: float | None = Field(None, ge=-1, le=1)
    """The least kappa. By default 0.6."""
    judge: str = ""
    """Who the judge is, in words for the dossier."""

    family = "judge"

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        if "grades" not in evidence.tables or evidence.tables["grades"].empty:
            verdict = Verdict.NOT_CHECKED if evidence.facts.task == "generation" else Verdict.NOT_APPLICABLE
            yield self.finding(verdict, "No output was graded.", details={"status": "not_collected"})
            return
        yield self._about_the_judge(evidence.tables["grades"])
        counted, aside = counted_grades(evidence), _who_is_set_aside(latest_grades(evidence))
        if counted.empty:
            message = (
                "Human grades: not_collected. Nobody has graded a sample for this rubric, prompt and judge, "
                "so its scores are unverified. Start with: assay grade RUN_DIR --sheet sheet.csv"
            )
            yield self.finding(Verdict.NOT_CHECKED, message + aside, details={"status": "not_collected"})
            return
        people = between_people(counted)
        details = {
            "status": "collected" if len(people) else "one_grader",
            "graders": sorted(counted["grader"].unique()),
            "grades": len(counted),
            "revised": counted["revised"].sum(),
            "from_earlier_runs": counted["now"].isna().sum(),
        }
        with_judge = self._gate(counted, "judge against humans", evidence.seed, details)
        with_judge = with_judge.model_copy(update={"message": with_judge.message + aside})
        if people.empty:
            alone = " No item was graded by two people, and one opinion cannot calibrate a judge."
            verdict = Verdict.FAIL if with_judge.verdict is Verdict.FAIL else Verdict.INCONCLUSIVE
            yield with_judge.model_copy(update={"verdict": verdict, "message": with_judge.message + alone})
        else:
            yield with_judge
            yield self._gate(people, "human against human", evidence.seed, details)
        yield from self._on_this_run(counted, evidence.seed, details)
        yield from self._items_left_open(counted, people, evidence)
        yield _table(counted, people, evidence.seed)

    @property
    def _limit(self) -> float:
        return KAPPA_MIN if self.at_least is None else self.at_least

    def _gate(self, pairs: pd.DataFrame, subject: str, seed: int, details: dict[str, Any]) -> Finding:
        estimate, items = agreement(pairs, seed), len(pairs.drop_duplicates(GRADED))
        message = (
            f"Kappa, {subject}, is {scores.spoken(estimate)} on {items:,} items of {estimate.units} cases."
        )
        if revised := details["revised"]:
            message += f" Grades changed after they were first given: {revised:,}."
        source = "default" if self.at_least is None else "user"
        return self.against_limit(
            estimate,
            self._limit,
            message,
            at_least=True,
            subject=[subject],
            limit_source=source,
            details=details,
        )

    def _on_this_run(self, counted: pd.DataFrame, seed: int, details: dict[str, Any]) -> Iterator[Finding]:
        """Agreement on an earlier model's outputs must not outvote disagreement on these."""
        own = counted[counted["now"].notna()]
        value = kappa(own["first"].to_numpy(float), own["second"].to_numpy(float))
        if len(own) < len(counted) and value is not None and value < self._limit:
            yield self._gate(own, "judge against humans on this run's outputs", seed, details)

    def _items_left_open(
        self, counted: pd.DataFrame, people: pd.DataFrame, evidence: Evidence
    ) -> Iterator[Finding]:
        """A pooled kappa can hide an item that too few graded, or one that the judge always gets wrong."""
        grades = evidence.tables["grades"]
        for item in grades.loc[grades["status"] == "graded", "item"].unique():
            own = counted[counted["item"] == item]
            if own.empty:
                yield self.finding(Verdict.INCONCLUSIVE, f'Nobody has graded "{item}".', subject=[item])
            elif (apart := ((own["first"] - own["second"]).abs() > 0.5).mean()) >= 0.5:
                message = f'On "{item}" the judge contradicts {apart:.0%} of {len(own):,} human grades.'
                yield self.finding(Verdict.INCONCLUSIVE, message, subject=[item])
            elif len(people) and item not in set(people["item"]):
                message = f'No output has grades on "{item}" from two people.'
                yield self.finding(Verdict.INCONCLUSIVE, message, subject=[item])

    def _about_the_judge(self, grades: pd.DataFrame) -> Prose:
        sentences = [self.judge, f"Rubric, prompt and model together have the key {grades['judge'].iloc[0]}."]
        if grades["seconds"].notna().any():
            sentences.append(_TRACEABLE)
        if unquoted := grades["unquoted"].sum():
            sentences.append(
                f"{unquoted:,} grades gave credit without the quotation that the rubric asks for."
            )
        return Prose(title="The judge", text=" ".join(filter(None, sentences)), section="provenance")


def _who_is_set_aside(grades: pd.DataFrame) -> str:
    """Leaving out whoever disagrees would make any judge pass, so the reader is told what was left out."""
    return "".join(
        f" Set aside: {name}, who gave the judge's score in {(own['first'] == own['second']).sum():,} of "
        f'{len(own):,} grades ("{reason}").'
        for (name, reason), own in grades[grades["set_aside"] != ""].groupby(["grader", "set_aside"])
    )


def _table(counted: pd.DataFrame, people: pd.DataFrame, seed: int) -> Table:
    parts = [(f"judge and {name}", "all", own) for name, own in counted.groupby("grader")]
    parts += [(" and ".join(names), "all", own) for names, own in people.groupby(["grader_x", "grader_y"])]
    parts += [("judge and humans", item, own) for item, own in counted.groupby("item", sort=False)]
    return Table(
        title="Judge calibration",
        caption="Kappa is 1 for perfect agreement and 0 for chance. It is unknown where no grade differs.",
        columns=("Raters", "Item", "Pairs", "Same score", "Kappa"),
        rows=[
            [
                raters,
                item,
                len(own),
                f"{(own['first'] == own['second']).mean():.0%}",
                scores.spoken(agreement(own, seed)),
            ]
            for raters, item, own in parts
        ],
    )
