"""`assay ui`."""

import os
import sys
from typing import Annotated

import typer

from validation_assets.cli import options


def command(
    packs: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH_OR_PACK]...", show_default="the bundled packs")
    ] = None,
    port: Annotated[int, typer.Option(min=1, max=65535)] = 3000,
    out: options.Out = None,
    profile: options.Profile = None,
) -> None:
    """Open Dagster's UI on this machine, with its daemon."""
    from validation_assets.loading.profile import load_execution
    from validation_assets.resources.instance import dagster_home

    execution = load_execution(profile, out=out)
    named = {"ASSAY_PACKS": os.pathsep.join(packs or ()), "ASSAY_PROFILE": profile}
    environment = os.environ | {key: value for key, value in named.items() if value}
    environment |= {"ASSAY_STORE": str(execution.out), "DAGSTER_HOME": str(dagster_home(execution))}
    typer.echo(f"Dagster is starting at http://127.0.0.1:{port}", err=True)
    arguments = ["dev", "-m", "validation_assets.definitions", "--host", "127.0.0.1", "--port", str(port)]
    os.execve(sys.executable, [sys.executable, "-m", "dagster", *arguments], environment)
