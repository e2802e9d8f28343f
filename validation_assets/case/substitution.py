"""Puts the user's own prepare function and backend in place of those that a case names."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter, ValidationError

from validation_assets.backends.base import BACKENDS, Backend
from validation_assets.case.case import Case
from validation_assets.config.messages import argument_error
from validation_assets.config.user_code import ImportPath, import_object
from validation_assets.data.base import SOURCES
from validation_assets.records.errors import InputError
from validation_assets.records.model import as_name

Choice = str | Mapping[str, Any] | None


@dataclass(frozen=True)
class Substitution:
    prepare: str | None = None
    backend: Backend | None = None
    regressor: Backend | None = None

    @classmethod
    def of(
        cls, prepare: str | Callable[..., Any] | None, backend: Choice, regressor: Choice
    ) -> "Substitution":
        return cls(_import_path(prepare), _backend(backend, "backend"), _backend(regressor, "regressor"))

    def applied_to(self, settings: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(data := settings.get("data"), dict):
            return settings
        if self.prepare and any(
            "prepare" in SOURCES.classes[key].model_fields for key in data if key in SOURCES.classes
        ):
            settings = settings | {"data": data | {"prepare": self.prepare}}
        own = self.regressor if self.regressor and _is_regression(data) else self.backend
        return _with_backend(settings, own) if own else settings

    def refuse_if_idle(self, cases: Sequence[Case]) -> None:
        if self.prepare and not any(hasattr(case.data, "prepare") for case in cases):
            raise InputError('--prepare would do nothing: no case has "generate" or "tables" as its data.')
        if self.regressor and not any(self.regressor in case.backends for case in cases):
            raise InputError("--regressor would do nothing: no case declares the task regression.")


def _import_path(prepare: str | Callable[..., Any] | None) -> str | None:
    if prepare is None:
        return None
    if callable(prepare):
        path = f"{getattr(prepare, '__module__', '')}:{getattr(prepare, '__qualname__', '')}"
        with suppress(InputError):
            if import_object(path) is prepare:
                return path
        raise InputError(
            "prepare must be a function at the top level of a module, so that a run can name it."
        )
    try:
        path = TypeAdapter(ImportPath).validate_python(prepare)
    except ValidationError:
        raise InputError(
            f'--prepare: "{prepare}" is not an import path. Write package.module:name.'
        ) from None
    import_object(path)
    return path


def _backend(choice: Choice, option: str) -> Backend | None:
    if choice is None:
        return None
    if isinstance(choice, str) and ({":", "."} & set(choice)):
        choice = {"backend": "sklearn", "estimator": choice, "name": as_name(choice.rpartition(":")[2])}
    settings = dict(choice) if isinstance(choice, Mapping) else {"backend": choice}
    try:
        return BACKENDS.parse(settings)
    except ValidationError as error:
        raise InputError(
            *(f"--{option}: {each}" for each in argument_error(error, settings).problems)
        ) from None
    except ValueError as error:
        raise InputError(f"--{option}: {error}") from None


def _is_regression(data: dict[str, Any]) -> bool:
    # A fault in the data is left for the case to report, with its line.
    with suppress(ValueError):
        return getattr(SOURCES.parse(data), "task", None) == "regression"
    return False


def _with_backend(settings: dict[str, Any], own: Backend) -> dict[str, Any]:
    """Incumbents and baselines stay, since they are what the backend is compared with."""
    checks, swap, listed = (settings.get(key) for key in ("checks", "swap", "backends"))
    sections = [
        each for each in (swap, *(checks if isinstance(checks, list) else ())) if isinstance(each, dict)
    ]
    kept = ["dummy", *(section.get(role) for section in sections for role in ("incumbent", "baseline"))]
    if not isinstance(listed, list):
        listed = list(Case.model_fields["backends"].default)
    others = [each for each in listed if _name(each) in kept and _name(each) != own.name]
    changes: dict[str, Any] = {"backends": [*others, own]}
    if isinstance(swap, dict):
        changes["swap"] = swap | {"candidate": own.name}
    if isinstance(checks, list):
        changes["checks"] = [
            each | {"backends": [own.name]} if isinstance(each, dict) and "backends" in each else each
            for each in checks
        ]
    return settings | changes


def _name(backend: object) -> object:
    return backend.get("name", backend.get("backend")) if isinstance(backend, dict) else backend
