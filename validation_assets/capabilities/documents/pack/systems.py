"""A pack's systems and judges as the settings of backends and of a judge."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from validation_assets.capabilities.documents.backends.chat import Tool
from validation_assets.capabilities.documents.live import Live
from validation_assets.capabilities.documents.pack import schema
from validation_assets.capabilities.documents.pack.bank import recorded_outputs
from validation_assets.capabilities.documents.pack.files import PackFiles
from validation_assets.records.errors import InputError, unknown_name
from validation_assets.records.model import as_name

STAND_INS = ("echo", "recorded")
_OF_STAND_INS = ("suppress", "tools_to_call", "protocol", "reference_key")
_OF_THE_ENDPOINT = {"entra_id", "concurrency", "timeout", "retries", "api_key_env", "prices"}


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


def oddities(
    systems: Collection[schema.System], axes: schema.Axes, cases: Collection[schema.CaseFile]
) -> Iterator[str]:
    """Warnings about tools. Breaking one that does not exist would make any agent look robust."""
    known = {name for case in cases for name in case.mocks}
    for system in systems:
        for tool in _tools(system):
            known.add(str(tool.get("name")))
            for key in (key for key in tool if key not in (*Tool.model_fields, "type")):
                yield f'suts.yaml: "{key}" is not a setting of a tool. It is ignored.'
    named = [name for level in axes.tool_availability for name in level.remove]
    for name in (*named, *(level.tool for level in axes.tool_response)):
        if name and name not in known:
            yield f"perturbations.yaml: {unknown_name(name, 'a tool of this pack', sorted(known))}"


def _tools(system: schema.System) -> list[dict[str, Any]]:
    """OpenAI's own form wraps each tool in "function"."""
    tools: list[Any] = [{"name": tool} if isinstance(tool, str) else tool for tool in system.tools]
    return [tool["function"] if isinstance(tool.get("function"), dict) else tool for tool in tools]


def _chat(system: schema.System, endpoint: dict[str, Any]) -> dict[str, Any]:
    settings = {"backend": "chat", "endpoint": endpoint, "system_prompt": system.binding.system_prompt}
    if system.kind == "agent":
        tools = [{key: tool[key] for key in tool if key in Tool.model_fields} for tool in _tools(system)]
        return settings | {"tools": tools} | system.model_dump(include={"max_turns"}, exclude_none=True)
    return settings


def _endpoint(binding: schema.Binding, owner: str) -> dict[str, Any]:
    if not binding.endpoint or not binding.model_id:
        raise InputError(f'{owner}: its binding needs "endpoint" and "model_id".')
    own = {"url": binding.endpoint, "model": binding.model_id, "version": binding.model_version}
    return own | {"params": binding.params} | binding.model_dump(include=_OF_THE_ENDPOINT, exclude_none=True)
