"""Reads Invariant's `invariant.toml` as a gate case."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from validation_assets.capabilities.gate.configuration.gate_case import GateCase
from validation_assets.config.messages import dotted, explain
from validation_assets.config.text_file import read_text
from validation_assets.config.yaml_file import shown_path
from validation_assets.records.errors import InputError, unknown_name

_SEEDS = 5
_DATA = {
    "metadata": "metadata",
    "row_id": "id",
    "group_key": "group",
    "time_key": "time",
    "split_function": "split_function",
    "split_seed": "seeds",
    "read": "read",
}
_TABLES = {
    "target": (*_DATA, "protocol", "preprocess_function", "manifests", "unseen", "python", "timeout"),
    "review": ("base_ref",),
    "checks": ("required", "regression_tests"),
}


def read_invariant_toml(path: Path) -> GateCase:
    name = shown_path(path)
    try:
        document = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{name}  This is not valid TOML: {error}.") from None
    settings: dict[str, Any] = {}
    try:
        settings = _as_case(_flattened(document))
        return GateCase.model_validate(settings)
    except InputError as error:
        raise InputError(*(f"{name}  {problem}" for problem in error.problems)) from None
    except ValidationError as error:
        problems = explain(error, settings)
        raise InputError(*(f"{name}  {_their_name(at)}: {text}" for at, text in problems)) from None


def _flattened(document: dict[str, Any]) -> dict[str, Any]:
    flat, problems = {"invariants": document.pop("invariants", {})}, []
    tables = [(table, document.pop(table, {})) for table in _TABLES]
    for table, entries in [*tables, ("", document)]:
        if not isinstance(entries, dict):
            raise InputError(f"{table}: should be a table, written as [{table}].")
        known = _TABLES[table or "target"]
        for key, value in entries.items():
            if key not in known:
                choices = known if table else (*known, *_TABLES, "invariants")
                problems.append(f"{table or 'top level'}: {unknown_name(key, 'a setting here', choices)}")
            elif flat.setdefault(key, value) != value:
                problems.append(f"{key}: has one value at the top level and another under [target].")
    if problems:
        raise InputError(*problems)
    return flat


def _as_case(flat: dict[str, Any]) -> dict[str, Any]:
    if type(seed := flat.get("split_seed", 0)) is not int:
        raise InputError(f"split_seed: should be a whole number, but is {seed!r}.")
    if not flat.keys() & {"group_key", "time_key"}:
        raise InputError("group_key: is required. It is the column that names the unit, such as the patient.")
    flat["split_seed"] = list(range(seed, seed + _SEEDS))
    data = {ours: flat.pop(theirs) for theirs, ours in _DATA.items() if theirs in flat}
    return {"data": data, "gate": flat}


def _their_name(at: tuple[str | int, ...]) -> str:
    if len(at) < 2:
        return "target"
    theirs = {ours: theirs for theirs, ours in _DATA.items()}
    return dotted([theirs.get(str(at[1]), at[1]), *at[2:]])
