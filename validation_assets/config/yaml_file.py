"""Reads a YAML file as people type it, and reports its errors with file and line."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from validation_assets.config.messages import Location, dotted, explain
from validation_assets.records import limits
from validation_assets.records.errors import InputError

Settings = TypeVar("Settings", bound=BaseModel)

_TAG = "tag:yaml.org,2002:"
_HINTS = {
    "'\\t'": " Indent with spaces, not tabs.",
    "another document": ' Remove the "---", or give each part a file of its own.',
    "mapping values are not allowed": ' Check the indentation, and put text that holds ": " in quotes.',
}
_LABEL_KEYS = ("name", "release", "version", "model_version")
_PLAIN_TAGS = ("null", "bool", "int", "float", "str", "seq", "map")


class _Loader(yaml.SafeLoader):
    """YAML 1.2 scalars: `1e6` is a number, while `Yes`, `NO`, `007`, `12:30` and dates stay text."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        for key, value in node.value:
            # As a number, version 1.10 would be 1.1, and would share that version's results.
            if key.value in _LABEL_KEYS and value.tag == f"{_TAG}float":
                value.tag = f"{_TAG}str"
        return super().construct_mapping(node, deep)

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            if node.tag.removeprefix(_TAG) not in _PLAIN_TAGS:
                raise ValueError(f'the tag "{node.tag.replace(_TAG, "!!")}" is not read')
            value = super().construct_object(node, deep)
            # JSON writes a character beyond 16 bits as two escapes, which PyYAML leaves apart.
            return (
                value.encode("utf-16", "surrogatepass").decode("utf-16") if isinstance(value, str) else value
            )
        except (ValueError, LookupError) as error:
            raise yaml.MarkedYAMLError(problem=str(error)[:100], problem_mark=node.start_mark) from None


class _Dumper(yaml.SafeDumper):
    """Quotes any text that either version of YAML would read as something else."""

    def represent_mapping(self, tag: str, mapping: Any, flow_style: bool | None = None) -> yaml.MappingNode:
        return super().represent_mapping(tag, mapping, flow_style=False)  # a key a line; lists stay inline


for _name, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]*(_[0-9]{3})*)",
    "float": r"[-+]?(([0-9]+\.[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+|\.inf)",
    "merge": r"<<",
}.items():
    for _side in (_Loader, _Dumper):
        _side.add_implicit_resolver(_TAG + _name, re.compile(f"^(?:{_pattern})$"), None)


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


def yaml_text(data: Any) -> str:
    """Text that `read_yaml` reads back as `data`."""
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None)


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
        hint = next((hint for sign, hint in _HINTS.items() if sign in str(error.problem)), "")
        problem = str(error.problem).removeprefix("but ")
        raise InputError(f"{name}:{line}  This is not valid YAML: {problem}.{hint}") from None
    except yaml.reader.ReaderError as error:
        if error.encoding == "unicode":
            raise InputError(f"{name} holds the control character U+{error.character:04X}.") from None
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
