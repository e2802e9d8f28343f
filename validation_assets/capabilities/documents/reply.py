"""What a model that reads documents is asked, and what it answers: the rows of `outputs`."""

import json
from collections.abc import Sequence
from typing import Any

import pandas as pd

from validation_assets.llm.completion import Status
from validation_assets.llm.thinking import joined, split_thinking
from validation_assets.llm.usage import MEASURES
from validation_assets.records.hashing import fingerprint
from validation_assets.records.model import Model

DRY_RUN = "Dry run"
"""The stamp of a dossier in which the model or the judge is a stand-in."""
NOTHING_WITHHELD = "[]"
"""The `withheld` of an example in the baseline."""


class Request(Model):
    """One case under one distortion. Its fields are the dataset's features, so it holds no gold answer."""

    case: str
    variant: str
    sample: int
    prompt: str
    """The documents, rendered."""
    documents: str
    """JSON: the same documents by name, in the same order."""
    tools: str
    """JSON: the `recorded` tool replies, the tools `removed`, and those `broken` with their mode."""

    @property
    def key(self) -> str:
        return fingerprint(self)


class ToolStep(Model):
    """One call of a tool."""

    tool: str
    arguments: Any
    result: Any = None
    error: str | None = None


class Reply(Model):
    status: Status = "ok"
    text: str = ""
    thinking: str = ""
    """Kept as evidence, and shown to no grader."""
    reason: str = ""
    trace: tuple[ToolStep, ...] | None = None
    """None unless the model is an agent."""
    raw: tuple[str, ...] = ()
    """Each body as it was received."""
    fixed: bool = False
    """The same recording answers every distortion, so it says nothing about their effect."""
    served_by: str = ""
    seconds: float | None = None
    received: str = ""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cost: float | None = None

    def with_thinking_apart(self) -> "Reply":
        """A function, a recording or an earlier run may have left it in the text."""
        thinking, text = split_thinking(self.text)
        return self.model_copy(update={"text": text, "thinking": joined(self.thinking, thinking)})

    @classmethod
    def of_row(cls, row: dict[str, Any]) -> "Reply":
        fields = {name: row[name] for name in cls.model_fields if not pd.isna(row.get(name))}
        return cls.model_validate(fields | {name: json.loads(row[name]) for name in ("trace", "raw")})


def outputs_table(requests: Sequence[Request], replies: Sequence[Reply]) -> pd.DataFrame:
    table = pd.DataFrame([reply.with_thinking_apart().model_dump(mode="json") for reply in replies])
    nested = {name: [json.dumps(value) for value in table[name]] for name in ("trace", "raw")}
    measures = dict.fromkeys(MEASURES, "float64")
    return table.assign(request=[request.key for request in requests], **nested).astype(measures)
