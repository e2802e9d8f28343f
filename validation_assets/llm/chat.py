"""One chat completion: asked through the official client, journalled, and never an exception."""

import json
import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, Self

from validation_assets.llm.endpoint import Endpoint
from validation_assets.llm.journal import Journal
from validation_assets.records import limits
from validation_assets.records.hashing import fingerprint
from validation_assets.records.model import Model

Status = Literal["ok", "error", "refused", "truncated"]

_PATIENCE = 20
"""Calls in a row that may find no server, or no access, before the rest are not sent."""
_SHORTEST_SECRET = 8
"""A shorter key is a placeholder such as "none", and blanking that word would damage replies."""


class ToolCall(Model):
    id: str
    name: str
    arguments: str
    """JSON, if the model kept to the protocol."""


class Completion(Model):
    status: Status
    text: str = ""
    reason: str = ""
    """Why the status is not `ok`."""
    tool_calls: tuple[ToolCall, ...] = ()
    raw: str = ""
    """The body as it was received."""
    served_by: str = ""
    """The model that the service says answered."""
    seconds: float | None = None
    """From asking to the last byte, retries included."""
    received: str = ""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Chat:
    """Safe to share between threads. Building it raises `InputError` without consent or a key."""

    def __init__(self, endpoint: Endpoint, journal: Path | None = None) -> None:
        self.endpoint, self._client, self._journal = endpoint, endpoint.client(), Journal(journal)
        self._completions = self._client.chat.completions.with_streaming_response
        self._identity = fingerprint(endpoint.identity())
        self._dead_ends: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def complete(
        self, messages: Sequence[Mapping[str, Any]], *, label: str = "", **fields: Any
    ) -> Completion:
        """`fields` go into the request, under the endpoint's `params`. `label` tells repeats apart."""
        merged = fields | self.endpoint.params | {"messages": list(messages)}
        body = {name: value for name, value in merged.items() if value is not None}
        key = fingerprint(self._identity, label, body)
        if saved := self._journal.get(key):
            return Completion.model_validate(saved)
        if len(dead_ends := self._dead_ends) >= _PATIENCE:
            return Completion(status="error", reason=f"Not sent, after repeated failures. {dead_ends[-1]}")
        started = time.monotonic()
        completion = self._ask(body).model_copy(
            update={"seconds": time.monotonic() - started, "received": now()}
        )
        if completion.status != "error":
            self._dead_ends = []
            self._journal.put(key, completion.model_dump(mode="json"))
        return completion

    def _ask(self, body: dict[str, Any]) -> Completion:
        import openai

        raw = ""
        try:
            raw = self._without_key(self._receive(body))
            return _parsed(raw)
        except openai.APIStatusError as error:
            raw = self._without_key(error.response.text)[:2000]
            if error.code == "content_filter":
                return Completion(status="refused", reason="A content filter refused the request.", raw=raw)
            reason, dead_end = f"HTTP {error.status_code}: {raw[:200]}", error.status_code in (401, 403, 404)
        except (openai.APITimeoutError, TimeoutError):
            reason, dead_end = f"No reply within {self.endpoint.timeout:g} s.", False
        except openai.APIConnectionError as error:
            reason, dead_end = f"No connection to {self.endpoint.host}: {error.__cause__}", True
        except Exception as error:  # a body that is no completion, or that breaks off; a failed sign-in
            said = self._without_key(str(error))[:200]
            reason, dead_end = f"No usable reply: {type(error).__name__}: {said}", False
        reason = self._without_key(reason)
        if dead_end:
            self._dead_ends.append(reason)
        return Completion(status="error", reason=reason, raw=raw)

    def _receive(self, body: dict[str, Any]) -> str:
        # In `extra_body` the messages skip the client's costly walk over its own types.
        with self._completions.create(model=self.endpoint.model, messages=(), extra_body=body) as response:
            # The client times each read, so it would wait for ever on a server that drips.
            deadline, content = time.monotonic() + self.endpoint.timeout, bytearray()
            for chunk in response.iter_bytes():
                content += chunk
                limits.refuse_above(limits.REPLY_BYTES, len(content), "bytes in a reply")
                if time.monotonic() > deadline:
                    raise TimeoutError
        return content.decode(errors="replace")

    def _without_key(self, text: str) -> str:
        return without_keys(text, [self.endpoint.key, self._client.api_key])


def without_keys(text: str, keys: list[str]) -> str:
    for key in keys:
        if len(key) >= _SHORTEST_SECRET:
            text = text.replace(key, "[key]").replace(key.replace("/", "\\/"), "[key]")
    return text


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def storable_text(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no file can hold."""
    return text.encode(errors="replace").decode()


def _parsed(raw: str) -> Completion:
    body = json.loads(raw)
    choice = body["choices"][0]
    message, ending = choice["message"], choice.get("finish_reason")
    content, calls = message.get("content"), [_tool_call(call) for call in message.get("tool_calls") or ()]
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    status: Status = "ok"
    reason = ""
    if message.get("refusal") or ending == "content_filter":
        status, reason = "refused", str(message.get("refusal") or "A content filter stopped the reply.")
    elif ending in ("length", "model_length", "max_tokens"):
        status, reason = "truncated", "The reply reached the limit on tokens."
    elif ending in ("error", "abort") or (content is None and not calls):
        raise ValueError(f'it holds no finished message (finish_reason "{ending}")')
    return Completion(
        status=status,
        text=storable_text(content or ""),
        reason=storable_text(reason),
        tool_calls=tuple(calls),
        raw=raw,
        served_by=storable_text(str(body.get("model") or "")),
        prompt_tokens=_count(body.get("usage"), "prompt_tokens"),
        completion_tokens=_count(body.get("usage"), "completion_tokens"),
    )


def _count(usage: Any, name: str) -> int | None:
    """Odd bookkeeping is no reason to lose a finished reply."""
    count = usage.get(name) if isinstance(usage, dict) else None
    return int(count) if isinstance(count, int | float) and 0 <= count < 2**53 else None


def _tool_call(call: dict[str, Any]) -> ToolCall:
    name, arguments = call["function"]["name"], call["function"].get("arguments") or "{}"
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    fields = {"id": call.get("id") or name, "name": name, "arguments": text}
    return ToolCall(**{key: storable_text(str(value)) for key, value in fields.items()})
