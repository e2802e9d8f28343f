"""What the server refuses before any page sees a request, and what it tells browsers about its pages."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from validation_assets.records import limits
from validation_assets.workbench.visit import refusal

UPLOAD_PATH = "/datasets"
UPLOAD_LIMIT = f"{limits.UPLOAD_BYTES // 1024**2} MB"
TOO_LARGE = f"This file is above the upload limit of {UPLOAD_LIMIT}. Give its path to assay audit instead."

_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)
_ENVELOPE_BYTES = 64 * 1024
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self' 'unsafe-inline'; "
        "img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                (headers := MutableHeaders(scope=message)).update(_HEADERS)
                headers.setdefault("Cache-Control", "no-cache")
            await send(message)

        objection = _objection(scope) if scope["type"] == "http" else None
        await (refusal(*objection) if objection else self.app)(scope, receive, send_with_headers)


def _objection(scope: Scope) -> tuple[int, str] | None:
    headers = Headers(scope=scope)
    # Another site can point its own name at 127.0.0.1, and its pages would then count as ours.
    if not _OWN_HOST.fullmatch(host := headers.get("host", "")):
        return 400, "The workbench answers only as 127.0.0.1 or localhost."
    if scope["method"] in ("GET", "HEAD"):
        return None
    if headers.get("origin") != f"http://{host}":
        return 403, "The workbench takes forms only from its own pages."
    # The server reads no more than the declared length, so that length is all there is to check.
    if "transfer-encoding" in headers or not (length := headers.get("content-length", "")).isdecimal():
        return 411, "A form must state its length."
    if scope["path"] == UPLOAD_PATH:
        return (413, TOO_LARGE) if int(length) > limits.UPLOAD_BYTES + _ENVELOPE_BYTES else None
    if int(length) > limits.YAML_BYTES:
        return 413, f"This form is above the limit of {limits.YAML_BYTES // 1024**2} MB."
    return None
