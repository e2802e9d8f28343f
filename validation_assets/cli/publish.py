"""`assay publish`."""

from pathlib import Path
from typing import Annotated

import typer

from validation_assets.cli import options


def command(
    out: options.Out = None,
    site: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to build it.", show_default="hub, in the store")
    ] = None,
    disclosures: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Explains failures.", show_default="disclosures.yaml, in the store"
        ),
    ] = None,
    last: Annotated[int, typer.Option(min=1, help="How many runs of a case the recent rate covers.")] = 10,
    strict: Annotated[bool, typer.Option("--strict", help="Exit 1 if anything is flagged.")] = False,
    profile: options.Profile = None,
) -> None:
    """Build a static hub of every case, its history and its failures."""
    from validation_assets.case.profile import load_execution
    from validation_assets.config.yaml_file import shown_path
    from validation_assets.dossier.hub.site import standing
    from validation_assets.dossier.wording import counted, printable
    from validation_assets.operations.publish import publish
    from validation_assets.store.store import Store

    execution = load_execution(profile, out=out)
    if execution.remote:  # a hub of this machine's runs alone could hide another's failure
        Store.of(execution).runs()
    store = out or shown_path(execution.out)
    site = site or store / "hub"
    hub = publish(store, site, disclosures, last=last)
    lines = [f"{standing(hub).word}, from {counted(len(hub.runs), 'run')}."]
    lines += [f"FLAGGED  {flag}" for flag in hub.flags]
    for line in (*lines, f"Hub: {site / 'index.html'}"):
        typer.echo(printable(line, 4096))
    raise typer.Exit(1 if strict and hub.flags else 0)
