"""Describe a task, review its specification, and save the table that is sampled from it."""

from urllib.parse import quote

import pandas as pd
from starlette.responses import Response

from validation_assets.api.truth.generate import generate, generation_in, preview
from validation_assets.capabilities.truth.scenario import Scenario, load_scenario, starters
from validation_assets.dossier.blocks import ListEntry
from validation_assets.dossier.wording import number
from validation_assets.records import limits
from validation_assets.records.errors import InputError, listed, unknown_name
from validation_assets.workbench import shelf
from validation_assets.workbench.drafting import draft
from validation_assets.workbench.form import Form, as_number, filled
from validation_assets.workbench.scenario_form import form_of, scenario_of, tables_of
from validation_assets.workbench.survey import Survey
from validation_assets.workbench.visit import Visit, go_to, page, route

_USUAL = Form.of({"rows": 2000, "predictors": 8, "start": "churn"})


def describe(visit: Visit, *problems: str) -> Response:
    return page(
        "describe",
        422 if problems else 200,
        form=visit.form.over(_USUAL),
        problems=problems,
        starters={name: load_scenario(path) for name, path in starters().items()},
        drafter=visit.drafter,
        most_rows=limits.SCENARIO_ROWS,
        most_predictors=limits.SCENARIO_PREDICTORS,
    )


def begin(visit: Visit) -> Response:
    try:
        return _review(form_of(_first_version(visit)))
    except InputError as error:
        return describe(visit, *error.problems)


def reopen(visit: Visit) -> Response:
    table = shelf.find(visit.store, visit.at["key"])
    if not (table.folder and (generation := generation_in(table.folder))):
        raise InputError(f"{table.title} was not generated from a scenario, or has changed since.")
    return _review(form_of(generation.scenario))


def look(visit: Visit) -> Response:
    return _review(visit.form)


def save(visit: Visit) -> Response:
    try:
        scenario = scenario_of(visit.form)
        folder = visit.store / shelf.FOLDER / scenario.name
        if not folder.resolve().is_relative_to(visit.store) or scenario.name.startswith("example."):
            raise InputError(f'"{scenario.name}" is taken. Give this variant a new name.')
        generate(scenario, folder)
    except InputError as error:
        return _review(visit.form, *error.problems)
    return go_to(f"/datasets/{quote(scenario.name)}")


def _first_version(visit: Visit) -> Scenario:
    form, known = visit.form, starters()
    size = as_number(form["rows"]), as_number(form["predictors"])
    words = filled({"description": form["description"].strip()})
    if form["start"] in known:
        return Scenario.of(load_scenario(known[form["start"]]).resized(*size) | words)
    if form["start"] != "draft" or visit.drafter is None:
        raise InputError(unknown_name(form["start"], "a starter", known))
    if not words:
        raise InputError("Describe the task, so that there is something to draft from.")
    if not form["consent"]:
        raise InputError(f"Nothing was sent. Agree to send your description to {visit.drafter.host} first.")
    # A size that no scenario may have is refused before a draft is paid for.
    sized = Scenario.of(load_scenario(known["delivery-time"]).resized(*size))
    return draft(visit.drafter.with_consent(), words | {"rows": sized.rows, "predictors": sized.predictors})


def _review(form: Form, *problems: str) -> Response:
    seen, tiles = None, []
    try:
        sample = preview(scenario := scenario_of(form))
        seen, tiles = Survey.of(sample), _tiles(scenario, sample)
    except InputError as error:
        problems = error.problems
    tables = tables_of(form)
    fields = [(str(at), row["name"] or "(no name)") for at, row in enumerate(tables["field"])]
    return page(
        "scenario",
        422 if problems else 200,
        form=form,
        problems=problems,
        tables=tables,
        field_choices=[("", "None"), *fields],
        preview=seen,
        columns={column.name: column for column in seen.columns} if seen else {},
        tiles=tiles,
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
    route("GET", "/scenarios/new", describe),
    route("POST", "/scenarios/new", begin),
    route("POST", "/scenarios/preview", look),
    route("POST", "/scenarios", save),
    route("GET", "/datasets/{key}/scenario", reopen),
]
