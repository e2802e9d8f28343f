"""Describe a task, review its specification, and save the table that is sampled from it."""

import pandas as pd
from starlette.responses import Response

from validation_assets.api.truth.generate import GENERATION, generate, generation_in, preview
from validation_assets.capabilities.truth.scenario import Scenario, load_scenario, starters
from validation_assets.dossier.blocks import ListEntry
from validation_assets.dossier.wording import number
from validation_assets.records import limits
from validation_assets.records.errors import InputError, listed, unknown_name
from validation_assets.records.hashing import fingerprint
from validation_assets.records.model import as_name
from validation_assets.workbench import drafting, shelf
from validation_assets.workbench.drafts import Draft, draft_named, draft_of, named_in
from validation_assets.workbench.form import Form, as_number, filled
from validation_assets.workbench.questions import table_address
from validation_assets.workbench.scenario_form import at_the_field_named, form_of, scenario_of, tables_of
from validation_assets.workbench.survey import Survey
from validation_assets.workbench.visit import Visit, go_to, page, route

_DESCRIBE, _REVIEW = "/scenarios/new", "/scenarios/review"
_USUAL = Form.of({"rows": 2000, "predictors": 8, "start": "churn"})


def describe(visit: Visit) -> Response:
    draft = _description(visit)
    return _describe(visit, draft) if visit.form["draft"] else go_to(draft.address())


def begin(visit: Visit) -> Response:
    """The same description leads back to the same specification, with its edits and without another call."""
    draft = _description(visit).edit(visit.form)
    if not (specification := draft_named(visit.store, name := f"{draft.id}-{draft.edition}")):
        try:
            form = _first_version(visit, draft.form)
        except InputError as error:
            return _describe(visit, draft, *error.problems)
        specification = Draft.create(visit.store, _REVIEW, "A scenario’s specification", form, name)
    draft.mark(unfinished=False)
    return go_to(specification.mark(unfinished=True).address())


def reopen(visit: Visit) -> Response:
    table = shelf.find(visit.store, visit.at["key"])
    if not (table.folder and (generation := generation_in(table.folder))):
        raise InputError(f"{table.title} was not generated from a scenario, or has changed since.")
    name = f"{table.key}-{fingerprint(generation.specification)[:12]}"
    form = Form.of({"name": table.key, "replaces": table.key}).over(form_of(generation.scenario))
    draft = draft_named(visit.store, name) or Draft.create(
        visit.store, _REVIEW, f"The specification of {table.key}", form, name
    )
    return go_to(draft.address())


def review(visit: Visit) -> Response:
    return _review(visit, named_in(visit, _REVIEW))


def look(visit: Visit) -> Response:
    return _review(visit, _specification(visit))


def save(visit: Visit) -> Response:
    form = (draft := _specification(visit)).form
    try:
        scenario = _named_scenario(form)
        folder = visit.store / shelf.FOLDER / scenario.name
        if not folder.resolve().is_relative_to(visit.store) or scenario.name.startswith("example."):
            raise InputError(f'name: "{scenario.name}" is taken. Give this variant a new name.')
        generate(scenario, folder, replace=form["replaces"] == scenario.name)
    except InputError as error:
        return _review(visit, draft, *error.problems)
    draft.mark(unfinished=False)
    return go_to(table_address(scenario.name))


def _description(visit: Visit) -> Draft:
    return draft_of(visit, _DESCRIBE, "A scenario’s description", _USUAL, _USUAL)


def _specification(visit: Visit) -> Draft:
    return draft_of(visit, _REVIEW, "A scenario’s specification", Form()).edit(visit.form)


def _named_scenario(form: Form) -> Scenario:
    scenario = scenario_of(form)
    if not any(map(str.isalnum, form["name"])):
        raise InputError("name: Give the scenario a name, under which its table is saved.")
    return scenario


def _describe(visit: Visit, draft: Draft, *problems: str) -> Response:
    return page(
        "describe",
        422 if problems else 200,
        problems,
        draft=draft,
        form=draft.form,
        starters={name: load_scenario(path) for name, path in starters().items()},
        drafter=visit.drafter,
        most_rows=limits.SCENARIO_ROWS,
        most_predictors=limits.SCENARIO_PREDICTORS,
    )


def _first_version(visit: Visit, form: Form) -> Form:
    known, size = starters(), (as_number(form["rows"]), as_number(form["predictors"]))
    words = filled({"description": form["description"].strip()})
    if form["start"] == "blank":
        return form.only("description", "rows", "predictors").over(Form.of({"task": "binary"}))
    if form["start"] in known:
        return form_of(Scenario.of(load_scenario(known[form["start"]]).resized(*size) | words))
    if form["start"] != "draft" or visit.drafter is None:
        raise InputError(f"start: {unknown_name(form['start'], 'a starter', known)}")
    if not words:
        raise InputError("description: Describe the task, so that there is something to draft from.")
    if not visit.form["consent"]:
        raise InputError(
            f"consent: Nothing was sent. Agree to send your description to {visit.drafter.host} first."
        )
    # A size that no scenario may have is refused before a draft is paid for.
    sized = Scenario.of(load_scenario(known["delivery-time"]).resized(*size))
    wanted = words | {"rows": sized.rows, "predictors": sized.predictors}
    return form_of(drafting.draft(visit.drafter.with_consent(), wanted))


def _review(visit: Visit, draft: Draft, *problems: str) -> Response:
    form, seen, tiles = draft.form, None, []
    try:
        sample = preview(scenario := _named_scenario(form))
        seen, tiles = Survey.of(sample), _tiles(scenario, sample)
    except InputError as error:
        problems = error.problems
    tables, name = tables_of(form), as_name(form["name"].strip())
    fields = [(str(at), row["name"] or "(no name)") for at, row in enumerate(tables["field"])]
    return page(
        "scenario",
        422 if problems else 200,
        [at_the_field_named(problem, form) for problem in problems],
        draft=draft,
        form=form,
        tables=tables,
        field_choices=[("", "None"), *fields],
        preview=seen,
        columns={column.name: column for column in seen.columns} if seen else {},
        tiles=tiles,
        taken=name if (visit.store / shelf.FOLDER / name / GENERATION).is_file() else "",
    )


def _tiles(scenario: Scenario, sample: pd.DataFrame) -> list[tuple[str, ListEntry]]:
    outcome, noise = scenario.outcome, scenario.predictors - len(scenario.features)
    target = sample[outcome.name]
    if outcome.task == "regression":
        about = ListEntry(
            f"{number(target.min())} to {number(target.max())}", f"mean {number(target.mean())}"
        )
    else:
        shares = target.value_counts(normalize=True)
        about = ListEntry(
            f"{len(shares)} classes", listed(f"{label} {part:.0%}" for label, part in shares.items())
        )
    return [
        ("Rows", ListEntry(f"{scenario.rows:,}")),
        (
            "Predictors",
            ListEntry(f"{scenario.predictors:,}", f"{noise:,} of them pure noise" if noise else ""),
        ),
        ("With an effect", ListEntry(f"{len(outcome.drivers):,}", listed(outcome.drivers, 3))),
        (f"Target: {outcome.name}", about),
    ]


ROUTES = [
    route("GET", _DESCRIBE, describe),
    route("POST", _DESCRIBE, begin),
    route("GET", _REVIEW, review),
    route("POST", "/scenarios/preview", look),
    route("POST", "/scenarios", save),
    route("GET", "/datasets/{key}/scenario", reopen),
]
