"""`assay ui`."""

import os
import socket
from typing import Annotated

import typer

from validation_assets.cli import options
from validation_assets.records.errors import InputError


def command(
    packs: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATH_OR_PACK]...", help="Packs to show, run nightly and watch."),
    ] = None,
    port: Annotated[int, typer.Option(min=1, max=65535, help="On 127.0.0.1.")] = 3000,
    out: options.Out = None,
    profile: options.Profile = None,
) -> None:
    """Start Dagster's UI and daemon on this machine."""
    from validation_assets.assets.server import serve
    from validation_assets.case.pack import locate
    from validation_assets.case.profile import load_execution
    from validation_assets.operations.page_server import HOST

    places = [locate(pack) for pack in packs or os.environ.get("ASSAY_PACKS", "").split(os.pathsep) if pack]
    execution = load_execution(profile, out=out)
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise InputError(
            f"Port {port} cannot be used: {error.strerror}. Choose another with --port."
        ) from None
    typer.echo(f"Dagster is starting at http://{HOST}:{port}", err=True)
    raise typer.Exit(serve(places, execution, profile, port))
