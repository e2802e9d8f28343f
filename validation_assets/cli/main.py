"""The entry point: the verbs, and the exit codes of errors."""

import os
import sys
import traceback
from importlib import import_module
from typing import Annotated

import typer

from validation_assets import __version__
from validation_assets.cli.groups import with_groups
from validation_assets.cli.start_up import hasten
from validation_assets.records.errors import InputError

# Each verb is the function `command` of the module with its name.
VERBS = {
    "Get a verdict": ["demo", "audit", "swap", "monitor", "rules", "gate", "run", "workbench"],
    "Write cases": ["new", "generate", "lint", "schema"],
    "Use the evidence": ["grade", "verify", "report", "diff", "explain", "publish"],
    "Operate": ["ui", "backfill", "mcp"],
}

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for _panel, _verbs in VERBS.items():
    for _verb in _verbs:
        _command = import_module(f"validation_assets.cli.{_verb}").command
        app.command(_verb, rich_help_panel=_panel)(with_groups(_command))


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"assay {__version__}")
        raise typer.Exit


@app.callback(epilog="Exit codes: 0 PASS, 1 FAIL, 2 bad input, 3 INCONCLUSIVE, 4 incomplete.")
def _assay(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Can this model be trusted, and may it replace the one you have?"""


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        hasten(sys.argv[1:])
    try:
        app(arguments, prog_name="assay")
    except InputError as error:
        typer.echo(str(error), err=True)
        sys.exit(2)
    except Exception as error:
        cause: BaseException = error
        while cause.__cause__ and not isinstance(cause, OSError):
            cause = cause.__cause__
        if os.environ.get("ASSAY_DEBUG"):
            traceback.print_exc()
        hint = (
            "Finished cells are kept."
            if isinstance(cause, OSError)
            else "Set ASSAY_DEBUG=1 for the traceback."
        )
        typer.echo(f"Assay could not finish: {type(cause).__name__}: {cause}\n{hint}", err=True)
        sys.exit(4)
