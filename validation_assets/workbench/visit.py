"""One request, as the pages see it, and the responses that they give."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import PackageLoader
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from validation_assets.dossier import wording
from validation_assets.dossier.blocks import Room
from validation_assets.dossier.pages import environment
from validation_assets.llm.endpoint import Endpoint
from validation_assets.records import limits
from validation_assets.workbench.form import Form
from validation_assets.workbench.labels import in_form_words, label_of, mistakes_in

# A form must show all that was typed, and a table all of its columns.
_ROOM = Room(columns=limits.COLUMNS, characters=limits.DOCUMENT_BYTES)
_TEMPLATES = environment(PackageLoader(__package__), room=_ROOM)
_TEMPLATES.globals.update(counted=wording.counted, moment=wording.moment, label_of=label_of, form=Form())
_TEMPLATES.filters["in_form_words"] = in_form_words
_MOST_FIELDS = 4 * limits.COLUMNS


@dataclass(frozen=True)
class Visit:
    store: Path
    drafter: Endpoint | None
    at: Mapping[str, str]
    """The named parts of the address."""
    form: Form
    """The query of a GET, or the body of a POST."""
    upload: UploadFile | None = None


def route(method: str, path: str, handler: Callable[[Visit], Response]) -> Route:
    """`handler` runs in a thread, so that reading a large table holds up no other page."""

    async def endpoint(request: Request) -> Response:
        async with request.form(max_files=1, max_fields=_MOST_FIELDS) as body:
            items = (body if method == "POST" else request.query_params).multi_items()
            form = Form((name, value) for name, value in items if isinstance(value, str))
            upload = next((value for _, value in items if isinstance(value, UploadFile)), None)
            state = request.app.state
            visit = Visit(state.store, state.drafter, request.path_params, form, upload)
            return await run_in_threadpool(handler, visit)

    return Route(path, endpoint, methods=[method])


def page(template: str, status: int = 200, problems: Sequence[str] = (), **values: Any) -> Response:
    """Never stored by the browser, so that Back shows the draft or the grades as they are now."""
    text = rendered(template, problems=problems, mistakes=mistakes_in(problems), **values)
    return HTMLResponse(text, status, {"Cache-Control": "no-store"})


def rendered(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render(values)


def refusal(status: int, *problems: str) -> Response:
    return page("refusal", status, problems=problems, code=status)


def go_to(address: str) -> Response:
    return RedirectResponse(address, 303)


def not_found(what: str) -> HTTPException:
    return HTTPException(404, f"There is no such {what} in this store.")


def folders_in(parent: Path, store: Path) -> dict[str, Path]:
    """By name. A name from the browser is only ever looked up here, never joined to a path."""
    return {
        path.name: path
        for path in sorted(parent.glob("[!.]*"))
        if path.is_dir() and path.resolve().is_relative_to(store)
    }
