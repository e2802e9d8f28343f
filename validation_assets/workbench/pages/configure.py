"""Step two: say what to run, see the case that this makes, and start it."""

from urllib.parse import quote

from starlette.responses import Response

from validation_assets.capabilities.swap.limits import QUALITY_DROP, SWAP_LIMITS
from validation_assets.case.case import DEFAULT_BACKENDS
from validation_assets.case.translate import build_case
from validation_assets.checks.base import CHECKS
from validation_assets.config.yaml_file import yaml_text
from validation_assets.pipeline.plan import planned_slots
from validation_assets.pipeline.prepare import preflight
from validation_assets.records import limits
from validation_assets.records.errors import InputError
from validation_assets.records.model import as_name
from validation_assets.records.verdict import Verdict
from validation_assets.stats.metrics import METRICS, default_metric, metrics_for
from validation_assets.workbench import shelf
from validation_assets.workbench.choices import (
    DATA_FIELDS,
    RUN_FIELDS,
    case_settings,
    command,
    offered_backends,
)
from validation_assets.workbench.experiments import Experiment
from validation_assets.workbench.form import Form
from validation_assets.workbench.survey import screening
from validation_assets.workbench.visit import Visit, go_to, page, route


def configure(visit: Visit, *problems: str) -> Response:
    table, form = shelf.find(visit.store, visit.at["key"]), visit.form
    back = f"/datasets/{quote(table.key)}?{form.query}"
    try:
        screened = screening(table, form)
    except InputError:
        return go_to(back)
    if not form.every("name"):
        form = form.over(Form.of({"name": as_name(table.title), "backends": DEFAULT_BACKENDS}))
    plan = None
    try:
        case = build_case(settings := case_settings(table, form))
        smoke = bool(form["smoke"])
        plan = {
            "yaml": yaml_text(settings),
            "file": f"{case.name}.yaml",
            "command": command(f"{case.name}.yaml", visit.store, smoke=smoke),
            "fits": len(planned_slots(case, smoke=smoke)) * len(case.backends),
            "design": case.split.describe(screened.facts),
        }
    except InputError as error:
        problems = error.problems
    task = screened.facts.task
    suspects = [
        name
        for each in screened.findings
        if each.verdict is Verdict.INCONCLUSIVE and CHECKS.classes[each.check].reviewable
        for name in each.subject
    ]
    return page(
        "configure",
        422 if problems else 200,
        table=table,
        form=form,
        carried=form.only(*DATA_FIELDS),
        back=back,
        problems=problems,
        plan=plan,
        screening=screened,
        backends=offered_backends(),
        installed=[name for name, backend in offered_backends().items() if backend.is_installed()],
        quality_drop=QUALITY_DROP,
        more_limits=[limit for limit in SWAP_LIMITS if limit is not QUALITY_DROP and task in limit.tasks],
        metrics=[METRICS[name] for name in metrics_for(task)],
        usual_metric=METRICS[default_metric(task)],
        suspects=list(dict.fromkeys([*suspects, *form.every("reviewed")])),
        smoke_rows=limits.SMOKE_ROWS,
    )


def start(visit: Visit) -> Response:
    table, form = shelf.find(visit.store, visit.at["key"]), visit.form.only(*DATA_FIELDS, *RUN_FIELDS)
    smoke = bool(form["smoke"])
    try:
        preflight(build_case(settings := case_settings(table, form)), smoke=smoke)
    except InputError as error:
        return configure(visit, *error.problems)
    experiment = Experiment.create(
        visit.store, settings, dataset=table.key, title=table.title, fields=form.pairs, smoke=smoke
    )
    experiment.launch()
    return go_to(f"/experiments/{experiment.id}")


ROUTES = [
    route("GET", "/datasets/{key}/configure", configure),
    route("POST", "/datasets/{key}/configure", start),
]
