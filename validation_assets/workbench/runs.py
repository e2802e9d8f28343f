"""The frozen runs of a store, whoever made them, and their files."""

import re
from pathlib import Path
from urllib.parse import quote

from starlette.responses import FileResponse, HTMLResponse, Response

from validation_assets.store.run import Run
from validation_assets.store.store import Store
from validation_assets.workbench.visit import Visit, not_found, rendered

DOSSIER = "dossier.html"
JUDGES_GRADES = "evidence/grades.parquet"


def runs(store: Path) -> list[Path]:
    """The newest first."""
    own = (path for path in Store(store).runs() if path.resolve().is_relative_to(store))
    return sorted(own, key=lambda path: path.name, reverse=True)


def run_in(visit: Visit) -> Path:
    for path in runs(visit.store):
        if (path.parent.name, path.name) == (visit.at["case"], visit.at["run"]):
            return path
    raise not_found("run")


def has_judge(run: Path) -> bool:
    return (run / JUDGES_GRADES).is_file()


def run_address(area: str, run: Path) -> str:
    return f"/{area}/{quote(run.parent.name)}/{quote(run.name)}"


def run_file(run: Run, name: str, back: tuple[str, str] | None = None) -> Response:
    """A file that the run's manifest lists. Only the dossier is shown; the rest are downloads.

    `back` is the address and the words of a link to put above the dossier. The frozen file has none.
    """
    if name not in run.manifest["files"] or not (run.path / name).resolve().is_relative_to(run.path):
        raise not_found("file")
    if name != DOSSIER or not back:
        return FileResponse(run.path / name, filename=None if name == DOSSIER else name.rpartition("/")[2])
    bar = rendered("way_back", address=back[0], words=back[1])
    return HTMLResponse(
        re.sub("<body>", lambda tag: tag[0] + bar, (run.path / name).read_text("utf-8"), count=1)
    )


def frozen_at(run: Path) -> str:
    """From the folder's name, which an altered run has too."""
    stamp = re.match(r"(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)", run.name)
    return stamp.expand(r"\1-\2-\3 \4:\5 UTC") if stamp else run.name
