"""`assay report`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from validation_assets.cli import options
from validation_assets.cli.deliver import deliver

if TYPE_CHECKING:
    from validation_assets.records.result import Result


def command(
    run_dir: Annotated[Path, Argument(help="A run's folder.")],
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    """Rebuild a run's findings and dossier from its evidence, as a new run. Nothing is fitted."""
    deliver(lambda: _rebuild(run_dir, out), as_json=as_json)


def _rebuild(run_dir: Path, out: Path | None) -> Result:
    from validation_assets.case.profile import load_execution
    from validation_assets.pipeline.conclude import conclude, reopen
    from validation_assets.records.result import Result
    from validation_assets.store.run import Run
    from validation_assets.store.store import Store

    run = Run.open_verified(run_dir)
    smoke, release = run.result.smoke, run.report.provenance.release
    store = Store.of(load_execution(out=out, smoke=smoke))
    return Result(cases=(conclude(*reopen(run), store, models=run.models, smoke=smoke, release=release),))
