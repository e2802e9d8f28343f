"""What a grader is shown of one output. Judge and people get the same, and neither the model's name."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from validation_assets.capabilities.documents.reply import ToolStep
from validation_assets.capabilities.documents.rubric import Gold, RubricItem
from validation_assets.records.hashing import fingerprint


@dataclass(frozen=True)
class Material:
    case: str
    documents: str
    """The whole case, so that what a model was not shown still counts as left out."""
    output: str
    trace: tuple[ToolStep, ...] | None
    gold: dict[str, Gold]

    @cached_property
    def key(self) -> str:
        """Equal outputs of a case share it. The letter keeps it text in a spreadsheet."""
        return "o" + fingerprint(self.case, self.documents, self.output, self.trace, self.gold)[:16]

    def items(self, rubric: Sequence[RubricItem]) -> list[RubricItem]:
        """Those that apply to it."""
        return [item for item in rubric if item.target == "output" or self.trace is not None]

    def reference(self, item: RubricItem) -> Gold:
        return self.gold.get(item.id, Gold())


def materials(
    outputs: pd.DataFrame, examples: pd.DataFrame, cases: pd.DataFrame
) -> Iterator[tuple[int, Material]]:
    """Each finished output with its row. An error, a refusal or a truncated reply is never graded."""
    known = {
        case: (documents, {item: Gold.model_validate(each) for item, each in json.loads(gold).items()})
        for case, documents, gold in zip(cases["case"], cases["documents"], cases["gold"], strict=True)
    }
    finished, case_of = outputs[outputs["status"] == "ok"], examples["case"].to_numpy()
    for row, text, trace in zip(finished["row"], finished["text"], finished["trace"], strict=True):
        documents, gold = known[case_of[row]]
        steps = None if trace == "null" else tuple(map(ToolStep.model_validate, json.loads(trace)))
        yield int(row), Material(case_of[row], documents, text, steps, gold)
