"""Human grades: one file a judge, only ever appended to, each line sealed to the one before."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from validation_assets.records.errors import InputError
from validation_assets.records.hashing import fingerprint
from validation_assets.records.human_grade import HumanGrade
from validation_assets.store.files import write_atomically
from validation_assets.store.store import Store


@dataclass(frozen=True)
class GradeBook:
    path: Path

    @classmethod
    def of(cls, store: Store, judge: str) -> "GradeBook":
        return cls(store.root / "grades" / f"{judge}.jsonl")

    def read(self) -> list[HumanGrade]:
        """Oldest first. Raises `InputError` if a line was edited, moved or taken from among the others."""
        return self._verified(self._text())[0]

    def append(self, grades: Sequence[HumanGrade]) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_suffix(".lock")):
            text = self._text()
            lines, seal = text.splitlines(), self._verified(text)[1]
            for grade in grades:
                entry = grade.model_dump(mode="json")
                seal = fingerprint(seal, entry)
                lines.append(json.dumps(entry | {"seal": seal}))
            # Replacing the file whole means that a kill cannot leave half an import behind.
            write_atomically(self.path, "".join(f"{line}\n" for line in lines))

    def _text(self) -> str:
        return self.path.read_text("utf-8", "replace") if self.path.exists() else ""

    def _verified(self, text: str) -> tuple[list[HumanGrade], str]:
        grades, seal = [], ""
        for number, line in enumerate(text.splitlines(), 1):
            try:
                entry = dict(json.loads(line))
                if entry.pop("seal", None) != (seal := fingerprint(seal, entry)):
                    raise ValueError
                grades.append(HumanGrade.model_validate(entry))
            except (ValueError, TypeError):
                raise InputError(
                    f"{self.path}:{number}  The grades were changed after they were recorded. Restore the "
                    "file. To correct a grade, import it again: the later one counts."
                ) from None
        return grades, seal
