"""A grading round as its pages need it: who has come how far, and grades saved one at a time."""

import re
import threading
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from urllib.parse import urlencode

from validation_assets.api.documents.calibration import Round
from validation_assets.capabilities.documents.grading.material import Material
from validation_assets.capabilities.documents.rubric import RubricItem
from validation_assets.records.errors import InputError
from validation_assets.store.run import Run
from validation_assets.store.store import Store
from validation_assets.workbench.form import Form, as_number
from validation_assets.workbench.runs import JUDGES_GRADES, has_judge, run_address, runs

_SAVING = threading.Lock()


@dataclass(frozen=True)
class Desk:
    """One grader at one round."""

    round: Round
    sample: list[Material]
    grader: str

    @classmethod
    def at(cls, run: Path, store: Path, grader: str = "") -> "Desk":
        return cls(*_round(run, store), " ".join(grader.split()))

    @property
    def home(self) -> str:
        return run_address("grading", self.round.run.path)

    def address(self, leaf: str, **query: int) -> str:
        return f"{self.home}/{leaf}?{urlencode({'grader': self.grader, **query})}"

    def finished(self) -> list[bool]:
        grades = self.round.grades_of(self.grader)
        return [
            all((each.key, item.id) in grades for item in self.round.items_of(each)) for each in self.sample
        ]

    def progress(self) -> list[tuple[str, int, str]]:
        """Each grader, the outputs that they have finished, and the reason if they are set aside."""
        graders = self.round.graders().items()
        return [(name, sum(Desk(self.round, self.sample, name).finished()), why) for name, why in graders]

    def unfinished_graders(self) -> list[str]:
        places = {each.key for each in self.sample}
        return [
            name
            for name, done, why in self.progress()
            if not why
            and done < len(self.sample)
            and any(key in places for key, _ in self.round.grades_of(name))
        ]

    def save(self, material: Material, form: Form) -> list[str]:
        """Saves the scores that differ from what the page showed, which `was.<n>` holds.

        One that was changed elsewhere meanwhile is left as it is, and a sentence says so.
        """
        scores, conflicts = {}, []
        with _SAVING:
            known = self.round.grades_of(self.grader)
            for number, item in enumerate(self.round.items_of(material)):
                if isinstance(score := as_number(form[f"score.{number}"]), str):
                    raise InputError(f'"{item.id}" takes {item.scale}.')
                saved = known.get((material.key, item.id))
                shown = as_number(form[f"was.{number}"]) if form.every(f"was.{number}") else saved
                if score is None or score in (shown, saved):
                    continue
                if shown == saved:
                    scores[material.key, item.id] = float(score)
                else:
                    conflicts.append(
                        f"“{item.statement}” was graded on another page meanwhile. That grade stays."
                    )
            self.round.record(self.grader, scores)
        return conflicts


def rounds(store: Path) -> list[list[Path]]:
    """The runs with a judge, newest first. Those with the same outputs and judge's grades are one round."""
    found: dict[tuple[str, object], list[Path]] = {}
    for path in filter(has_judge, runs(store)):
        digest = Run(path).manifest.get("files", {}).get(JUDGES_GRADES)
        found.setdefault((path.parent.name, digest), []).append(path)
    return list(found.values())


def references(material: Material, item: RubricItem) -> list[str]:
    """A case bank often gives word stems, which are completed from the case's documents."""
    gold = material.reference(item)

    def in_full(stem: str) -> str:
        found = re.search(rf"(?<!\w){re.escape(stem)}[^\W\d]*", material.documents, re.IGNORECASE)
        return found[0] if found else stem

    wordings = " · ".join(dict.fromkeys(map(in_full, gold.evidence)))
    expected = "" if gold.expected is None else str(gold.expected)
    return list(filter(None, [expected, wordings, ", ".join(gold.required_tools)]))


@lru_cache(maxsize=4)
def _round(run: Path, store: Path) -> tuple[Round, list[Material]]:
    round_ = Round.open(run, Store(store))
    return round_, round_.sample()
