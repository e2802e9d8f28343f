"""Reads a YAML file as people type it, and reports its errors with file and line."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from validation_assets.loading.messages import Location, dotted, explain
from validation_assets.records import limits
from validation_assets.records.errors import InputError

Settings = TypeVar("Settings", bound=BaseModel)

_TAG = "tag:yaml.org,2002:"


class _Loader(yaml.SafeLoader):
    """YAML 1.2 scalars: `1e6` is a number, while `Yes`, `NO`, `007`, `12:30` and dates stay text."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012


for _name, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]*(_[0-9]{3})*)",
    "float": r"[-+]?(([0-9]+\.[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+|\.inf)",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(_TAG + _name, re.compile(f"^(?:{_pattern})$"), None)


@dataclass(frozen=True)
class YamlFile:
    path: Path
    data: Any
    lines: dict[Location, int] = field(default_factory=dict)

    def where(self, location: Sequence[str | int]) -> str:
        """`file:line  key.path`, at the deepest part of `location` that the file has."""
        known = tuple(location)
        while known and known not in self.lines:
            known = known[:-1]
        return f"{shown_path(self.path)}:{self.lines.get(known, 1)}  {dotted(location)}".rstrip()

    def parse(self, model: type[Settings]) -> Settings:
        """Validate the whole file. Relative paths in it count from its folder."""
        try:
            return model.model_validate(self.data, context={"folder": self.path.parent})
        except ValidationError as error:
            problems = [f"{self.where(at)}: {text}" for at, text in explain(error, self.data)]
            raise InputError(*problems) from None


def shown_path(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def read_yaml(path: Path) -> YamlFile:
    name = shown_path(path)
    try:
        limits.refuse_above(limits.YAML_BYTES, path.stat().st_size, f"bytes in {name}")
        content = path.read_bytes()
        _refuse_oversized(content, name)
        loader = _Loader(content)
        if (root := loader.get_single_node()) is None:
            return YamlFile(path, {})
        lines = dict(_key_lines(root, (), name))
        return YamlFile(path, loader.construct_document(root), lines)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = " Indent with spaces, not tabs." if "'\\t'" in str(error.problem) else ""
        raise InputError(f"{name}:{line}  This is not valid YAML: {error.problem}.{hint}") from None
    except yaml.reader.ReaderError as error:
        raise InputError(f"{name} is not UTF-8 text ({error.reason}). Save it as UTF-8.") from None


def _refuse_oversized(content: bytes, name: Path) -> None:
    """Measure the document with its aliases expanded, without expanding them."""
    anchored: dict[str, tuple[int, int]] = {}
    open_nodes: list[list[Any]] = []  # anchor, nodes before it, deepest level inside
    nodes = 0
    for event in yaml.parse(content, _Loader):
        depth = len(open_nodes)
        if isinstance(event, yaml.AliasEvent):
            if any(event.anchor == node[0] for node in open_nodes):
                raise InputError(f'{name}: the alias "{event.anchor}" refers to itself.')
            size, height = anchored.get(str(event.anchor), (1, 0))
            nodes, depth = nodes + size, depth + height
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before, depth = open_nodes.pop()
            anchored[anchor] = nodes - before, depth - len(open_nodes)
        elif isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append([event.anchor, nodes, depth + 1])
            nodes += 1
        else:
            nodes += 1
        if open_nodes:
            open_nodes[-1][2] = max(open_nodes[-1][2], depth)
        limits.refuse_above(limits.YAML_DEPTH, depth, f"levels of nesting in {name}")
        limits.refuse_above(limits.YAML_NODES, nodes, f"values in {name}, with its aliases expanded,")


def _key_lines(node: yaml.Node, at: Location, name: Path) -> Iterator[tuple[Location, int]]:
    if isinstance(node, yaml.SequenceNode):
        for position, item in enumerate(node.value):
            yield (*at, position), item.start_mark.line + 1
            yield from _key_lines(item, (*at, position), name)
    elif isinstance(node, yaml.MappingNode):
        seen: dict[str, int] = {}
        for key, value in node.value:
            text, line = str(key.value), key.start_mark.line + 1
            if text in seen and text != "<<":
                raise InputError(f'{name}:{line}  The key "{text}" already stands on line {seen[text]}.')
            seen[text] = line
            yield (*at, text), line
            yield from _key_lines(value, (*at, text), name)
