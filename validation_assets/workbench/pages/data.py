"""Step one: look at the data, and give its columns their roles."""

import re
import shutil
from collections.abc import Callable

from starlette.responses import Response
from starlette.routing import Route

from validation_assets.records.errors import InputError
from validation_assets.workbench import choices, history, shelf
from validation_assets.workbench.drafts import Draft, draft_of, drafts
from validation_assets.workbench.form import Form
from validation_assets.workbench.pages.start import UPLOADS
from validation_assets.workbench.questions import (
    LogQuestion,
    PredictionsQuestion,
    Question,
    TableQuestion,
    table_address,
)
from validation_assets.workbench.remedies import action_cards
from validation_assets.workbench.shelf import ShelvedTable
from validation_assets.workbench.survey import Survey, screening, survey
from validation_assets.workbench.visit import Visit, go_to, page, route

_QUESTIONS: dict[str, Callable[[Visit], Question]] = {
    "/datasets/{key}": lambda visit: TableQuestion(visit.store, shelf.find(visit.store, visit.at["key"])),
    "/predictions": lambda visit: PredictionsQuestion(visit.store),
    "/log": lambda visit: LogQuestion(visit.store),
}
_REFUSED_COLUMN = re.compile(r'column "(.+?)" holds .*--categorical', re.DOTALL)


def step_routes(method: str, step: str, handler: Callable[[Visit, Question, Draft], Response]) -> list[Route]:
    """One for each question. A page's address always names its draft, so that Back and reload find it."""

    def for_question(path: str) -> Route:
        def handle(visit: Visit) -> Response:
            question = _QUESTIONS[path](visit)
            usual = (
                question.usual if visit.form["afresh"] or visit.form["draft"] else _first_choices(question)
            )
            draft = draft_of(visit, question.home, question.title, usual, question.defaults)
            if method == "GET" and not visit.form["draft"]:
                return go_to(draft.address(step))
            return handler(visit, question, draft)

        return route(method, f"{path}/{step}".rstrip("/"), handle)

    return list(map(for_question, _QUESTIONS))


def _first_choices(question: Question) -> Form:
    """A table that has no draft, but had an experiment, keeps the columns that were left out of that."""
    starts = (each.start for each in history.experiments(question.store))
    own = (
        Form(start.fields)
        for start in starts
        if start.question == "table" and table_address(start.dataset) == question.home
    )
    return next(own, question.usual)


def inspect(visit: Visit, question: Question, draft: Draft) -> Response:
    form, screened = draft.form, None
    surveys, problems = _surveys(question, form)
    try:
        screened = None if problems or question.missing(form) else screening(question, form)
        choices.reviews(form)
    except InputError as error:
        problems += error.problems
    columns = {column.name: column for seen in surveys.values() for column in seen.columns}
    refused = [found[1] for problem in problems if (found := _REFUSED_COLUMN.search(problem))]
    ticked = [name for use in ("drop", "categorical", "keep") for name in form.every(use)]
    listed = {
        name
        for name in columns
        if question.kind == "table" or name not in (*refused, *form.every("categorical"))
    }
    return page(
        question.kind,
        problems=problems,
        question=question,
        draft=draft,
        form=form,
        surveys=surveys,
        columns=columns,
        strays=[name for name in dict.fromkeys(refused + ticked) if name not in listed],
        has_reading=bool(form.only(*choices.READING_FIELDS).pairs),
        reading_fields=choices.READING_FIELDS,
        target_values=columns[form["target"]].pair if form["target"] in columns else (),
        class_prefixes=["p_"] * any(name.startswith("p_") for name in columns),
        screening=screened,
        doubts=action_cards(screened.doubts, screened.facts, fits=True) if screened else [],
        saved=shelf.saved(visit.store) if question.table_fields else [],
        removable=isinstance(question, TableQuestion) and _is_removable(visit, question.table),
        **UPLOADS,
    )


def _surveys(question: Question, form: Form) -> tuple[dict[str, Survey], list[str]]:
    surveys, problems = {}, list[str]()
    try:
        tables = question.tables(form)
    except InputError as error:
        return {}, list(error.problems)
    for field, table in tables.items():
        try:
            surveys[field] = survey(table, form)
        except InputError as error:
            problems += [problem.replace(f"{table.folder}/", "") for problem in error.problems]
        table.note_reading(failed=field not in surveys)
    return surveys, problems


def _is_removable(visit: Visit, table: ShelvedTable) -> bool:
    return bool(table.folder) and not any(
        each.start.uses(table.key) for each in history.experiments(visit.store)
    )


def remove(visit: Visit) -> Response:
    table = shelf.find(visit.store, visit.at["key"])
    if not (table.folder and _is_removable(visit, table)):
        raise InputError(f"{table.title} stays, because it is bundled or an experiment has used it.")
    shutil.rmtree(table.folder)
    for draft in drafts(visit.store):
        if draft.saved.home == table_address(table.key):
            draft.path.unlink(missing_ok=True)
    return go_to("/")


ROUTES = [*step_routes("GET", "", inspect), route("POST", "/datasets/{key}/remove", remove)]
