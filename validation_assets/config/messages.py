"""Pydantic's validation errors, reworded for the person who typed the file."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from validation_assets.records.errors import InputError, unknown_name

Location = tuple[str | int, ...]

_NEEDS = {
    "tuple_type": "a list, such as [a, b]",
    "list_type": "a list, such as [a, b]",
    "dict_type": "keys and values",
    "model_type": "keys and values",
}


def dotted(location: Sequence[str | int]) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in location).lstrip(".")


def explain(error: ValidationError, data: Any) -> Iterator[tuple[Location, str]]:
    """Each problem's place in `data`, and a sentence about it."""
    problems = [(_in_the_data(problem, data), problem) for problem in error.errors()]
    for at, problem in problems:
        # A union or a list also complains about the whole when the fault lies in one part.
        if not any(other[: len(at)] == at and other != at for other, _ in problems):
            yield at, _sentence(problem)


def argument_error(error: ValidationError, settings: dict[str, Any]) -> InputError:
    return InputError(*(f"{dotted(at)}: {text}" if at else text for at, text in explain(error, settings)))


def _in_the_data(problem: ErrorDetails, data: Any) -> Location:
    """The location without the labels that pydantic gives to the arms of a union."""
    kept: list[str | int] = []
    for position, part in enumerate(problem["loc"], 1):
        keys = range(len(data)) if isinstance(data, list | tuple) else data if isinstance(data, dict) else ()
        if part in keys:
            data = data[part]
        elif problem["type"] != "missing" or position < len(problem["loc"]):
            continue
        kept.append(part)
    return tuple(kept)


def _sentence(problem: ErrorDetails) -> str:
    kind, value = problem["type"], problem["input"]
    if kind == "missing":
        return "is required."
    if kind in ("too_short", "string_too_short") and value in ("", [], (), {}):
        return "cannot be empty."
    if kind in ("value_error", "unknown_key"):
        return problem["msg"].removeprefix("Value error, ")
    if kind in ("literal_error", "enum"):
        choices = re.findall(r"'([^']*)'", problem["msg"])
        return unknown_name(value, "a choice here", choices)
    wanted = f"should be {_NEEDS[kind]}" if kind in _NEEDS else problem["msg"].removeprefix("Input ")
    return f"{wanted}, but is {'empty' if value is None else repr(value)[:80]}."
