"""Step three, and the list of past experiments."""

from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from starlette.responses import Response

from validation_assets.dossier.answer import plain_answer
from validation_assets.dossier.blocks import Cards, PageSection, section
from validation_assets.dossier.findings import cards
from validation_assets.dossier.metrics import metric_blocks
from validation_assets.dossier.wording import decision, is_waived, tally
from validation_assets.records.errors import InputError
from validation_assets.records.result import CaseResult
from validation_assets.records.verdict import Verdict
from validation_assets.store.run import Run
from validation_assets.workbench import history
from validation_assets.workbench.choices import command
from validation_assets.workbench.drafts import Draft, next_step
from validation_assets.workbench.experiments import Step
from validation_assets.workbench.form import Form
from validation_assets.workbench.headline import headline
from validation_assets.workbench.questions import table_address
from validation_assets.workbench.remedies import action_cards
from validation_assets.workbench.runs import run_address, run_file
from validation_assets.workbench.visit import Visit, go_to, page, route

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
            shown |= _outcome(experiment.run(), start.question)
        except InputError as error:
            shown["problems"] = error.problems
    elif ending := experiment.ending:
        shown["problems"] = ending.problems
    return page(
        "experiment",
        experiment=experiment,
        state=state,
        step=(step := experiment.step),
        lines=_lines(step) if start.question == "table" else [],
        minutes=divmod(int((datetime.now(UTC) - start.created).total_seconds()), 60),
        yaml=experiment.case_file.is_file() and experiment.case_file.read_text("utf-8", "replace"),
        command=command(experiment.case_file, visit.store, smoke=start.smoke),
        **shown,
    )


def _outcome(run: Run, question: str) -> dict[str, Any]:
    case, facts, fits = run.report.result, run.report.facts, question == "table"
    scores = "Scores on the reference" if question == "log" else "Scores"
    doubts = [f for f in case.findings if f.verdict in (Verdict.FAIL, Verdict.INCONCLUSIVE) and not f.is_open]
    return {
        "report": run.report,
        "dossier": run_address("dossiers", run.path) + "/dossier.html",
        "decision": decision(case),
        "answer": plain_answer(case),
        "tally": tally(case.findings),
        "obstacles": action_cards([each for each in case.findings if each.is_open], facts, fits=fits),
        "doubts": action_cards(doubts, facts, fits=fits),
        "sections": [each for each in digest(case, scores) if each.anchor != "open"],
        "changed_sources": run.source_notes(),
    }


def digest(case: CaseResult, scores: str = "Scores") -> list[PageSection]:
    """The dossier's own blocks for what stands in the way of a pass, and for the deciding metric."""
    findings = [each for each in case.findings if each.is_open]
    waived = list(filter(is_waived, case.findings))
    swap = [each for each in case.findings if each.check == "quality_drop" and not each.is_open]
    if case.smoke or not case.complete:  # picked out on its own, a pass would read as the answer
        swap = []
    sections = [
        section("open", "What needs attention", Cards(cards=cards(findings, 3), boxed=True)),
        section("waived", "Waived by a review", Cards(cards=cards(waived, 3), boxed=True)),
        section("swap", "Candidate against incumbent", Cards(cards=cards(swap, 3), boxed=True)),
        section("scores", scores, *islice(metric_blocks(case, 3), 1)),
    ]
    return [each for each in sections if each.blocks]


def again(visit: Visit) -> Response:
    """A new draft of the experiment's fields, so that a draft in progress is left alone."""
    start = history.experiment(visit.store, visit.at["id"]).start
    home = table_address(start.dataset) if start.question == "table" else f"/{start.question}"
    draft = Draft.create(visit.store, home, start.title, Form(start.fields)).edit(visit.form)
    return go_to(draft.address(next_step(visit.form)))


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
    route("POST", "/experiments/{id}/again", again),
    route("GET", "/experiments/{id}/{file:path}", evidence),
]
