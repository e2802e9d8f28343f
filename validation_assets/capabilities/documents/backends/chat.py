"""A model behind an OpenAI-compatible endpoint."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from validation_assets.capabilities.documents.backends.base import Reader
from validation_assets.capabilities.documents.backends.toolbox import Toolbox
from validation_assets.capabilities.documents.reply import Reply, Request
from validation_assets.llm.chat import Chat
from validation_assets.llm.completion import Completion, ToolCall
from validation_assets.llm.endpoint import Endpoint
from validation_assets.llm.thinking import joined
from validation_assets.llm.usage import MEASURES
from validation_assets.records.model import Model

_BY_CASE = {"type": "object", "properties": {"case_id": {"type": "string"}}, "required": ["case_id"]}


class Tool(Model):
    name: str
    description: str = ""
    parameters: dict[str, Any] = Field(default_factory=lambda: dict(_BY_CASE))
    """A JSON Schema. By default the one argument is `case_id`."""


class ChatModel(Reader):
    """Sends the documents as the user's message. With `tools` it is an agent, answered from recordings."""

    backend: Literal["chat"] = "chat"
    endpoint: Endpoint
    system_prompt: str = ""
    tools: tuple[Tool, ...] | None = None
    max_turns: int = Field(8, ge=1, le=100)
    """An agent that is still calling tools after so many replies counts as truncated."""

    libraries = ("openai",)

    @property
    def live(self) -> bool:
        return True

    def identity(self) -> object:
        self.endpoint.require_usable()
        return self.model_dump(mode="json", exclude={"name", "endpoint"}), self.endpoint.identity()

    def answer(self, requests: Sequence[Request], journal: Path) -> list[Reply]:
        with Chat(self.endpoint, journal) as chat, ThreadPoolExecutor(self.endpoint.concurrency) as pool:
            return list(pool.map(partial(self._converse, chat), requests))

    def _converse(self, chat: Chat, request: Request) -> Reply:
        # Tools look a case up by its id, which the documents need not state.
        question = f"case_id: {request.case}\n\n{request.prompt}" if self.tools else request.prompt
        said = {"system": self.system_prompt, "user": question} if self.system_prompt else {"user": question}
        messages: list[dict[str, Any]] = [{"role": role, "content": text} for role, text in said.items()]
        offered = [{"type": "function", "function": tool.model_dump()} for tool in self.tools or ()]
        toolbox, turns, label = Toolbox(request), list[Completion](), request.key
        while len(turns) < self.max_turns:
            turns.append(turn := chat.complete(messages, label=label, tools=offered or None))
            if turn.status != "ok" or not turn.tool_calls:
                break
            messages.append(turn.as_message())
            messages += [self._tool_message(toolbox, call) for call in turn.tool_calls]
        return self._reply(turns, toolbox)

    def _tool_message(self, toolbox: Toolbox, call: ToolCall) -> dict[str, Any]:
        try:
            arguments = json.loads(call.arguments)
            json.dumps(arguments, ensure_ascii=False, allow_nan=False).encode()  # or no file could hold them
        except (ValueError, RecursionError):
            step = toolbox.reject(call.name, call.arguments, "The arguments are not JSON.")
        else:
            if any(tool.name == call.name for tool in self.tools or ()):
                step = toolbox.call(call.name, arguments)
            else:
                step = toolbox.reject(call.name, arguments, "There is no such tool.")
        content = json.dumps({"error": step.error} if step.error else step.result, ensure_ascii=False)
        return {"role": "tool", "tool_call_id": call.id, "content": content}

    def _reply(self, turns: list[Completion], toolbox: Toolbox) -> Reply:
        last = turns[-1]
        fields = last.model_dump(include={"status", "text", "reason", "served_by", "received"})
        if last.status == "ok" and last.tool_calls:
            fields |= {"status": "truncated", "reason": f"Still calling tools after {len(turns)} replies."}
        for name in MEASURES:
            counted = [value for turn in turns if (value := getattr(turn, name)) is not None]
            fields[name] = sum(counted) if counted else None
        trace = None if self.tools is None else tuple(toolbox.steps)
        thinking = joined(*(turn.thinking for turn in turns))
        return Reply(**fields, thinking=thinking, trace=trace, raw=tuple(turn.raw for turn in turns))
