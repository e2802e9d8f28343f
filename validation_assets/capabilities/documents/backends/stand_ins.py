"""Offline stand-ins, for trying a pack without a model."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from validation_assets.capabilities.documents.backends.base import Reader
from validation_assets.capabilities.documents.backends.toolbox import Toolbox
from validation_assets.capabilities.documents.reply import DRY_RUN, Reply, Request
from validation_assets.records.model import Texts

_TABLE_RULE = re.compile(r"\|[\s|:-]*-[\s|:-]*")


class Echo(Reader):
    """Repeats each line of its input as a bullet."""

    backend: Literal["echo"] = "echo"
    suppress: Texts = ()
    """Lines that hold one of these, in any case, are left out."""
    tools_to_call: Texts | None = None
    """Makes it an agent that first calls each of these with the case's id."""

    @property
    def stamps(self) -> tuple[str, ...]:
        return (DRY_RUN,)

    def answer(self, requests: Sequence[Request], journal: Path) -> list[Reply]:
        return [self._echo(request) for request in requests]

    def _echo(self, request: Request) -> Reply:
        lines = [
            f"- {line}"
            for line in map(str.strip, request.prompt.splitlines())
            if line and not _TABLE_RULE.fullmatch(line)
            if not any(text.casefold() in line.casefold() for text in self.suppress if text)
        ]
        toolbox = Toolbox(request)
        steps = tuple(toolbox.call(tool, {"case_id": request.case}) for tool in self.tools_to_call or ())
        return Reply(text="\n".join(lines), trace=None if self.tools_to_call is None else steps)


class Recorded(Reader):
    """Replays one output a case, whatever the distortion."""

    backend: Literal["recorded"] = "recorded"
    outputs: dict[str, str]
    """By case id."""

    @property
    def stamps(self) -> tuple[str, ...]:
        return (DRY_RUN,)

    def described(self) -> dict[str, Any]:
        return {"backend": self.backend, "outputs": len(self.outputs)}

    def answer(self, requests: Sequence[Request], journal: Path) -> list[Reply]:
        absent = Reply(status="error", reason="No output is recorded for this case.", fixed=True)
        return [
            Reply(text=self.outputs[request.case], fixed=True) if request.case in self.outputs else absent
            for request in requests
        ]
