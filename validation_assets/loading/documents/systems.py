"""A pack's systems and judges as the settings of backends and of a judge."""

from collections.abc import Sequence
from typing import Any

from validation_assets.loading.documents import schema
from validation_assets.loading.documents.bank import recorded_outputs
from validation_assets.loading.documents.files import PackFiles
from validation_assets.loading.live import Live
from validation_assets.records.errors import InputError
from validation_assets.records.model import as_name

_OF_STAND_INS = ("suppress", "tools_to_call", "protocol", "reference_key")
_PATIENCE = {"entra_id", "concurrency", "timeout", "retries", "api_key_env"}


def backend_settings(
    system: schema.System, files: PackFiles, cases: Sequence[schema.CaseFile]
) -> dict[str, Any]:
    binding, params, named = system.binding, system.binding.params, {"name": as_name(system.id)}
    if binding.callable:
        threads = binding.model_dump(include={"concurrency"}, exclude_none=True)
        return named | {"backend": "callable", "function": binding.callable} | threads
    if params.get("protocol") == "recorded":
        outputs = recorded_outputs(files, cases, str(params.get("reference_key", "output")))
        return named | {"backend": "recorded", "outputs": outputs}
    if binding.model_id == "fake":
        tools = params.get("tools_to_call") or () if system.kind == "agent" else None
        return named | {"backend": "echo", "suppress": params.get("suppress"), "tools_to_call": tools}
    if "protocol" in params:
        raise InputError(
            f'{system.id}: Assay does not speak the protocol "{params["protocol"]}". '
            "Call it from a Python function, and name that as the binding's callable."
        )
    return _chat(system, _endpoint(binding, system.id)) | named


def live_backends(system: schema.System, live: Live) -> list[dict[str, Any]]:
    """The models that the command names, with the prompt, tools and request parameters of `system`."""
    params = {key: value for key, value in system.binding.params.items() if key not in _OF_STAND_INS}
    return [
        _chat(system, live.endpoint_settings(model, params)) | {"name": as_name(model)}
        for model in live.models
    ]


def judge_settings(entry: schema.JudgeEntry, live: Live) -> dict[str, Any]:
    endpoint: dict[str, Any] | None
    if live.judge_model:
        endpoint = live.judge_settings(entry.binding.params if entry.kind != "fake" else {})
    else:
        endpoint = None if entry.kind == "fake" else _endpoint(entry.binding, entry.id)
    own = entry.model_dump(include={"id", "version", "calibration_fraction"})
    return own | {"endpoint": endpoint, "briefing": entry.grading}


def _chat(system: schema.System, endpoint: dict[str, Any]) -> dict[str, Any]:
    settings = {"backend": "chat", "endpoint": endpoint, "system_prompt": system.binding.system_prompt}
    if system.kind == "agent":
        # OpenAI's own form wraps each tool in "function".
        tools = [
            {"name": tool} if isinstance(tool, str) else tool.get("function", tool) for tool in system.tools
        ]
        return settings | {"tools": tools} | system.model_dump(include={"max_turns"}, exclude_none=True)
    return settings


def _endpoint(binding: schema.Binding, owner: str) -> dict[str, Any]:
    if not binding.endpoint or not binding.model_id:
        raise InputError(f'{owner}: its binding needs "endpoint" and "model_id".')
    own = {"url": binding.endpoint, "model": binding.model_id, "version": binding.model_version}
    return own | {"params": binding.params} | binding.model_dump(include=_PATIENCE, exclude_none=True)
