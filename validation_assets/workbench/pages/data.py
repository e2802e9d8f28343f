"""Step one: choose a table, look at it, and give its columns their roles."""

import shutil

from starlette.responses import Response

from validation_assets.dossier.blocks import Cards
from validation_assets.dossier.findings import cards
from validation_assets.records import limits
from validation_assets.records.errors import InputError
from validation_assets.records.verdict import Verdict
from validation_assets.workbench import history, safety, shelf
from validation_assets.workbench.choices import DATA_FIELDS, READING_FIELDS, ROLE_FIELDS, RUN_FIELDS
from validation_assets.workbench.form import Form
from validation_assets.workbench.survey import screening, survey
from validation_assets.workbench.visit import Visit, go_to, page, route


def choose(visit: Visit, *problems: str) -> Response:
    return page(
        "choose",
        422 if problems else 200,
        problems=problems,
        examples=shelf.EXAMPLES,
        saved=shelf.saved(visit.store),
        suffixes=shelf.SUFFIXES,
        safety=safety,
        upload_bytes=limits.UPLOAD_BYTES,
    )


def upload(visit: Visit) -> Response:
    try:
        if not (visit.upload and visit.upload.filename):
            raise InputError("Choose a file first.")
        if (visit.upload.size or 0) > limits.UPLOAD_BYTES:
            raise InputError(safety.TOO_LARGE)
        key = shelf.keep_upload(visit.store, visit.upload.filename, visit.upload.file)
    except InputError as error:
        return choose(visit, *error.problems)
    return go_to(f"/datasets/{key}")


def inspect(visit: Visit) -> Response:
    table = shelf.find(visit.store, visit.at["key"])
    earlier = [each.start for each in history.experiments(visit.store) if each.start.dataset == table.key]
    remembered = Form(earlier[0].fields).only(*DATA_FIELDS) if earlier else table.usual
    form = visit.form if visit.form.pairs else remembered
    seen, screened, problems = None, None, tuple[str, ...]()
    try:
        seen = survey(table, form)
        screened = screening(table, form) if form["target"] else None
    except InputError as error:
        problems = error.problems
    findings = screened.findings if screened else []
    doubts = [
        each for each in findings if each.verdict in (Verdict.FAIL, Verdict.INCONCLUSIVE) or each.is_open
    ]
    return page(
        "inspect",
        table=table,
        form=form,
        carried=form.only(*RUN_FIELDS),
        role_fields=ROLE_FIELDS,
        has_reading=bool(form.only(*READING_FIELDS).pairs),
        problems=problems,
        survey=seen,
        screening=screened,
        doubts=Cards(cards=cards(doubts, 3), boxed=True),
        passed=len(
            {each.check for each in findings if each.verdict is Verdict.PASS} - {d.check for d in doubts}
        ),
        removable=table.folder and not earlier,
    )


def remove(visit: Visit) -> Response:
    table = shelf.find(visit.store, visit.at["key"])
    if not table.folder or any(each.start.dataset == table.key for each in history.experiments(visit.store)):
        raise InputError(f"{table.title} stays, because it is bundled or an experiment has used it.")
    shutil.rmtree(table.folder)
    return go_to("/")


ROUTES = [
    route("GET", "/", choose),
    route("POST", safety.UPLOAD_PATH, upload),
    route("GET", "/datasets/{key}", inspect),
    route("POST", "/datasets/{key}/remove", remove),
]
