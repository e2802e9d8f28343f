"""Step two: say what must hold, see the case that this makes, and start it."""

from typing import Any

from starlette.responses import Response

from validation_assets.capabilities.swap.limits import QUALITY_DROP, SWAP_LIMITS
from validation_assets.config.yaml_file import yaml_text
from validation_assets.pipeline.plan import planned_slots
from validation_assets.pipeline.prepare import preflight
from validation_assets.records import limits
from validation_assets.records.errors import InputError
from validation_assets.stats.metrics import METRICS, default_metric, metrics_for
from validation_assets.workbench.choices import command, offered_backends
from validation_assets.workbench.drafts import Draft
from validation_assets.workbench.experiments import Experiment
from validation_assets.workbench.form import Form
from validation_assets.workbench.pages.data import step_routes
from validation_assets.workbench.plan import CasePlan
from validation_assets.workbench.questions import Question
from validation_assets.workbench.remedies import action_cards
from validation_assets.workbench.survey import Screening, screening
from validation_assets.workbench.threshold_view import threshold_view
from validation_assets.workbench.visit import Visit, go_to, page

_STALE = "This draft was changed on another page. Here it is as it stands: look it over, and run again."
_NEEDS_A_FIT = ("latency_ratio", "memory_ratio")


def configure(visit: Visit, question: Question, draft: Draft, *problems: str) -> Response:
    form, plan = draft.form, None
    if not (screened := _screened(question, form)):
        return go_to(draft.address())
    try:
        plan = CasePlan.of(question, form)
    except InputError as error:
        problems = error.problems
    facts, fits = screened.facts, question.kind == "table"
    offered = [
        each for each in SWAP_LIMITS if facts.task in each.tasks and (fits or each.check not in _NEEDS_A_FIT)
    ]
    return page(
        "configure",
        422 if problems else 200,
        problems,
        question=question,
        draft=draft,
        form=form,
        plan=plan and _described(plan, visit, smoke=bool(form["smoke"])),
        view=plan and threshold_view(plan),
        screening=screened,
        doubts=action_cards(screened.doubts, facts, fits=True),
        backends=offered_backends(),
        installed=[name for name, backend in offered_backends().items() if backend.is_installed()],
        quality_drop=QUALITY_DROP,
        more_limits=[
            each for each in SWAP_LIMITS if each is not QUALITY_DROP and (each in offered or form[each.key])
        ],
        metrics=[(name, METRICS[name].label) for name in metrics_for(facts.task)],
        usual_metric=METRICS[default_metric(facts.task)],
        smoke_rows=limits.SMOKE_ROWS,
    )


def start(visit: Visit, question: Question, draft: Draft) -> Response:
    is_stale = visit.form["edition"] not in ("", draft.edition)
    form = (draft := draft.edit(visit.form)).form
    if is_stale or not _screened(question, form):
        return configure(visit, question, draft, _STALE)
    smoke = bool(form["smoke"])
    try:
        preflight((plan := CasePlan.of(question, form)).case, smoke=smoke)
    except InputError as error:
        return configure(visit, question, draft, *error.problems)
    tables = list(question.tables(form).values())
    experiment = Experiment.create(
        visit.store,
        plan.settings,
        question=question.kind,
        dataset=tables[0].key,
        title=" and ".join(dict.fromkeys(table.title for table in tables[:2])),
        fields=form.pairs,
        smoke=smoke,
    )
    experiment.launch()
    draft.mark(unfinished=False)
    return go_to(f"/experiments/{experiment.id}")


def _screened(question: Question, form: Form) -> Screening | None:
    """None if the first step has something to mend."""
    try:
        return None if question.missing(form) else screening(question, form)
    except InputError:
        return None


def _described(plan: CasePlan, visit: Visit, *, smoke: bool) -> dict[str, Any]:
    case = plan.case
    return {
        "yaml": yaml_text(plan.settings),
        "file": f"{case.name}.yaml",
        "command": command(f"{case.name}.yaml", visit.store, smoke=smoke),
        "fits": len(planned_slots(case, smoke=smoke)) * len(case.backends),
        "design": case.split.describe(plan.dataset.facts),
    }


ROUTES = [*step_routes("GET", "configure", configure), *step_routes("POST", "configure", start)]
