"""Judge calibration: a person grades one output at a time, blind, and then sees the agreement."""

from pathlib import Path

from starlette.responses import Response

from validation_assets.api.documents.calibration import Round
from validation_assets.dossier.blocks import Cards, section
from validation_assets.dossier.findings import cards
from validation_assets.dossier.sections import exhibit_blocks
from validation_assets.records.errors import InputError
from validation_assets.records.exhibit import Table
from validation_assets.records.finding import Finding
from validation_assets.store.run import Run
from validation_assets.store.store import Store
from validation_assets.workbench.choices import command
from validation_assets.workbench.desk import Desk, references, rounds
from validation_assets.workbench.form import as_number
from validation_assets.workbench.runs import DOSSIER, frozen_at, has_judge, run_address, run_file, run_in
from validation_assets.workbench.visit import Visit, go_to, not_found, page, route


def listing(visit: Visit) -> Response:
    latest = [
        (run_address("grading", runs[0]), runs[0].parent.name, frozen_at(runs[-1]))
        for runs in rounds(visit.store)
    ]
    return page("rounds", rounds=latest, example=command("remote-consultation", visit.store, smoke=False))


def welcome(visit: Visit, *problems: str) -> Response:
    desk = _desk(visit)
    return page(
        "round",
        422 if problems else 200,
        problems,
        form=visit.form,
        desk=desk,
        items=sum(len(desk.round.items_of(each)) for each in desk.sample),
        graders=desk.progress(),
        dossiers=[
            (f"{run_address('grading', run)}/{DOSSIER}", frozen_at(run))
            for run in _runs_of_round(visit)
            if _holds_grades(Run(run))
        ],
    )


def output(visit: Visit, *conflicts: str) -> Response:
    desk = _desk(visit)
    try:
        desk.round.record(desk.grader, {})  # a name that cannot be used is refused before any work is done
    except InputError as error:
        return welcome(visit, *(f"grader: {problem}" for problem in error.problems))
    finished = desk.finished()
    if not visit.form["at"]:
        return go_to(
            desk.address("agreement")
            if all(finished)
            else desk.address("output", at=finished.index(False) + 1)
        )
    material = desk.sample[(at := _position(visit, desk)) - 1]
    return page(
        "grade",
        409 if conflicts else 200,
        conflicts,
        desk=desk,
        at=at,
        finished=finished,
        skipped=[number for number, done in enumerate(finished[: at - 1], 1) if not done],
        came_back=bool(visit.form["back"]) and not finished[at - 1],
        material=material,
        items=[(item, references(material, item)) for item in desk.round.items_of(material)],
        grades=desk.round.grades_of(desk.grader),
    )


def record(visit: Visit) -> Response:
    desk = _desk(visit)
    material = desk.sample[(at := _position(visit, desk)) - 1]
    if visit.form["output"] != material.key:
        raise InputError("The sample has changed since this page was loaded. Reload it, and grade it again.")
    if conflicts := desk.save(material, visit.form):
        return output(visit, *conflicts)
    if visit.form["stay"]:
        return Response(status_code=204)
    if at < len(desk.sample):
        return go_to(desk.address("output", at=at + 1))
    if all(finished := desk.finished()):
        return go_to(desk.address("agreement"))
    return go_to(desk.address("output", at=finished.index(False) + 1, back=1))


def agreement(visit: Visit) -> Response:
    desk = _desk(visit)
    # Someone who saw it part of the way through could steer the rest towards the judge.
    if not all(desk.finished()):
        return go_to(desk.address("output"))
    found = Round.open(desk.round.run.path, desk.round.store).agreement()  # verifies the run again
    findings = Cards(cards=cards([each for each in found if isinstance(each, Finding)], 3), boxed=True)
    tables = exhibit_blocks([each for each in found if isinstance(each, Table)], 3)
    return page("agreement", desk=desk, part=section("agreement", "Agreement", findings, *tables))


def standing(visit: Visit) -> Response:
    desk, name = _desk(visit), visit.form["restore"] or visit.form["aside"]
    if not name:
        return welcome(visit, "aside: Choose the grader to set aside.")
    try:
        desk.round.set_standing(name, visit.form["reason"], counts=bool(visit.form["restore"]))
    except InputError as error:
        return welcome(visit, *(f"reason: {problem}" for problem in error.problems))
    return go_to(desk.home)


def freeze(visit: Visit) -> Response:
    round_ = Round.open(run := _runs_of_round(visit)[0], Store(visit.store))
    if not round_.is_concluded:
        run = round_.conclude().run_dir or run
    desk = Desk.at(run, visit.store, visit.form["grader"])
    # The round's own page is open to those who have yet to grade, so its button asks who is reading.
    return go_to(desk.address(DOSSIER) if visit.form["asks"] else desk.address(DOSSIER, reader=1))


def evidence(visit: Visit) -> Response:
    """A run shows the judge's scores. It opens to a grader who has finished, or once nobody is grading."""
    desk, run = _desk(visit), Run.open_verified(_run_folder(visit))
    if not _holds_grades(run):
        raise InputError("This run shows the judge's scores, so it stays closed here. Grade it first.")
    waiting = desk.unfinished_graders()
    if all(desk.finished()) or (visit.form["reader"] and not (desk.grader or waiting)):
        return run_file(run, visit.at["file"], (desk.home, "Back to the grading round"))
    problems = ["grader: Nobody of that name has finished the sample."] * bool(desk.grader)
    return page("closed", 422, problems, form=visit.form, desk=desk, waiting=waiting)


def _holds_grades(run: Run) -> bool:
    return "human_grades" in run.tables and not run.tables["human_grades"].empty


def _run_folder(visit: Visit) -> Path:
    if not has_judge(path := run_in(visit)):
        raise not_found("run with a judge")
    return path


def _runs_of_round(visit: Visit) -> list[Path]:
    path = _run_folder(visit)
    return next(runs for runs in rounds(visit.store) if path in runs)


def _desk(visit: Visit) -> Desk:
    return Desk.at(_run_folder(visit), visit.store, visit.form["grader"])


def _position(visit: Visit, desk: Desk) -> int:
    if not (isinstance(at := as_number(visit.form["at"]), int) and 1 <= at <= len(desk.sample)):
        raise not_found("output")
    return at


_ROUND = "/grading/{case}/{run}"
ROUTES = [
    route("GET", "/grading", listing),
    route("GET", _ROUND, welcome),
    route("GET", f"{_ROUND}/output", output),
    route("POST", f"{_ROUND}/output", record),
    route("GET", f"{_ROUND}/agreement", agreement),
    route("POST", f"{_ROUND}/standing", standing),
    route("POST", f"{_ROUND}/freeze", freeze),
    route("GET", _ROUND + "/{file:path}", evidence),
]
