"""`assay explain`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from validation_assets.cli import options
from validation_assets.cli.deliver import deliver
from validation_assets.records.errors import InputError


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
    from validation_assets.api.gate import explain

    try:
        text = file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None
    except UnicodeError:
        raise InputError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    deliver(lambda: explain(run_dir, text, author=author, out=out), as_json=as_json)
