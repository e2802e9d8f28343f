"""Human grades: one file a judge, only ever appended to, each line sealed to the one before."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from validation_assets.capabilities.documents.grading.human_grade import HumanGrade
from validation_assets.config.files import write_atomically
from validation_assets.records.errors import InputError
from validation_assets.records.hashing import fingerprint
from validation_assets.records.storage import Storage


@dataclass(frozen=True)
class GradeBook:
    path: Path
    store: Storage | None = None
    """With an object store, every read and write first joins its copy with this machine's."""

    @classmethod
    def of(cls, store: Storage, judge: str) -> "GradeBook":
        return cls(store.root / "grades" / f"{judge}.jsonl", store)

    def read(self) -> list[HumanGrade]:
        """Oldest first. Raises `InputError` if a line was edited, moved or taken from among the others."""
        if self.store and self.store.mirror:
            self.append(())
        return self._verified(self._text(), self.path)

    def append(self, grades: Sequence[HumanGrade]) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        mirror, name = (self.store.mirror, self.store.name_of(self.path)) if self.store else (None, "")
        with FileLock(self.path.with_suffix(".lock")):
            here, there = self._text(), (mirror.read(name) if mirror else None) or ""
            known = _joined(
                self._verified(there, f"the object store's {name}"), self._verified(here, self.path)
            )
            text = _sealed([*known, *grades])
            # Replacing the file whole means that a kill cannot leave half an import behind.
            if text != here:
                write_atomically(self.path, text)
            if mirror and text != there:
                mirror.write(name, text)

    def _text(self) -> str:
        return self.path.read_text("utf-8", "replace") if self.path.exists() else ""

    @staticmethod
    def _verified(text: str, source: object) -> list[HumanGrade]:
        grades, seal = [], ""
        for number, line in enumerate(text.splitlines(), 1):
            try:
                entry = dict(json.loads(line))
                if entry.pop("seal", None) != (seal := fingerprint(seal, entry)):
                    raise ValueError
                grades.append(HumanGrade.model_validate(entry))
            except (ValueError, TypeError):
                raise InputError(
                    f"{source}:{number}  The grades were changed after they were recorded. Restore the "
                    "file. To correct a grade, import it again: the later one counts."
                ) from None
        return grades


def _joined(there: list[HumanGrade], here: list[HumanGrade]) -> list[HumanGrade]:
    """Where two machines have each added grades, the later grade must still come last."""
    if there == here[: len(there)]:
        return here
    if here == there[: len(here)]:
        return there
    shared = set(there)
    return sorted([*there, *(each for each in here if each not in shared)], key=lambda each: each.recorded)


def _sealed(grades: Sequence[HumanGrade]) -> str:
    lines, seal = [], ""
    for entry in (grade.model_dump(mode="json") for grade in grades):
        seal = fingerprint(seal, entry)
        lines.append(json.dumps(entry | {"seal": seal}) + "\n")
    return "".join(lines)
