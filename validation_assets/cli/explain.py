"""`assay explain`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from validation_assets.cli import options
from validation_assets.cli.deliver import deliver


def command(
    run_dir: Annotated[Path, Argument(help="A report of the gate.")],
    file: Annotated[Path, Argument(help="The explanation, as plain text.")],
    author: Annotated[str, Option(help="Who wrote it.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The evidence store.", show_default="the run's")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Copy a gate report with your prose attached, labelled as explanation. No figure changes."""
    from validation_assets.api.gate.examine import explain
    from validation_assets.config.text_file import read_text

    deliver(lambda: explain(run_dir, read_text(file), author=author, out=out), as_json=as_json)
