"""Answers a mistyped keyword with the keywords of the function that was called."""

import inspect
from collections.abc import Callable, Iterable

from validation_assets.records.errors import InputError, unknown_name
from validation_assets.records.execution import Execution

_EVERYDAY = ("device", "jobs", "timeout", "retry_failed", "smoke", "profile")


def refuse_unknown(function: Callable[..., object], extra: Iterable[str]) -> None:
    """`extra` are the keywords that `function` passes on as execution settings."""
    parameters = inspect.signature(function).parameters.values()
    own = [each.name for each in parameters if each.kind is not each.VAR_KEYWORD]
    noun, known = f"a keyword of {function.__name__}()", {*Execution.model_fields, *_EVERYDAY}
    if problems := [unknown_name(name, noun, [*own, *_EVERYDAY]) for name in extra if name not in known]:
        raise InputError(*problems)
