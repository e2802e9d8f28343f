"""The options of `assay run` that are for document packs."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from validation_assets.cli.groups import OptionGroup
from validation_assets.records.errors import InputError

_PANEL = "Document packs"


def _option(metavar: str, text: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=text, rich_help_panel=_PANEL)


_KeyVariable = Annotated[str | None, _option("NAME", "The environment variable that holds its key.")]


@dataclass(frozen=True)
class DocumentOptions(OptionGroup):
    battery: Annotated[str | None, _option("ID", "Run only this battery.")] = None
    allow_remote: Annotated[
        bool,
        Option(
            "--allow-remote", help="Let case data go to endpoints off this machine.", rich_help_panel=_PANEL
        ),
    ] = False
    endpoint: Annotated[str | None, _option("URL", "An OpenAI-compatible service that serves --model.")] = (
        None
    )
    model: Annotated[
        list[str] | None, _option("ID", "Test this model in place of the pack's. May be repeated.")
    ] = None
    api_key_env: _KeyVariable = None
    judge_model: Annotated[
        str | None, _option("ID", "Grade with this model in place of the pack's judge.")
    ] = None
    judge_endpoint: Annotated[str | None, _option("URL", "Its service, if that is not --endpoint.")] = None
    judge_api_key_env: _KeyVariable = None
    param: Annotated[
        list[str] | None,
        _option("KEY=VALUE", "For the requests of both, such as max_tokens=800. May be repeated."),
    ] = None
    concurrency: Annotated[int | None, _option("N", "Calls in flight to each of them. By default 8.")] = None
    call_timeout: Annotated[
        float | None, _option("SECONDS", "For one attempt at a call. By default 120.")
    ] = None
    price: Annotated[
        list[str] | None,
        _option("ID=IN/OUT", "A model's prices for a million tokens, such as large=2.5/10. May be repeated."),
    ] = None
    outputs_from: Annotated[
        Path | None, _option("RUN_DIR", "Grade that run's outputs, without calling a model.")
    ] = None

    def arguments(self) -> dict[str, Any]:
        """As `run` takes them."""
        live = dict(vars(self))
        own = {name: live.pop(name) for name in ("battery", "allow_remote", "outputs_from")}
        live |= {"models": live.pop("model"), "params": dict(map(_param, live.pop("param") or ())) or None}
        live["prices"] = dict(map(_price, live.pop("price") or ())) or None
        return own | {"live": {name: value for name, value in live.items() if value is not None}}


def _price(text: str) -> tuple[str, dict[str, float]]:
    if not (parts := re.fullmatch(r"(.+)=(\d*\.?\d+)/(\d*\.?\d+)", text.strip())):
        raise InputError(f'--price takes ID=IN/OUT, such as large=2.5/10, and not "{text}".')
    return parts[1], {"input": float(parts[2]), "output": float(parts[3])}


def _param(text: str) -> tuple[str, Any]:
    key, sign, value = text.partition("=")
    if not sign:
        raise InputError(f'--param takes KEY=VALUE, and "{text}" has no "=".')
    try:
        return key, json.loads(value)
    except ValueError:
        return key, value
