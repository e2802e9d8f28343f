"""`assay workbench`."""

import webbrowser
from typing import Annotated

import typer

from validation_assets.cli import options

_DRAFTING = "Drafting scenarios with an OpenAI-compatible service (optional)"


def command(
    port: Annotated[int, typer.Option(min=0, max=65535, help="On 127.0.0.1. 0 takes a free one.")] = 8642,
    open_browser: Annotated[bool, typer.Option("--open", help="Open it in your browser.")] = False,
    out: options.Out = None,
    draft_url: Annotated[
        str | None, typer.Option(help="Such as http://127.0.0.1:8000/v1.", rich_help_panel=_DRAFTING)
    ] = None,
    draft_model: Annotated[
        str | None, typer.Option(help="The model or deployment.", rich_help_panel=_DRAFTING)
    ] = None,
    draft_key_env: Annotated[
        str | None, typer.Option(help="The environment variable with the key.", rich_help_panel=_DRAFTING)
    ] = None,
    draft_entra_id: Annotated[
        bool, typer.Option("--draft-entra-id", help="Sign in to Azure instead.", rich_help_panel=_DRAFTING)
    ] = False,
) -> None:
    """Go from a table or a described scenario to a dossier, in the browser."""
    from pydantic import ValidationError

    from validation_assets.case.profile import load_execution
    from validation_assets.config.messages import argument_error
    from validation_assets.llm.endpoint import Endpoint
    from validation_assets.records.errors import InputError
    from validation_assets.workbench.app import build_app, serve

    store, drafter = load_execution(out=out).out, None
    service = {
        "url": draft_url,
        "model": draft_model,
        "api_key_env": draft_key_env,
        "entra_id": draft_entra_id,
    }
    if any(service.values()):
        if not (draft_url and draft_model):
            raise InputError("Drafting needs both --draft-url and --draft-model.")
        try:
            # One attempt, so that the wait which the page announces is the whole wait.
            drafter = Endpoint.model_validate(service | {"retries": 0})
        except ValidationError as error:
            raise argument_error(error, service) from None
        # Finds a missing key now. Nothing is sent until someone agrees to it on the page.
        drafter.with_consent().require_usable()

    def ready(address: str) -> None:
        typer.echo(f"The workbench is at {address}\nEvidence goes to {store}", err=True)
        typer.echo("Ctrl-C stops the pages. Experiments that are running go on.", err=True)
        if open_browser:
            webbrowser.open(address)

    serve(build_app(store, drafter), port, ready)
