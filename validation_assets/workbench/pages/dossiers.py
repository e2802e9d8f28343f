"""Every dossier in the store, from the workbench or the command line."""

from pathlib import Path

from starlette.responses import Response

from validation_assets.store.run import Run
from validation_assets.workbench import history
from validation_assets.workbench.headline import Headline, headline_of_run
from validation_assets.workbench.runs import (
    DOSSIER,
    frozen_at,
    has_judge,
    run_address,
    run_file,
    run_in,
    runs,
)
from validation_assets.workbench.visit import Visit, go_to, page, route


def listing(visit: Visit) -> Response:
    return page(
        "dossiers",
        dossiers=[(path.parent.name, frozen_at(path), *_entry(path)) for path in runs(visit.store)],
    )


def _entry(run: Path) -> tuple[str, Headline]:
    if has_judge(run):  # its verdict and score would tell a grader what the judge thinks
        return f"{run_address('grading', run)}/{DOSSIER}", Headline("has a judge", has_results=True)
    return f"{run_address('dossiers', run)}/{DOSSIER}", headline_of_run(run)


def evidence(visit: Visit) -> Response:
    if has_judge(path := run_in(visit)):
        return go_to(f"{run_address('grading', path)}/{DOSSIER}")
    name = path.relative_to(visit.store).as_posix()
    owners = (each for each in history.experiments(visit.store) if each.ending and each.ending.run == name)
    back = next(
        ((f"/experiments/{each.id}", "Back to the results") for each in owners),
        ("/dossiers", "Back to the dossiers"),
    )
    return run_file(Run.open_verified(path), visit.at["file"], back)


ROUTES = [route("GET", "/dossiers", listing), route("GET", "/dossiers/{case}/{run}/{file:path}", evidence)]
