"""`assay new`."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    table: Annotated[
        Path | None, typer.Option("--data", "--table", metavar="FILE", help="Your own table.")
    ] = None,
    target: Annotated[
        str | None, typer.Option(metavar="COL", help="The column of --data to predict.")
    ] = None,
) -> None:
    """Write a pack that is ready to run."""
    from validation_assets.case.scaffold import write_pack

    written = write_pack(folder, table, target)
    typer.echo("\n".join([*(f"Wrote {path}" for path in written), f"Next: assay run {folder}"]))
