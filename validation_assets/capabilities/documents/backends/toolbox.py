"""An agent's tools, which answer from recordings and never run anything."""

import json
from typing import Any

from validation_assets.capabilities.documents.reply import Request, ToolStep
from validation_assets.records.hashing import content_hash


def arguments_hash(arguments: Any) -> str:
    """The key of a recorded reply, as the pack format defines it."""
    text = json.dumps(arguments, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return content_hash(text.encode(errors="replace"))[:12]


class Toolbox:
    def __init__(self, request: Request) -> None:
        self._tools = json.loads(request.tools)
        self.steps: list[ToolStep] = []

    def call(self, tool: str, arguments: Any) -> ToolStep:
        return self._noted(ToolStep(tool=tool, arguments=arguments, **self._outcome(tool, arguments)))

    def reject(self, tool: str, arguments: Any, why: str) -> ToolStep:
        return self._noted(ToolStep(tool=tool, arguments=arguments, error=why))

    def _noted(self, step: ToolStep) -> ToolStep:
        self.steps.append(step)
        return step

    def _outcome(self, tool: str, arguments: Any) -> dict[str, Any]:
        if tool in self._tools["removed"]:
            return {"error": "The tool is not available."}
        if mode := self._tools["broken"].get(tool):
            return {"error": "The tool failed."} if mode == "error" else {"result": ""}
        recorded = self._tools["recorded"].get(tool, {}).get(arguments_hash(arguments))
        return dict(recorded or {"error": "No reply is recorded for these arguments."})
