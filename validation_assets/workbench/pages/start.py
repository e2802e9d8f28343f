"""The first page, uploads, and the changes that any page makes to its draft."""

from typing import Any

from starlette.responses import Response

from validation_assets.records import limits
from validation_assets.records.errors import InputError
from validation_assets.workbench import safety, shelf
from validation_assets.workbench.drafts import drafts, named_in, next_step
from validation_assets.workbench.form import Form
from validation_assets.workbench.questions import table_address
from validation_assets.workbench.visit import Visit, go_to, page, route

UPLOADS: dict[str, Any] = {"suffixes": shelf.SUFFIXES, "safety": safety, "limits": limits}


def choose(visit: Visit, *problems: str) -> Response:
    return page(
        "choose",
        422 if problems else 200,
        problems,
        examples=shelf.EXAMPLES,
        saved=shelf.saved(visit.store),
        unfinished=[draft for draft in drafts(visit.store) if draft.saved.unfinished],
        **UPLOADS,
    )


def upload(visit: Visit) -> Response:
    """With a draft, the table goes `into` one of its fields."""
    try:
        if not (visit.upload and visit.upload.filename):
            raise InputError("Choose a file first.")
        if (visit.upload.size or 0) > limits.UPLOAD_BYTES:
            raise InputError(safety.TOO_LARGE)
        key = shelf.keep_upload(visit.store, visit.upload.filename, visit.upload.file)
    except InputError as error:
        if visit.form["draft"]:
            raise
        return choose(visit, *error.problems)
    if visit.form["draft"]:
        return go_to(named_in(visit).edit(Form.of({visit.form["into"]: key})).address())
    return go_to(table_address(key))


def edit(visit: Visit) -> Response:
    """A button names the `step` to show next. The script, which saves as you type, names none."""
    draft = named_in(visit).edit(visit.form)
    return go_to(draft.address(step)) if (step := next_step(visit.form)) else Response(status_code=204)


def discard(visit: Visit) -> Response:
    named_in(visit).path.unlink(missing_ok=True)
    return go_to("/")


ROUTES = [
    route("GET", "/", choose),
    route("POST", safety.UPLOAD_PATH, upload),
    route("POST", "/drafts", edit),
    route("POST", "/drafts/discard", discard),
]
