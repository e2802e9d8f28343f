"""The source of a document pack: a fixed bank of cases, each under every distortion."""

import json
from typing import Annotated, Any

import pandas as pd
from pydantic import BeforeValidator, Field

from validation_assets.capabilities.documents.distortion import Distortion, render
from validation_assets.capabilities.documents.reply import Request
from validation_assets.capabilities.documents.rubric import Gold
from validation_assets.data.base import Source
from validation_assets.records import limits
from validation_assets.records.dataset import ColumnKind, Dataset, Facts
from validation_assets.records.errors import InputError, listed
from validation_assets.records.model import Model


def as_text(content: Any) -> str:
    """Structured content, such as a table of laboratory values, is shown as JSON."""
    return content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)


def _as_documents(contents: Any) -> Any:
    if not isinstance(contents, dict):
        return contents
    return {name: as_text(content) for name, content in contents.items() if content is not None}


Documents = Annotated[dict[str, str], BeforeValidator(_as_documents)]


class Element(Model):
    name: str = Field(min_length=1)
    critical: bool = False
    """The answers must depend on this document."""


class ToolReply(Model):
    result: Any = None
    error: Annotated[str | None, BeforeValidator(lambda value: as_text(value) if value else None)] = None
    """Anything but null, false or an empty text makes the call a failed one."""


class BankCase(Model):
    case_id: str = Field(min_length=1)
    elements: Documents
    """Each document's content, by name."""
    ground_truth: dict[str, Gold] = Field(default_factory=dict)
    """By rubric item. Only graders see it."""
    translations: dict[str, Documents] = Field(default_factory=dict)
    mocks: dict[str, dict[str, ToolReply]] = Field(default_factory=dict)
    """Recorded tool replies, by tool and by the hash of the arguments."""


class CaseBank(Source):
    """Holds its cases itself, so that a run stands alone. A document pack is loaded into this."""

    casebank: tuple[BankCase, ...] = Field(min_length=1)
    elements: tuple[Element, ...] = Field(min_length=1)
    """The documents of a case, in the order in which they are shown."""
    distortions: tuple[Distortion, ...] = Field((Distortion(),), min_length=1)
    samples: int = Field(1, ge=1)
    """How often each request is made."""
    scope: dict[str, str] = Field(default_factory=dict)
    """Headed statements for the dossier."""
    notes: tuple[str, ...] = ()
    synthetic: bool = False
    read_from: dict[str, str] = Field(default_factory=dict)
    """SHA-256 of the files that the cases came from, by path."""

    key = "casebank"
    tabular = False

    def load(self) -> Dataset:
        count = len(self.casebank) * len(self.distortions) * self.samples
        limits.refuse_above(limits.REQUESTS, count, "requests (cases x distortions x samples)")
        examples = pd.DataFrame([row for case in self.casebank for row in self._examples(case)])
        ids = examples["case"] + "|" + examples["variant"] + "|" + examples["sample"].astype(str)
        if ids.duplicated().any():
            raise InputError(f"A case or distortion is listed twice: {listed(ids[ids.duplicated()], 3)}.")
        cases = pd.DataFrame(
            {
                "case": case.case_id,
                "documents": render(self._documents(case)),
                "gold": json.dumps(case.model_dump(mode="json", include={"ground_truth"})["ground_truth"]),
            }
            for case in self.casebank
        )
        # Every output aims at full marks; the gold answers are in `cases`.
        rows = pd.DataFrame({"id": ids, "y": 1.0, "group": examples["case"]})
        return Dataset(self._facts(), examples, rows, {"cases": cases})

    def _documents(self, case: BankCase) -> dict[str, str]:
        return {each.name: case.elements[each.name] for each in self.elements if each.name in case.elements}

    def _examples(self, case: BankCase) -> list[dict[str, Any]]:
        recorded, rows = case.model_dump(mode="json", include={"mocks"})["mocks"], []
        for distortion in self.distortions:
            shown = distortion.shown(case.case_id, self._documents(case), case.translations)
            tools = {"recorded": recorded, "removed": distortion.remove, "broken": distortion.broken}
            row = distortion.levels | {
                "withheld": json.dumps(sorted(distortion.drop)),
                "prompt": render(shown, distortion.style),
                "documents": json.dumps(shown),
                "tools": json.dumps(tools),
            }
            rows += [
                {"case": case.case_id, "variant": distortion.id, "sample": sample} | row
                for sample in range(self.samples)
            ]
        return rows

    def _facts(self) -> Facts:
        text: ColumnKind = "text"
        grid = f"{len(self.casebank):,} cases x {len(self.distortions):,} distortions x {self.samples:,}"
        return Facts(
            target="rubric score",
            task="generation",
            features=dict.fromkeys(Request.model_fields, text),
            group="case",
            notes=self.notes,
            stamps=("Synthetic data",) if self.synthetic else (),
            scope=self.scope | {"Requests to each model": f"{grid} sample{'s' * (self.samples > 1)}"},
            sources=self.read_from,
            known={
                "axes": list(self.distortions[0].levels),
                "documents": [element.model_dump() for element in self.elements],
            },
        )
