"""Two experiments side by side and, where they tested the same rows, the ordinary swap between them."""

from collections.abc import Sequence
from typing import Any

from starlette.responses import Response

from validation_assets.api.swap.compare import compare
from validation_assets.dossier.blocks import Grid, ListEntry, badge, section
from validation_assets.dossier.findings import in_words
from validation_assets.dossier.metrics import backend_names, best_estimate, label
from validation_assets.dossier.side_by_side import paired
from validation_assets.dossier.wording import ABSENT, decision, interval, number
from validation_assets.records.errors import InputError, unknown_name
from validation_assets.records.result import CaseResult
from validation_assets.store.run import Run
from validation_assets.workbench import history
from validation_assets.workbench.form import Form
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
        section("settings", "What was set differently", _settings(runs)),
        section("checks", "Checks that ended differently", _checks(runs)),
        section("scores", "Scores", _scores(cases)),
    ]
    return page(
        "compare",
        form=form,
        problems=problems,
        sides=list(zip(_SIDES, pair, map(decision, cases), strict=True)),
        backends=[backend_names(case) for case in cases],
        sections=[each for each in sections if each.blocks],
        swap=swap and decision(swap),
        swap_sections=[each for each in digest(swap) if each.anchor != "scores"] if swap else [],
    )


def _swap(runs: Sequence[Run], backends: Sequence[str]) -> CaseResult:
    for run, name in zip(runs, backends, strict=True):
        if name not in backend_names(run.result):
            raise InputError(unknown_name(name, f"a backend of {run.result.case}", backend_names(run.result)))
    old, new = (f"{run.path}:{name}" for run, name in zip(runs, backends, strict=True))
    return compare(old, new).cases[0]


def _settings(runs: Sequence[Run]) -> Grid:
    first, second = map(_flat_settings, runs)
    rows = [
        [ListEntry(key, style="code"), *(ListEntry(in_words(each.get(key), 6)) for each in (first, second))]
        for key in first | second
        if first.get(key) != second.get(key)
    ]
    return Grid(columns=["Setting", *_SIDES], rows=rows, text="" if rows else "Nothing.")


def _flat_settings(run: Run) -> dict[str, Any]:
    settings: dict[str, Any] = run.case_settings | {"smoke": run.result.smoke, "name": None}
    settings["backends"] = [each["name"] for each in settings["backends"]]
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        flat |= {f"{key}.{name}": v for name, v in value.items()} if isinstance(value, dict) else {key: value}
    return {key: value for key, value in flat.items() if value not in (None, [], {})}


def _checks(runs: Sequence[Run]) -> Grid:
    rows = [
        [
            ListEntry(name, style="code"),
            *(badge(each.verdict) if each else ListEntry("not run") for each in (old, new)),
        ]
        for name, old, new in paired(runs[0].report, runs[1].report)
        if (old and old.verdict) != (new and new.verdict)
    ]
    return Grid(columns=["Check", *_SIDES], rows=rows, text="" if rows else "None.")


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
