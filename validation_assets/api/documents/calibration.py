"""A round of human grading on a frozen run: the functions behind `assay grade` and the workbench's page."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from validation_assets.capabilities.documents.checks.agreement import KAPPA_MIN, JudgeAgreement
from validation_assets.capabilities.documents.checks.human_sample import draw_of, places_in_draw
from validation_assets.capabilities.documents.checks.scores import every_grade
from validation_assets.capabilities.documents.grading.grade_book import GradeBook
from validation_assets.capabilities.documents.grading.human_grade import (
    HumanGrade,
    human_grades_table,
    set_aside,
)
from validation_assets.capabilities.documents.grading.material import Material, materials
from validation_assets.capabilities.documents.grading.sample import sample_size
from validation_assets.capabilities.documents.rubric import RubricItem
from validation_assets.checks.base import Output
from validation_assets.llm.chat import now
from validation_assets.pipeline.conclude import conclude, reopen
from validation_assets.records.errors import InputError
from validation_assets.records.evidence import Evidence
from validation_assets.records.result import CaseResult
from validation_assets.stats.spread import unseen_share
from validation_assets.store.run import Run
from validation_assets.store.store import Store
from validation_assets.store.tables import LazyTables

Place = tuple[str, str]
"""An output's key and a rubric item's id."""


class Round:
    """Nothing here calls a model, and nothing that `sample` gives shows a score or a model's name."""

    def __init__(self, run: Run, store: Store) -> None:
        self.run, self.store = run, store
        self._case, self._evidence = reopen(run)
        if self._case.grading is None:
            raise InputError(
                f"{run.path} is not the run of a document pack, so it has no judge to calibrate."
            )
        if run.result.smoke:
            raise InputError("A smoke run approves nothing, so there is no use in grading it.")
        if "grades" not in run.tables or self._graded.empty:
            raise InputError("The judge graded nothing in this run, so there is nothing to compare with.")
        self._grading, self.rubric = self._case.grading, self._case.grading.rubric
        self.judge = str(self._graded["judge"].iloc[0])
        self._book = GradeBook.of(store, self.judge)

    @classmethod
    def open(cls, run_dir: Path, store: Store) -> "Round":
        return cls(Run.open_verified(run_dir), store)

    def sample(self, size: int | None = None) -> list[Material]:
        """The same for every grader. By default it is large enough to decide, as far as the run allows."""
        return [self._materials[key] for key in draw_of(self._evidence).sample(size or self._wanted)]

    def shortfall(self) -> str:
        """Why even perfect grades may leave the verdict open; empty if there is no such reason."""
        cases, outputs = self._graded["case"].nunique(), self._graded["output"].nunique()
        if 1 - unseen_share(cases) < self._kappa_min:
            return f"{cases} cases are too few to show a kappa of {self._kappa_min:g}. Add cases to the bank."
        if outputs < self._wanted:
            return (
                f"It takes about {self._wanted:,} outputs to decide, and the run has {outputs:,} different "
                "ones. Add cases, or grade a battery whose scores vary more."
            )
        return ""

    def fault(self, place: Place, score: float) -> str:
        """What is wrong with a grade; empty if nothing is."""
        material = self._materials.get(place[0])
        if material is None:
            return f'"{place[0]}" is not an output of this run.'
        item = next((each for each in material.items(self.rubric) if each.id == place[1]), None)
        if item is None or place not in self._judged:
            return f'"{place[1]}" is not an item that the judge graded for this output.'
        return "" if item.allows(score) else f'"{item.id}" takes {item.scale}, not {score:g}.'

    def items_of(self, material: Material) -> list[RubricItem]:
        """What to grade in it: an item that the judge left ungraded has nothing to be compared with."""
        return [item for item in self.rubric if (material.key, item.id) in self._judged]

    def record(
        self,
        grader: str,
        scores: Mapping[Place, float],
        notes: Mapping[Place, str] | None = None,
        *,
        sheet: str = "",
    ) -> int:
        """Append all of the grades or none, and count the new ones. A later grade supersedes an earlier.

        `sheet` is the hash of the file that they came from, if that names no grader.
        """
        if not (grader := grader_name(grader)):
            raise InputError("Every grade needs the name of its grader.")
        if faults := [fault for place, score in scores.items() if (fault := self.fault(place, score))]:
            raise InputError(*faults)
        if reason := self.graders().get(grader):
            raise InputError(f'"{grader}" has been set aside ("{reason}"), so these grades would not count.')
        self._refuse_a_double(grader, sheet)
        known, recorded = self.grades_of(grader), now()
        grades = [
            HumanGrade(
                **self._judged[place],
                **self._places_in_draw.get(place[0], {}),
                output=place[0],
                item=place[1],
                grader=grader,
                score=score,
                note=(notes or {}).get(place, ""),
                sheet=sheet,
                run_id=self.run.result.run_id or "",
                recorded=recorded,
            )
            for place, score in scores.items()
            if known.get(place) != score
        ]
        if grades:
            self._book.append(grades)
        return len(grades)

    def grades_of(self, grader: str) -> dict[Place, float]:
        name = grader_name(grader)
        own = (each for each in self._grades() if each.grader == name and not each.standing)
        return {(each.output, each.item): each.score for each in own}

    def graders(self) -> dict[str, str]:
        """All who have graded for this judge, each with the reason for which they are set aside, if any."""
        grades = self._grades()
        return dict.fromkeys((each.grader for each in grades), "") | set_aside(human_grades_table(grades))

    def set_standing(self, grader: str, reason: str, *, counts: bool) -> None:
        """Set a grader aside, or restore one. The grades stay in the book, and a dossier gives the reason."""
        if not (own := [each for each in self._grades() if each.grader == grader_name(grader)]):
            raise InputError(f'Nobody has graded as "{grader}".')
        if not (counts or reason.strip()):
            raise InputError("Give the reason for setting this grader aside. It is printed in the dossier.")
        line = {"standing": "restored" if counts else "set_aside", "note": reason.strip(), "recorded": now()}
        self._book.append([own[-1].model_copy(update=line)])

    @property
    def is_concluded(self) -> bool:
        """Whether its run already holds every grade, so that `conclude` would only repeat it."""
        is_declared = any(each.check == JudgeAgreement().check for each in self._case.expect)
        return not is_declared and 0 < len(self.run.tables.get("human_grades", ())) == len(self._grades())

    def agreement(self) -> list[Output]:
        """The findings and tables of `judge_agreement` as they stand. It writes nothing."""
        check = JudgeAgreement(at_least=self._grading.thresholds.judge_agreement_kappa_min)
        return list(check.evaluate(self._with_grades()))

    def conclude(self) -> CaseResult:
        """Freeze a new run that holds the grades."""
        if not self._grades():
            raise InputError("Nobody has graded for this judge yet. Write a blind sheet with --sheet FILE.")
        # The case may have declared its judge uncalibrated, which is what the grades are there to end.
        expect = tuple(each for each in self._case.expect if each.check != JudgeAgreement().check)
        case, release = self._case.model_copy(update={"expect": expect}), self.run.report.provenance.release
        return conclude(case, self._with_grades(), self.store, models=self.run.models, release=release)

    def _refuse_a_double(self, grader: str, sheet: str) -> None:
        """One person who counts as two always agrees with the other."""
        others = [each for each in self._grades() if each.grader != grader]
        for other in {each.grader for each in others}:
            if _spellings(other) & _spellings(grader):
                raise InputError(
                    f'"{grader}" reads like "{other}", who has graded already. Use that spelling, or a name '
                    "that tells the two apart."
                )
        if other := next((each.grader for each in others if sheet and each.sheet == sheet), ""):
            raise InputError(
                f'This very file was imported as the grades of "{other}". If "{grader}" gave the same '
                'scores independently, they should put their name in its column "grader".'
            )

    def _grades(self) -> list[HumanGrade]:
        """A run brings its own, in case it came from another store."""
        frozen = (
            self.run.tables["human_grades"].to_dict("records") if "human_grades" in self.run.tables else []
        )
        booked = self._book.read()
        known = set(booked)
        return [*(each for each in map(HumanGrade.model_validate, frozen) if each not in known), *booked]

    def _with_grades(self) -> Evidence:
        table = human_grades_table(self._grades())
        return replace(
            self._evidence,
            tables=LazyTables(self.run.tables.sources | {"human_grades": lambda: table}),
            memo={},
        )

    @property
    def _kappa_min(self) -> float:
        limit = self._grading.thresholds.judge_agreement_kappa_min
        return KAPPA_MIN if limit is None else limit

    @cached_property
    def _wanted(self) -> int:
        return sample_size(self._graded, self._kappa_min, self._grading.judge.calibration_fraction)

    @property
    def _graded(self) -> pd.DataFrame:
        return every_grade(self._evidence)

    @cached_property
    def _places_in_draw(self) -> dict[str, dict[str, object]]:
        return places_in_draw(self._evidence, self._wanted)

    @cached_property
    def _judged(self) -> dict[Place, dict[str, object]]:
        stand_ins = [backend.name for backend in self._case.backends if backend.stamps]
        judged = self._graded.drop_duplicates(["output", "item"]).set_index(["output", "item"])
        judged = judged.assign(judge_score=judged["score"], dry_run=judged["backend"].isin(stand_ins))
        return dict(
            judged[["judge", "case", "max_score", "judge_score", "served_by", "dry_run"]].to_dict("index")
        )

    @cached_property
    def _materials(self) -> dict[str, Material]:
        tables = self._evidence.tables
        return {
            each.key: each for _, each in materials(tables["outputs"], tables["examples"], tables["cases"])
        }


def grader_name(text: str) -> str:
    """One person must not become two by a capital, a space or the way a keyboard writes an accent."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _spellings(name: str) -> set[str]:
    """Without Latin accents and punctuation: as written, and with its words sorted."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    words = "".join(each if unicodedata.category(each)[0] in "LMN" else " " for each in plain).split()
    return {"".join(words), "".join(sorted(words))}
