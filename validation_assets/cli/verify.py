"""`assay verify`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from validation_assets.cli import options


def command(
    run_dir: Annotated[Path, typer.Argument(help="A run's folder.")], as_json: options.Json = False
) -> None:
    """Check that no file of a run has changed since it was frozen."""
    from validation_assets.store.run import Run

    run = Run.open(run_dir)
    changes = run.changes()
    notes = [] if changes else run.source_notes()
    if as_json:
        answer = {
            "run_id": run.manifest.get("run_id"),
            "intact": not changes,
            "changes": changes,
            "notes": notes,
        }
        typer.echo(json.dumps(answer, indent=1))
    elif changes:
        typer.echo("\n  ".join([f"CHANGED  {run_dir}", *changes]))
    else:
        head = f"INTACT  Run {run.manifest['run_id']}: {len(run.manifest['files'])} files match the manifest."
        typer.echo("\n  Note: ".join([head, *notes]))
    raise typer.Exit(1 if changes else 0)
