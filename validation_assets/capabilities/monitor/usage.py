"""Events from the use of a document system: whether people overrode it, and which documents it had."""

import codecs
import re
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import ValidationError

from validation_assets.data.base import Source
from validation_assets.records.dataset import Dataset, Facts, splits_table
from validation_assets.records.errors import InputError
from validation_assets.records.hashing import file_hash
from validation_assets.records.model import Model, Texts, UserPath


class UsageEvent(Model, extra="ignore"):
    period: str
    overridden: bool
    elements_present: tuple[str, ...] | dict[str, bool]


class UsageEvents(Source):
    """One JSON object a line, with `period`, `overridden` and `elements_present`. Other keys are not read."""

    key: ClassVar[str] = "events"
    tabular: ClassVar[bool] = False

    events: UserPath
    expected_elements: Texts
    """The documents that a complete input has."""
    notes: tuple[str, ...] = ()

    def own_splits(self) -> tuple[str, ...]:
        return ("all",)

    def own_backends(self) -> tuple[str, ...]:
        return ("production",)

    def load(self) -> Dataset:
        events = []
        try:
            with self.events.open("rb") as file:
                for number, line in enumerate(file, 1):
                    if line := line.removeprefix(codecs.BOM_UTF8).strip():
                        events.append(self._event(line, number))
        except OSError as error:
            raise InputError(f"{self.events}: cannot be read: {error.strerror}.") from error
        if not events:
            raise InputError(f"{self.events.name}: holds no event.")
        examples = pd.DataFrame(sorted(events, key=lambda event: _in_order(event["period"])))
        facts = Facts(
            target="", task="generation", notes=self.notes, sources={str(self.events): file_hash(self.events)}
        )
        everything = np.arange(len(examples))
        unanswered = pd.DataFrame(columns=["backend", "split", "seed", "row", "prediction"]).astype(
            {"split": "category"}
        )
        tables = {"splits": splits_table({"all": (everything[:0], everything)}), "predictions": unanswered}
        return Dataset(facts, examples, pd.DataFrame({"id": (everything + 1).astype(str)}), tables)

    def _event(self, line: bytes, number: int) -> dict[str, Any]:
        try:
            event = UsageEvent.model_validate_json(line)
        except ValidationError as error:
            problem = error.errors()[0]
            key = f"{problem['loc'][0]}: " if problem["loc"] else ""
            raise InputError(f"{self.events.name}:{number}  {key}{problem['msg']}.") from None
        present = event.elements_present
        names = {name for name in present if not isinstance(present, dict) or present[name]}
        complete = len(names & set(self.expected_elements)) / max(len(self.expected_elements), 1)
        return {"period": event.period, "overridden": float(event.overridden), "completeness": complete}


def _in_order(period: str) -> list[str]:
    """So that week 9 comes before week 10."""
    return [part.zfill(12) if part.isdecimal() else part for part in re.split(r"(\d+)", period)]
