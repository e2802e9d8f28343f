"""Step three, and the list of past experiments."""

from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from typing import Any
from urllib.parse import quote

from starlette.responses import FileResponse, Response

from validation_assets.dossier.blocks import Cards, PageSection, section
from validation_assets.dossier.findings import cards
from validation_assets.dossier.metrics import metric_blocks
from validation_assets.dossier.wording import decision, tally
from validation_assets.records.errors import InputError
from validation_assets.records.result import CaseResult
from validation_assets.store.run import Run
from validation_assets.workbench import history
from validation_assets.workbench.choices import command
from validation_assets.workbench.experiments import Step
from validation_assets.workbench.form import Form
from validation_assets.workbench.headline import headline
from validation_assets.workbench.visit import Visit, go_to, not_found, page, route

_STAGES = {
    "data": "Read the table and split it",
    "screen": "Check the data and the split",
    "fit": "Fit the backends",
    "predict": "Probe the fitted models",
    "bootstrap": "Estimate the intervals",
    "contrast": "Measure what each finding costs",
    "assert": "Decide",
    "report": "Freeze the run and write the dossier",
}


@dataclass(frozen=True)
class Line:
    text: str
    state: str
    note: str = ""


def past(visit: Visit) -> Response:
    return page("past", experiments=[(each, headline(each)) for each in history.experiments(visit.store)])


def show(visit: Visit) -> Response:
    experiment = history.experiment(visit.store, visit.at["id"])
    start, state = experiment.start, experiment.state
    shown: dict[str, Any] = {"report": None, "problems": ()}
    if state == "finished":
        try:
            report = (run := experiment.run()).report
            case = report.result
            shown |= {"report": report, "decision": decision(case), "tally": tally(case.findings)}
            shown |= {"sections": digest(case), "changed_sources": run.source_notes()}
        except InputError as error:
            shown["problems"] = error.problems
    elif ending := experiment.ending:
        shown["problems"] = ending.problems
    data, query = f"/datasets/{quote(start.dataset)}", Form(start.fields).query
    return page(
        "experiment",
        experiment=experiment,
        state=state,
        step=(step := experiment.step),
        lines=_lines(step),
        minutes=divmod(int((datetime.now(UTC) - start.created).total_seconds()), 60),
        links=[f"{data}?{query}", f"{data}/configure?{query}"],
        yaml=experiment.case_file.is_file() and experiment.case_file.read_text("utf-8", "replace"),
        command=command(experiment.case_file, visit.store, smoke=start.smoke),
        **shown,
    )


def digest(case: CaseResult) -> list[PageSection]:
    """The dossier's own blocks for what stands in the way of a pass, and for the deciding metric."""
    findings = [each for each in case.findings if each.is_open]
    swap = [each for each in case.findings if each.check == "quality_drop" and not each.is_open]
    if case.smoke or not case.complete:  # picked out on its own, a pass would read as the answer
        swap = []
    sections = [
        section("open", "What needs attention", Cards(cards=cards(findings, 3), boxed=True)),
        section("swap", "Candidate against incumbent", Cards(cards=cards(swap, 3), boxed=True)),
        section("scores", "Scores", *islice(metric_blocks(case, 3), 1)),
    ]
    return [each for each in sections if each.blocks]


def run_file(run: Run, name: str) -> Response:
    """A file that the run's manifest lists. Only the dossier is shown; the rest are downloads."""
    if name not in run.manifest["files"] or not (run.path / name).resolve().is_relative_to(run.path):
        raise not_found("file")
    return FileResponse(run.path / name, filename=None if name == "dossier.html" else name.rpartition("/")[2])


def evidence(visit: Visit) -> Response:
    return run_file(history.experiment(visit.store, visit.at["id"]).run(), visit.at["file"])


def cancel(visit: Visit) -> Response:
    (experiment := history.experiment(visit.store, visit.at["id"])).cancel()
    return go_to(f"/experiments/{experiment.id}")


def resume(visit: Visit) -> Response:
    if (experiment := history.experiment(visit.store, visit.at["id"])).state != "finished":
        experiment.launch()
    return go_to(f"/experiments/{experiment.id}")


def _lines(step: Step) -> list[Line]:
    stage = step.stage
    now = list(_STAGES).index(stage) if stage in _STAGES else 0 if stage == "start" else -1
    note = f"{step.done} of {step.total}" if step.total else ""
    return [
        Line(text, "now", note) if position == now else Line(text, "done" if position < now else "ahead")
        for position, text in enumerate(_STAGES.values())
    ]


ROUTES = [
    route("GET", "/experiments", past),
    route("GET", "/experiments/{id}", show),
    route("POST", "/experiments/{id}/cancel", cancel),
    route("POST", "/experiments/{id}/resume", resume),
    route("GET", "/experiments/{id}/{file:path}", evidence),
]
