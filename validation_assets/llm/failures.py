"""What a failed attempt means: try again, give this request up, or stop asking altogether."""

import json
import math
import re
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Literal

LONGEST_WAIT = 120
"""Seconds of Retry-After that are waited out."""

_NO_CREDIT = re.compile(
    r"insufficient[_ ](quota|balance|credits)|billing_hard_limit|credit balance is too low"
)
_TOO_LONG = re.compile(
    r"context[_ ](length|size|window)|string_above_max_length|(prompt|input) is too long"
    r"|maximum (model length|number of tokens allowed)"
)
_FILTERED = re.compile(r"content_filter|content_policy_violation|invalid_prompt|was flagged")
_UNSUPPORTED = re.compile(
    r"unsupported|not support|unknown|unrecognized|deprecated|not (allowed|permitted|enabled)|invalid"
    r"|too large|must be|only"
)
_ALSO_CALLED = {
    "response_format": "json_schema|structured.output",
    "top_logprobs": "logprobs",
    "tools": "tool.choice",
}
_REMEDIES = {
    401: "The service rejects the key. Check the variable that api_key_env names.",
    402: "The account has no credit left. Add credit or raise its quota, then run again.",
    403: "The key has no access to this model. Ask for access, or name another model.",
    404: "The service knows no such model or path. Check the model's name and the URL.",
}


@dataclass(frozen=True)
class Failure:
    kind: Literal["transient", "unreachable", "refused", "rejected", "fatal"]
    """The first two are retried. `refused` is the final answer to this request; `rejected` is an error that
    may concern only this one; `fatal` would meet every request."""
    reason: str
    raw: str = ""
    retry_after: float | None = None
    fields: tuple[str, ...] = ()
    """Those of the request that the service objects to."""


def failure_of(status: int, raw: str, headers: Mapping[str, str], sent: Collection[str]) -> Failure:
    """`sent` names the request's fields. Services agree on few codes, so the wording counts too."""
    message, raw = _message_in(raw), raw[:2000]
    words, said = raw.casefold(), f"HTTP {status}: {message[:200]}"
    if status == 200:  # a gateway had sent its headers before the model failed
        status = int(code[1]) if (code := re.search(r'"(?:code|status)":\s*"?([45]\d\d)\b', words)) else 200
    if _NO_CREDIT.search(words):
        status = 402
    elif status < 500 and status not in (401, 404, 429):
        if status == 413 or _TOO_LONG.search(words):
            return Failure("refused", f"The request is too long for the model. {said}", raw)
        if _FILTERED.search(words):
            return Failure("refused", f"A content filter refused the request. {said}", raw)
    if status not in (401, 402, 429) and (fields := _objected_to(message.casefold(), sent)):
        return Failure("fatal", f"{_without(fields[0])} {said}", raw, fields=fields)
    if status in _REMEDIES:
        return Failure("fatal", f"{_REMEDIES[status]} {said}", raw)
    if status not in (200, 408, 409, 429) and status < 500:
        return Failure("rejected", said, raw)
    if (wait := _retry_after(headers)) and wait > LONGEST_WAIT:
        return Failure("fatal", f"The service asks for a wait of {wait:,.0f} s. Run again then. {said}", raw)
    return Failure("transient", said, raw, wait)


def _message_in(raw: str) -> str:
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        body = json.loads(raw)
        error = body.get("error", body)
        return " ".join(str(error[key]) for key in ("message", "code", "param") if error.get(key)) or raw
    return raw


def _objected_to(message: str, sent: Collection[str]) -> tuple[str, ...]:
    if not _UNSUPPORTED.search(message := message[:500]):
        return ()
    spellings = {name: filter(None, (re.escape(name), _ALSO_CALLED.get(name))) for name in sent}
    return tuple(
        name
        for name, each in spellings.items()
        if name != "messages" and re.search(rf"\b({'|'.join(each)})", message)
    )


def _without(field: str) -> str:
    if field == "tools":
        return "The service does not take these tools. Serve the model with tool calls enabled."
    return (
        f'The model does not take this "{field}". Change it, or leave it out with --param {field}=null '
        f"or params: {{{field}: null}}."
    )


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if math.isfinite(seconds := float(headers[name]) / per_second):
                return max(seconds, 0)
    with suppress(KeyError, ValueError):
        return max(parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(), 0)
    return None
