"""Lets verbs share a list of options: a parameter whose type is an `OptionGroup` stands for its fields."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, get_type_hints


class OptionGroup:
    """The base of a dataclass whose fields are Typer options."""


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """`command` with the flat signature that Typer reads."""
    own = _parameters(command)
    groups = {
        name: _parameters(parameter.annotation)
        for name, parameter in own.items()
        if isinstance(parameter.annotation, type) and issubclass(parameter.annotation, OptionGroup)
    }

    @wraps(command)
    def flat(**given: Any) -> None:
        gathered = {
            name: own[name].annotation(**{key: given.pop(key) for key in fields})
            for name, fields in groups.items()
        }
        command(**given, **gathered)

    parameters = [each for name in own for each in groups.get(name, {name: own[name]}).values()]
    flat.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    flat.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return flat


def _parameters(owner: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    hints = get_type_hints(owner, include_extras=True)
    return {
        name: parameter.replace(annotation=hints[name], kind=inspect.Parameter.KEYWORD_ONLY)
        for name, parameter in inspect.signature(owner).parameters.items()
    }
