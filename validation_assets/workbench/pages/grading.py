"""Judge calibration: a person grades one output at a time, blind, and then sees the agreement."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote, urlencode

from starlette.responses import Response

from validation_assets.api.documents.calibration import Round, grader_name
from validation_assets.capabilities.documents.grading.material import Material
from validation_assets.dossier.blocks import Cards, section
from validation_assets.dossier.findings import cards
from validation_assets.dossier.sections import exhibit_blocks
from validation_assets.records.errors import InputError
from validation_assets.records.exhibit import Table
from validation_assets.records.finding import Finding
from validation_assets.store.run import Run
from validation_assets.store.store import Store
from validation_assets.workbench.choices import command
from validation_assets.workbench.form import as_number
from validation_assets.workbench.pages.results import run_file
from validation_assets.workbench.visit import Visit, go_to, not_found, page, route


@dataclass(frozen=True)
class Desk:
    """One grader at one round."""

    round: Round
    sample: list[Material]
    grader: str

    @classmethod
    def of(cls, visit: Visit) -> "Desk":
        if not (grader := " ".join(visit.form["grader"].split())) or not grader_name(grader):
            raise InputError("Give your name first, so that your grades can be told from another grader's.")
        return cls(*_round(_run_folder(visit), visit.store), grader)

    def finished(self) -> list[bool]:
        grades = self.round.grades_of(self.grader)
        return [
            all((each.key, item.id) in grades for item in self.round.items_of(each)) for each in self.sample
        ]

    def address(self, leaf: str, **query: int) -> str:
        return f"{_home(self.round.run.path)}/{leaf}?{urlencode({'grader': self.grader, **query})}"


def rounds(visit: Visit) -> Response:
    latest = {path.parent.name: path for path in _judged_runs(visit.store)}
    runs = [(name, _home(path), path.name.rpartition("-")[2]) for name, path in latest.items()]
    return page("rounds", runs=runs, example=command("remote-consultation", visit.store, smoke=False))


def welcome(visit: Visit) -> Response:
    round_, sample = _round(folder := _run_folder(visit), visit.store)
    items = sum(len(round_.items_of(each)) for each in sample)
    return page("round", here=_home(folder), round=round_, outputs=len(sample), items=items)


def output(visit: Visit) -> Response:
    desk = Desk.of(visit)
    finished = desk.finished()
    if not visit.form["at"]:
        desk.round.record(desk.grader, {})  # a name that cannot be used is refused before any work is done
        return go_to(
            desk.address("agreement")
            if all(finished)
            else desk.address("output", at=finished.index(False) + 1)
        )
    material = desk.sample[(at := _position(visit, desk)) - 1]
    return page(
        "grade",
        desk=desk,
        at=at,
        finished=finished,
        material=material,
        items=desk.round.items_of(material),
        grades=desk.round.grades_of(desk.grader),
    )


def record(visit: Visit) -> Response:
    desk = Desk.of(visit)
    material, scores = desk.sample[(at := _position(visit, desk)) - 1], {}
    if visit.form["output"] != material.key:
        raise InputError("The sample has changed since this page was loaded. Reload it, and grade it again.")
    for number, item in enumerate(desk.round.items_of(material)):
        if isinstance(score := as_number(visit.form[f"score.{number}"]), str):
            raise InputError(f'"{item.id}" takes {item.scale}.')
        if score is not None:
            scores[material.key, item.id] = float(score)
    desk.round.record(desk.grader, scores)
    if visit.form["stay"]:
        return Response(status_code=204)
    return go_to(desk.address("output", at=at + 1) if at < len(desk.sample) else desk.address("output"))


def agreement(visit: Visit) -> Response:
    desk = Desk.of(visit)
    # Someone who saw it part of the way through could steer the rest towards the judge.
    if not all(desk.finished()):
        return go_to(desk.address("output"))
    found = Round.open(desk.round.run.path, desk.round.store).agreement()  # verifies the run again
    findings = Cards(cards=cards([each for each in found if isinstance(each, Finding)], 3), boxed=True)
    tables = exhibit_blocks([each for each in found if isinstance(each, Table)], 3)
    return page(
        "agreement",
        desk=desk,
        here=_home(desk.round.run.path),
        part=section("agreement", "Agreement", findings, *tables),
    )


def freeze(visit: Visit) -> Response:
    result = Round.open(_run_folder(visit), Store(visit.store)).conclude()
    assert result.run_dir is not None
    return go_to(f"{_home(result.run_dir)}/dossier.html")


def evidence(visit: Visit) -> Response:
    run = Run.open_verified(_run_folder(visit))
    if "human_grades" not in run.tables or run.tables["human_grades"].empty:
        raise InputError("This run shows the judge's scores, so it stays closed here. Grade it first.")
    return run_file(run, visit.at["file"])


def _judged_runs(store: Path) -> list[Path]:
    runs = (path for path in Store(store).runs() if (path / "evidence" / "grades.parquet").is_file())
    return [path for path in runs if path.resolve().is_relative_to(store)]


def _run_folder(visit: Visit) -> Path:
    for path in _judged_runs(visit.store):
        if (path.parent.name, path.name) == (visit.at["case"], visit.at["run"]):
            return path
    raise not_found("run with a judge")


def _home(run: Path) -> str:
    return f"/grading/{quote(run.parent.name)}/{quote(run.name)}"


@lru_cache(maxsize=4)
def _round(run: Path, store: Path) -> tuple[Round, list[Material]]:
    round_ = Round.open(run, Store(store))
    return round_, round_.sample()


def _position(visit: Visit, desk: Desk) -> int:
    if not (isinstance(at := as_number(visit.form["at"]), int) and 1 <= at <= len(desk.sample)):
        raise not_found("output")
    return at


_ROUND = "/grading/{case}/{run}"
ROUTES = [
    route("GET", "/grading", rounds),
    route("GET", _ROUND, welcome),
    route("GET", f"{_ROUND}/output", output),
    route("POST", f"{_ROUND}/output", record),
    route("GET", f"{_ROUND}/agreement", agreement),
    route("POST", f"{_ROUND}/freeze", freeze),
    route("GET", _ROUND + "/{file:path}", evidence),
]
