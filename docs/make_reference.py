"""Writes reference.md from the classes that read case files. Run it with `make docs`."""

import inspect
import json
import types
import typing
from pathlib import Path

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from validation_assets.backends.base import BACKENDS, Backend
from validation_assets.case.case import Case
from validation_assets.case.pack import Pack
from validation_assets.checks.base import CHECKS, Check
from validation_assets.data.base import SOURCES, Source
from validation_assets.records.execution import Execution
from validation_assets.records.registry import Registry
from validation_assets.stats.metrics import METRIC_CLASSES, Metric

PAGE = Path(__file__).with_name("reference.md")
_WORDS = {
    str: "text",
    int: "integer",
    float: "number",
    bool: "true or false",
    Path: "path",
    typing.Any: "any",
}
_INTERNAL = {"pack", "origin"}


class Reference:
    def __init__(self):
        self.titles = {Source: "Data sources", Backend: "Backends", Check: "Checks"}
        self.waiting = []

    def page(self):
        parts = ["# Reference", "Generated from the code by `make docs`."]
        for title, model in {"Case": Case, "Pack": Pack, "Profile": Execution}.items():
            parts += [f"## {title}", *self.entry(model, _INTERNAL)]
        parts += ["## Data sources", "A case's `data` is the source whose key it has."]
        for name, source in SOURCES.classes.items():
            parts += [f"### data: {name}", *self.entry(source)]
        parts += [
            "## Backends",
            "Write the name alone, or `{backend: NAME, ...}`. Each takes its own `name`.",
        ]
        for name, backend in BACKENDS.classes.items():
            parts += [f"### backend: {name}", *self.entry(backend, {"backend", "name"})]
        when = self.kind(Check.model_fields["when"].annotation)
        parts += ["## Checks", f"Write the name alone, or `{{check: NAME, ...}}`. Each takes `when`: {when}."]
        for name, check in sorted(CHECKS.classes.items(), key=lambda item: item[1].family):
            traits = [f"Family `{check.family}`", f"kind `{check.kind}`"]
            traits += ["runs by default"] * check.default + ["a review can settle it"] * check.reviewable
            parts += [f"### {name}", ", ".join(traits) + ".", *self.entry(check, {"check", "when"})]
        parts += ["## Metrics", *self.metrics(), "## Parts"]
        while self.waiting:
            model = self.waiting.pop(0)
            parts += [f"### {self.titles[model]}", *self.entry(model)]
        return "\n\n".join(part for part in parts if part) + "\n"

    def metrics(self):
        rows = ["| Name | Tasks | Better | Default margin | Meaning |", "|---|---|---|---|---|"]
        for name, metric in METRIC_CLASSES.classes.items():
            declared = {key: field.default for key, field in metric.model_fields.items()}
            cells = [
                f"`{name}{'@VALUE' * ('parameter' in declared)}`",
                ", ".join(declared["tasks"]),
                "higher" if declared["higher_is_better"] else "lower",
                format(declared["margin"], ".0%" if declared["relative"] else "g"),
                " ".join((metric.__doc__ or "").split()),
            ]
            rows.append(f"| {' | '.join(cells)} |")
        usage = "Write `NAME`, or `NAME@VALUE` for a metric with a parameter."
        return [usage, "\n".join(rows), "### Your own metric", *self.entry(Metric)]

    def entry(self, model, hidden=()):
        model.model_rebuild()
        rows = []
        for name, field in model.model_fields.items():
            if name not in hidden:
                meaning = " ".join((field.description or "").split()).replace("|", r"\|")
                kind = self.kind(field.annotation, field.metadata)
                rows.append(f"| `{field.alias or name}` | {kind} | {_default(field)} | {meaning} |")
        table = "\n".join(["| Key | Type | Default | Meaning |", "|---|---|---|---|", *rows]) if rows else ""
        return [inspect.cleandoc(model.__doc__ or ""), table]

    def kind(self, annotation, metadata=()):
        origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
        registry = next((each for each in metadata if isinstance(each, Registry)), None)
        if registry and annotation not in self.titles:
            return " or ".join(map(self.kind, registry.classes.values()))
        if origin is typing.Annotated:
            return self.kind(arguments[0], arguments[1:])
        if origin in (typing.Union, types.UnionType):
            return " or ".join(dict.fromkeys(self.kind(each) for each in arguments if each is not type(None)))
        if origin is typing.Literal:
            return ", ".join(f"`{each}`" for each in arguments)
        if origin in (tuple, list):
            return f"list of {self.kind(arguments[0])}"
        if origin is dict:
            return f"map to {self.kind(arguments[1])}"
        if isinstance(annotation, type) and issubclass(annotation, BaseModel):
            if annotation not in self.titles:
                taken = annotation.__name__ in (*self.titles.values(), "Case", "Pack", "Profile")
                self.titles[annotation] = annotation.__name__ + " settings" * taken
                self.waiting.append(annotation)
            return f"[{self.titles[annotation]}](#{self.titles[annotation].lower().replace(' ', '-')})"
        return _WORDS.get(annotation, "text")


def _default(field):
    if field.is_required():
        return "required"
    if field.default_factory or isinstance(field.default, BaseModel) or field.default in (None, (), ""):
        return ""
    return f"`{json.dumps(to_jsonable_python(field.default), ensure_ascii=False)}`"


if __name__ == "__main__":
    PAGE.write_text(Reference().page(), encoding="utf-8")
