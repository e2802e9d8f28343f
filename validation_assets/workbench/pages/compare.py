"""Two experiments side by side and, where they tested the same rows, the ordinary swap between them."""

from collections.abc import Sequence

from starlette.responses import Response

from validation_assets.api.swap.compare import compare
from validation_assets.dossier.answer import plain_answer
from validation_assets.dossier.blocks import Grid, ListEntry, badge, section
from validation_assets.dossier.metrics import backend_names, best_estimate, label
from validation_assets.dossier.wording import ABSENT, by_urgency, decision, interval, is_waived, number
from validation_assets.records.errors import InputError, listed, unknown_name
from validation_assets.records.finding import Finding
from validation_assets.records.hashing import fingerprint
from validation_assets.records.result import CaseResult
from validation_assets.store.run import Run
from validation_assets.workbench import history
from validation_assets.workbench.choices import POLICY_FIELDS
from validation_assets.workbench.experiments import Experiment
from validation_assets.workbench.form import Form
from validation_assets.workbench.labels import label_of
from validation_assets.workbench.pages.results import digest
from validation_assets.workbench.visit import Visit, page, route

_SIDES = ("A", "B")
_ROLES = ("incumbent", "candidate")


def side_by_side(visit: Visit) -> Response:
    if len(names := set(visit.form.every("id"))) != 2:
        raise InputError(f"Tick two experiments to compare, not {len(names)}.")
    pair = sorted((history.experiment(visit.store, name) for name in names), key=lambda e: e.start.created)
    runs = [each.run() for each in pair]
    cases = [run.result for run in runs]
    best = {
        role: found.backend
        for role, case in zip(_ROLES, cases, strict=True)
        if (found := best_estimate(case))
    }
    form, swap, problems = visit.form.over(Form.of(best)), None, tuple[str, ...]()
    if visit.form["incumbent"]:
        try:
            swap = _swap(runs, [form[role] for role in _ROLES])
        except InputError as error:
            problems = error.problems
    sections = [
        section("settings", "What was set differently", _settings(pair, runs)),
        section("checks", "Checks that ended differently", _checks(cases)),
        section("scores", "Scores", _scores(cases)),
    ]
    return page(
        "compare",
        form=form,
        problems=problems,
        sides=list(zip(_SIDES, pair, map(decision, cases), strict=True)),
        backends=[backend_names(case) for case in cases],
        are_fitted=all(each.start.question == "table" for each in pair),
        unused=_unused_policy(*(Form(each.start.fields) for each in pair)),
        sections=[each for each in sections if each.blocks],
        swap=swap and decision(swap),
        answer=plain_answer(swap) if swap else [],
        swap_sections=[each for each in digest(swap) if each.anchor != "scores"] if swap else [],
    )


def _swap(runs: Sequence[Run], backends: Sequence[str]) -> CaseResult:
    for role, run, name in zip(_ROLES, runs, backends, strict=True):
        if name not in (known := backend_names(run.result)):
            raise InputError(f"{role}: {unknown_name(name, f'a backend of {run.result.case}', known)}")
    old, new = (f"{run.path}:{name}" for run, name in zip(runs, backends, strict=True))
    # Where both runs have a backend of that name, the swap tells the incumbent's by its run id.
    swap = compare(old, new).cases[0].model_dump_json()
    return CaseResult.model_validate_json(swap.replace(f".{runs[0].result.run_id}", "-of-A"))


def _unused_policy(first: Form, second: Form) -> list[str]:
    """The labels of what A demanded and B does not. A swap of two runs takes its limits from the second."""
    return [
        label_of(name)
        for name in POLICY_FIELDS
        if set(first.only(name).every(name)) - set(second.every(name))
    ]


def _settings(pair: Sequence[Experiment], runs: Sequence[Run]) -> Grid:
    first, second = (_as_typed(each, run) for each, run in zip(pair, runs, strict=True))
    rows = [
        [ListEntry(label, style="name"), *(ListEntry(each.get(label, ABSENT)) for each in (first, second))]
        for label in first | second
        if first.get(label) != second.get(label)
    ]
    return Grid(columns=["Setting", *_SIDES], rows=rows, text="" if rows else "Nothing.")


def _as_typed(experiment: Experiment, run: Run) -> dict[str, str]:
    """By label. A table is known by its content, since a corrected file keeps its name."""
    form = Form(pair for pair in experiment.start.fields if pair[1] and not pair[0].endswith("_table"))
    content = fingerprint(sorted(run.report.facts.sources.values()))[:6]
    data = experiment.start.title + f" (version {content})" * bool(run.report.facts.sources)
    typed = {label_of(name): listed(sorted(form.every(name)), 30) for name, _ in form.without("name").pairs}
    return {"Data": data} | typed


def _checks(cases: Sequence[CaseResult]) -> Grid:
    """By its most urgent finding, since one check reports on other columns or backends in each run."""
    first, second = ({each.check: each for each in reversed(by_urgency(case.findings))} for case in cases)
    rows = [
        [ListEntry(name, style="code"), *(_ending(each.get(name)) for each in (first, second))]
        for name in sorted(first | second)
        if _ending(first.get(name)).text != _ending(second.get(name)).text
    ]
    return Grid(columns=["Check", *_SIDES], rows=rows, text="" if rows else "None.")


def _ending(finding: Finding | None) -> ListEntry:
    if finding is None:
        return ListEntry("not part of this case")
    return (
        ListEntry("waived", listed(finding.subject))
        if is_waived(finding)
        else badge(finding.verdict, listed(finding.subject))
    )


def _scores(cases: Sequence[CaseResult]) -> Grid:
    found = [{(each.metric, each.backend): each for each in case.metrics} for case in cases]
    shown = {"auc", "r2", *(case.primary_metric for case in cases)}
    rows = []
    for metric, backend in sorted(
        (key for key in found[0] | found[1] if key[0] in shown), key=lambda k: k[0]
    ):
        estimates = [each.get((metric, backend)) for each in found]
        figures = [(number(each.value), interval(each)) if each else (ABSENT, "") for each in estimates]
        rows.append(
            [ListEntry(backend, label(metric), "name"), *(ListEntry(*each, "number") for each in figures)]
        )
    caption = (
        "Each with its own 95% interval. Overlap does not show that two are equal: the paired test decides."
    )
    return Grid(caption=caption, columns=["Backend", *_SIDES], rows=rows)


ROUTES = [route("GET", "/compare", side_by_side)]
