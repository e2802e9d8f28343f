"""Finds the classes that a case file may name: Assay's own, and those of entry points."""

import importlib
import pkgutil
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from importlib.metadata import entry_points
from types import ModuleType
from typing import Any, Generic, TypeVar

from pydantic import GetJsonSchemaHandler, ValidationInfo
from pydantic_core import CoreSchema, core_schema

from validation_assets.records.errors import unknown_name
from validation_assets.records.model import Model

Plugin = TypeVar("Plugin", bound=Model)

_ROOT = __name__.partition(".")[0]


@cache
def _modules_of(package: str) -> list[ModuleType]:
    """A package that sets `RUNS_ELSEWHERE` holds scripts for another interpreter, and is left alone."""
    root = importlib.import_module(package)
    modules = [root]
    if not getattr(root, "RUNS_ELSEWHERE", False):
        for inner in pkgutil.iter_modules(getattr(root, "__path__", []), f"{package}."):
            modules += _modules_of(inner.name)
    return modules


class Registry(Generic[Plugin]):
    """The subclasses of `base` in Assay's `packages`, and in the entry point group `group`.

    The group's name is released and never changes; the packages follow the code.
    A class is known by the default of its field `tag`. As `Annotated[base, registry]` a registry
    reads either the bare name or a mapping that holds the tag.
    """

    def __init__(self, base: type[Plugin], tag: str, *, group: str, packages: Sequence[str]) -> None:
        self.base, self.tag, self.group, self.packages = base, tag, group, packages

    @cached_property
    def classes(self) -> dict[str, type[Plugin]]:
        named = {self.name_of(found): found for found in self._candidates()}
        return dict(sorted((name, found) for name, found in named.items() if name))

    def name_of(self, plugin: type[Plugin]) -> str:
        default = plugin.model_fields[self.tag].default
        return default if isinstance(default, str) else ""

    def choose(self, settings: dict[str, Any]) -> type[Plugin]:
        if self.tag not in settings:
            raise ValueError(f'needs the key "{self.tag}", one of: {", ".join(self.classes)}.')
        if (name := str(settings[self.tag])) not in self.classes:
            raise ValueError(unknown_name(name, f"a {self.tag}", self.classes))
        return self.classes[name]

    def parse(self, value: object, context: dict[str, Any] | None = None) -> Plugin:
        if isinstance(value, self.base):
            return value
        settings = value if isinstance(value, dict) else {self.tag: value}
        return self.choose(settings).model_validate(settings, context=context)

    def _candidates(self) -> Iterator[type[Plugin]]:
        for package in self.packages:
            for module in _modules_of(f"{_ROOT}.{package}"):
                for member in vars(module).values():
                    if isinstance(member, type) and self.base in member.__mro__[1:]:
                        yield member
        for point in entry_points(group=self.group):
            yield point.load()

    def __get_pydantic_core_schema__(self, _source: object, _handler: object) -> CoreSchema:
        def validate(value: object, info: ValidationInfo) -> Plugin:
            return self.parse(value, info.context)

        return core_schema.with_info_plain_validator_function(
            validate,
            serialization=core_schema.plain_serializer_function_ser_schema(self._dump, info_arg=True),
        )

    def _dump(self, plugin: Plugin, info: core_schema.SerializationInfo) -> dict[str, Any]:
        tag = {self.tag: getattr(plugin, self.tag)} if self.tag else {}
        return tag | plugin.model_dump(mode=info.mode, exclude_defaults=info.exclude_defaults)

    def __get_pydantic_json_schema__(self, _schema: CoreSchema, handler: GetJsonSchemaHandler) -> Any:
        choices: list[Any] = [{"enum": list(self.classes)}] if self.tag else []
        for plugin in self.classes.values():
            plugin.model_rebuild()
            choices.append(handler(plugin.__pydantic_core_schema__))
        return {"anyOf": choices}
