"""The application, and the server that offers it to this machine alone."""

import socket
from collections.abc import Callable
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from validation_assets.llm.endpoint import Endpoint
from validation_assets.records.errors import InputError
from validation_assets.workbench.pages import (
    compare,
    configure,
    data,
    dossiers,
    grading,
    results,
    scenarios,
    start,
)
from validation_assets.workbench.safety import Guard
from validation_assets.workbench.visit import refusal

_PAGES = (start, data, scenarios, configure, results, compare, dossiers, grading)
_IN_FULL = {
    "Not Found": "The workbench has no page at this address.",
    "Method Not Allowed": "This address belongs to a form, and has no page of its own.",
}


def build_app(store: Path, drafter: Endpoint | None = None) -> Starlette:
    """`drafter` is the service that may draft scenarios. No page can name another, or its key."""
    app = Starlette(
        routes=[
            *(route for module in _PAGES for route in module.ROUTES),
            Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        ],
        middleware=[Middleware(Guard)],
        exception_handlers=dict.fromkeys((HTTPException, InputError, Exception), _explain),
    )
    app.state.store, app.state.drafter = store.resolve(), drafter
    return app


def serve(app: Starlette, port: int, ready: Callable[[str], None]) -> None:
    """Until interrupted. `ready` gets the address once connections are accepted; port 0 takes a free one."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"Port {port} is taken or not allowed. Choose another with --port.") from error
    with listener:
        ready(f"http://127.0.0.1:{listener.getsockname()[1]}")
        config = uvicorn.Config(app, log_level="warning", ws="none", proxy_headers=False)
        uvicorn.Server(config).run([listener])


def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, _IN_FULL.get(error.detail, error.detail))
    if isinstance(error, InputError):
        return refusal(422, *error.problems)
    return refusal(500, f"{type(error).__name__}: {error}", "The terminal that runs the workbench says more.")
