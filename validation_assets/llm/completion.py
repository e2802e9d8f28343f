"""What a service answered, read from the body of its reply."""

import json
import re
from typing import Any, Literal

from validation_assets.llm.thinking import joined, split_thinking
from validation_assets.records.model import Model

Status = Literal["ok", "error", "refused", "truncated"]
"""Only an `error` is worth asking again. The others are final."""

_THINKING_FIELDS = ("reasoning_content", "reasoning", "reasoning_details", "thinking", "thinking_blocks")
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL)


class ToolCall(Model):
    id: str
    name: str
    arguments: str
    """JSON, if the model kept to the protocol."""


class Completion(Model):
    status: Status
    text: str = ""
    """The answer, without any thinking."""
    thinking: str = ""
    reason: str = ""
    """Why the status is not `ok`."""
    tool_calls: tuple[ToolCall, ...] = ()
    raw: str = ""
    """The body as it was received."""
    served_by: str = ""
    """The model that the service says answered."""
    declined: tuple[str, ...] = ()
    """Optional fields of the request that the service does not offer, and that were left out."""
    seconds: float | None = None
    """From asking to the last byte, retries included."""
    received: str = ""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    """Thinking included."""
    cost: float | None = None
    """In the currency of the endpoint's prices."""

    def as_message(self) -> dict[str, Any]:
        """For the next turn. Services refuse it without the reasoning and signatures that it came with."""
        received = _choice(self.raw)["message"]
        calls = [
            sent
            | {"id": call.id, "type": "function"}
            | {"function": sent["function"] | call.model_dump(exclude={"id"})}
            for sent, call in zip(received.get("tool_calls") or (), self.tool_calls, strict=True)
        ]
        kept = {name: value for name, value in received.items() if value not in (None, [])}
        message = {"content": ""} | kept | {"role": "assistant", "tool_calls": calls}
        sendable: dict[str, Any] = json.loads(storable_text(json.dumps(message, ensure_ascii=False)))
        return sendable

    def token_logprobs(self) -> Any:
        """As the service sent them; None if it sent none."""
        logprobs = _choice(self.raw).get("logprobs")
        return logprobs.get("content") if isinstance(logprobs, dict) else None


def parse_completion(raw: str) -> Completion:
    """Raises for a body that holds no finished message."""
    body = json.loads(raw)
    choice = body["choices"][0]
    message, ending = choice["message"], choice.get("finish_reason")
    content, calls = message.get("content"), [_tool_call(call) for call in message.get("tool_calls") or ()]
    thoughts = [_text_in(message.get(name)) for name in _THINKING_FIELDS]
    if isinstance(content, list):
        thoughts += [_text_in(part) for part in content if not _is_answer(part)]
        content = "".join(part["text"] for part in content if _is_answer(part))
    inline, text = split_thinking(content or "")
    status: Status = "ok"
    reason = ""
    if message.get("refusal") or ending == "content_filter":
        status, reason = "refused", str(message.get("refusal") or "A content filter stopped the reply.")
    elif ending in ("length", "model_length", "max_tokens"):
        status, reason = "truncated", "The reply reached the limit on tokens."
    elif ending in ("error", "abort") or (content is None and not calls and not any(thoughts)):
        raise ValueError(f'it holds no finished message (finish_reason "{ending}")')
    sent, written, total = (
        _count(body.get("usage"), f"{name}_tokens") for name in ("prompt", "completion", "total")
    )
    if sent is not None and total is not None and total > sent + (written or 0):
        written = total - sent  # some services bill thinking, and count it only in the total
    return Completion(
        status=status,
        text=storable_text(text),
        thinking=storable_text(joined(*thoughts, inline)),
        reason=storable_text(reason),
        tool_calls=tuple(calls),
        raw=raw,
        served_by=storable_text(str(body.get("model") or "")),
        prompt_tokens=sent,
        completion_tokens=written,
    )


def storable_text(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no file can hold."""
    return text.encode(errors="replace").decode()


def object_in(answer: str) -> dict[str, Any]:
    """The JSON object that is the whole answer, else an empty one. One inside prose could be a quotation."""
    answer = answer.strip()
    try:
        found = json.loads(fenced[1] if (fenced := _FENCED.fullmatch(answer)) else answer, strict=False)
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def response_format(name: str, properties: dict[str, Any]) -> dict[str, Any]:
    """Asks for an object with exactly these properties."""
    schema = {"properties": properties, "required": list(properties), "additionalProperties": False}
    described = {"name": name, "strict": True, "schema": {"type": "object"} | schema}
    return {"type": "json_schema", "json_schema": described}


def _choice(raw: str) -> Any:
    return json.loads(raw)["choices"][0]


def _is_answer(part: dict[str, Any]) -> bool:
    return part.get("type") in ("text", "output_text") and not part.get("thought")


def _text_in(thought: Any) -> str:
    if isinstance(thought, dict):
        thought = [thought.get(name) for name in ("text", "thinking", "summary", "content")]
    if isinstance(thought, list):
        return joined(*map(_text_in, thought))
    return thought if isinstance(thought, str) else ""


def _count(usage: Any, name: str) -> int | None:
    """Odd bookkeeping is no reason to lose a finished reply."""
    count = usage.get(name) if isinstance(usage, dict) else None
    return int(count) if isinstance(count, int | float) and 0 <= count < 2**53 else None


def _tool_call(call: dict[str, Any]) -> ToolCall:
    name, arguments = call["function"]["name"], call["function"].get("arguments") or "{}"
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    fields = {"id": call.get("id") or name, "name": name, "arguments": text}
    return ToolCall(**{key: storable_text(str(value)) for key, value in fields.items()})
