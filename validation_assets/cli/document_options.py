"""The options of `assay run` that are for document packs."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from validation_assets.records.errors import InputError

_PANEL = "Document packs"


def _option(metavar: str, text: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=text, rich_help_panel=_PANEL)


Battery = Annotated[str | None, _option("ID", "Run only this battery.")]
AllowRemote = Annotated[
    bool,
    Option("--allow-remote", help="Let case data go to endpoints off this machine.", rich_help_panel=_PANEL),
]
Endpoint = Annotated[str | None, _option("URL", "An OpenAI-compatible service that serves --model.")]
Model = Annotated[list[str] | None, _option("ID", "Test this model in place of the pack's. May be repeated.")]
KeyVariable = Annotated[str | None, _option("NAME", "The environment variable that holds its key.")]
JudgeModel = Annotated[str | None, _option("ID", "Grade with this model in place of the pack's judge.")]
JudgeEndpoint = Annotated[str | None, _option("URL", "Its service, if that is not --endpoint.")]
Param = Annotated[
    list[str] | None,
    _option("KEY=VALUE", "For the requests of both, such as max_tokens=800. May be repeated."),
]
Concurrency = Annotated[int | None, _option("N", "Calls in flight to each of them. By default 8.")]
CallTimeout = Annotated[float | None, _option("SECONDS", "For one attempt at a call. By default 120.")]
OutputsFrom = Annotated[Path | None, _option("RUN_DIR", "Grade that run's outputs, without calling a model.")]


def documents(arguments: dict[str, Any]) -> dict[str, Any]:
    """Those of a verb's arguments that are for document packs, as `run` takes them."""
    names = ("endpoint", "api_key_env", "judge_model", "judge_endpoint", "judge_api_key_env", "concurrency")
    live = {name: arguments[name] for name in (*names, "call_timeout")}
    live |= {"models": arguments["model"], "params": dict(map(_param, arguments["param"] or ())) or None}
    own = {name: arguments[name] for name in ("battery", "allow_remote", "outputs_from")}
    return own | {"live": {name: value for name, value in live.items() if value is not None}}


def _param(text: str) -> tuple[str, Any]:
    key, sign, value = text.partition("=")
    if not sign:
        raise InputError(f'--param takes KEY=VALUE, and "{text}" has no "=".')
    try:
        return key, json.loads(value)
    except ValueError:
        return key, value
