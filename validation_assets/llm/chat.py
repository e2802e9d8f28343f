"""One chat completion: asked through the official client, retried, journalled, and never an exception."""

import json
import random
import time
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from validation_assets.llm.completion import Completion, parse_completion, storable_text
from validation_assets.llm.endpoint import Endpoint
from validation_assets.llm.failures import Failure, failure_of
from validation_assets.llm.journal import Journal
from validation_assets.records import limits
from validation_assets.records.errors import InputError
from validation_assets.records.hashing import fingerprint

_PATIENCE = 20
"""Calls in a row that may find no server, or be rejected, before the rest are not sent."""
_BACKOFF_SECONDS = (0.5, 8.0)
"""The first wait without a Retry-After, and the longest."""
_SHORTEST_SECRET = 8
"""A shorter key is a placeholder such as "none", and blanking that word would damage replies."""


class Chat:
    """Safe to share between threads. Building it raises `InputError` without consent or a key.

    The client's own retries would repeat a call that has no quota, and never one whose body fails.
    """

    def __init__(self, endpoint: Endpoint, journal: Path | None = None) -> None:
        self.endpoint, self._client, self._journal = endpoint, endpoint.client(), Journal(journal)
        self._completions = self._client.chat.completions.with_streaming_response
        self._identity = fingerprint(endpoint.identity())
        self._dead_ends, self._stopped, self._not_before = 0, "", 0.0
        self._declined: frozenset[str] = frozenset()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def complete(
        self,
        messages: Sequence[Mapping[str, Any]],
        *,
        label: str = "",
        optional: Collection[str] = (),
        **fields: Any,
    ) -> Completion:
        """`fields` go into the request, under the endpoint's `params`. `label` tells repeats apart.

        Fields named in `optional` are left out once the service has declined them.
        """
        merged = fields | self.endpoint.params | {"messages": list(messages)}
        body = {name: value for name, value in merged.items() if value is not None}
        key = fingerprint(self._identity, label, body)
        if saved := self._journal.get(key):
            completion = Completion.model_validate(saved)
        elif self._stopped:
            return Completion(status="error", reason=self._stopped)
        else:
            started = time.monotonic()
            completion = self._ask(body, body.keys() & optional - self.endpoint.params.keys())
            timing = {"seconds": time.monotonic() - started, "received": now()}
            completion = completion.model_copy(update=timing)
            if completion.status != "error":
                self._dead_ends = 0
                self._journal.put(key, completion.model_dump(mode="json"))
        prices = self.endpoint.prices
        cost = prices.of(completion.prompt_tokens, completion.completion_tokens) if prices else None
        return completion.model_copy(update={"cost": cost})

    def _ask(self, body: dict[str, Any], optional: set[str]) -> Completion:
        declined = optional & self._declined
        while True:
            result = self._with_retries({name: body[name] for name in body if name not in declined})
            if isinstance(result, Completion):
                self._declined |= declined
                return result.model_copy(update={"declined": tuple(sorted(declined))})
            # A service may reject a request without saying which field it does not know.
            suspects = optional if result.kind == "rejected" else optional.intersection(result.fields)
            if suspects <= declined:
                return self._given_up(result)
            declined |= suspects

    def _with_retries(self, body: dict[str, Any]) -> Completion | Failure:
        backoff, longest = _BACKOFF_SECONDS
        for retries_left in reversed(range(self.endpoint.retries + 1)):
            if (wait := self._not_before - time.monotonic()) > 0:
                time.sleep(wait)
            result = Failure("fatal", self._stopped) if self._stopped else self._attempt(body)
            if isinstance(result, Completion) or result.kind not in ("transient", "unreachable"):
                break
            if result.retry_after is not None:  # it binds every call to this service
                self._not_before = max(self._not_before, time.monotonic() + result.retry_after)
            elif retries_left:
                time.sleep(backoff * random.uniform(0.75, 1))
                backoff = min(2 * backoff, longest)
        return result

    def _given_up(self, failure: Failure) -> Completion:
        reason = storable_text(self._without_key(failure.reason))
        self._dead_ends += failure.kind in ("unreachable", "rejected")
        if failure.kind == "fatal":
            reason = self._stopped = self._stopped or f"Stopped. {reason}"
        elif self._dead_ends >= _PATIENCE:
            self._stopped = self._stopped or f"Not sent, after repeated failures. {reason}"
        return Completion(
            status="refused" if failure.kind == "refused" else "error", reason=reason, raw=failure.raw
        )

    def _attempt(self, body: dict[str, Any]) -> Completion | Failure:
        import openai

        raw = ""
        try:
            raw, headers = self._receive(body)
            return failure_of(200, raw, headers, body) if _is_an_error(raw) else parse_completion(raw)
        except openai.APIStatusError as error:
            response = error.response
            return failure_of(error.status_code, self._without_key(response.text), response.headers, body)
        except (openai.APITimeoutError, TimeoutError):
            return Failure("transient", f"No reply within {self.endpoint.timeout:g} s.")
        except openai.APIConnectionError as error:
            return Failure("unreachable", f"No connection to {self.endpoint.host}: {error.__cause__}")
        except InputError as error:
            return Failure("rejected", f"No usable reply: {error}")
        except Exception as error:  # a body that is no completion, or that breaks off; a failed sign-in
            said = self._without_key(str(error))[:200]
            return Failure("transient", f"No usable reply: {type(error).__name__}: {said}", raw[:2000])

    def _receive(self, body: dict[str, Any]) -> tuple[str, Mapping[str, str]]:
        # In `extra_body` the messages skip the client's costly walk over its own types.
        with self._completions.create(model=self.endpoint.model, messages=(), extra_body=body) as response:
            # The client times each read, so it would wait for ever on a server that drips.
            deadline, content = time.monotonic() + self.endpoint.timeout, bytearray()
            for chunk in response.iter_bytes():
                content += chunk
                limits.refuse_above(limits.REPLY_BYTES, len(content), "bytes in a reply")
                if time.monotonic() > deadline:
                    raise TimeoutError
        return self._without_key(content.decode(errors="replace")), response.headers

    def _without_key(self, text: str) -> str:
        return without_keys(text, [self.endpoint.key, self._client.api_key])


def without_keys(text: str, keys: list[str]) -> str:
    for key in keys:
        if len(key) >= _SHORTEST_SECRET:
            text = text.replace(key, "[key]").replace(key.replace("/", "\\/"), "[key]")
    return text


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _is_an_error(raw: str) -> bool:
    return '"error"' in raw and bool(json.loads(raw).get("error"))
