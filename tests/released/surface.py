"""Describes the product as it is now, in the shape of the files in `facts/`.

A description is `{owner: {member: facts}}`. This is the only module here that may import private modules.
"""

import dataclasses
import inspect
import json
import pkgutil
import typing
from enum import Enum
from pathlib import Path

import pandas as pd
import typer.main
import yaml
from pydantic import BaseModel
from pydantic_core import to_jsonable_python
from typer.testing import CliRunner

import validation_assets
from tests.support import small_table
from validation_assets.backends.base import BACKENDS
from validation_assets.capabilities.documents.live import Live
from validation_assets.capabilities.documents.pack.schema import (
    AcceptanceFile,
    Adjudication,
    Batteries,
    CaseFile,
    Elements,
    Judges,
    Manifest,
    Mocks,
    Perturbations,
    Rubric,
    Systems,
)
from validation_assets.capabilities.gate.configuration.gate_case import GateCase
from validation_assets.capabilities.rules.searchers.base import SEARCHERS
from validation_assets.capabilities.swap.thresholds import Thresholds
from validation_assets.capabilities.truth.generators.base import GENERATORS
from validation_assets.capabilities.truth.scenario import Scenario
from validation_assets.case.pack import Pack
from validation_assets.case.profile import load_execution
from validation_assets.checks.base import CHECKS
from validation_assets.cli.main import app
from validation_assets.data.base import SOURCES
from validation_assets.dossier.hub.disclosures import Disclosure
from validation_assets.records.execution import Execution
from validation_assets.stats.metrics import METRICS
from validation_assets.variants.base import PROBES
from validation_assets.workbench.app import build_app

FACTS = Path(__file__).with_name("facts")
_TAGS = ("check", "backend", "shape", "searcher")


def released(name):
    return yaml.safe_load((FACTS / f"{name}.yaml").read_text(encoding="utf-8"))


def python_api():
    public = {name: getattr(validation_assets, name) for name in validation_assets.__all__}
    public["Result.cases[]"] = typing.get_args(public["Result"].model_fields["cases"].annotation)[0]
    public["gate's result"] = typing.get_type_hints(public["gate"])["return"]
    return _objects(public) | {"run(live=)": _fields(Live)}


def extensions():
    return _objects({path: pkgutil.resolve_name(path) for path in released("import_paths")})


def command_line():
    root = typer.main.get_command(app)
    verbs = {f"assay {name}": verb for name, verb in root.commands.items()}
    return {name: _flags(command) for name, command in ({"assay": root} | verbs).items()}


def workbench():
    routes = {}
    for route in build_app(Path("store")).routes:
        methods = sorted(getattr(route, "methods", None) or ["GET"])
        routes.setdefault(route.path, {}).update({method: {} for method in methods if method != "HEAD"})
    return routes


def case_keys():
    return _keys(_case_schema(), "case")


def other_file_keys():
    files = {
        "thresholds": Thresholds,
        "profile": Execution,
        "pack": Pack,
        "gate": GateCase,
        "scenario": Scenario,
        "disclosure": Disclosure,
        "documents/manifest": Manifest,
        "documents/casebank/schema": Elements,
        "documents/case": CaseFile,
        "documents/mocks": Mocks,
        "documents/rubric": Rubric,
        "documents/adjudication": Adjudication,
        "documents/suts": Systems,
        "documents/judge": Judges,
        "documents/battery": Batteries,
        "documents/perturbations": Perturbations,
        "documents/acceptance": AcceptanceFile,
    }
    described = (_keys(model.model_json_schema(), name) for name, model in files.items())
    return {path: keys for file in described for path, keys in file.items()}


def result_json():
    """The keys of a real result, and those of the parts that it happens to leave empty."""
    table = small_table()
    incumbent, candidate = (
        pd.DataFrame({"id": table.index, "y": (table["label"] == "yes").astype(int), "prediction": chance})
        for chance in ((0.5 + table["a"] / 5).clip(0.05, 0.95), (0.5 + table["a"] / 4).clip(0.05, 0.95))
    )
    result = validation_assets.compare(incumbent, candidate)
    declared = _keys(type(result).model_json_schema(mode="serialization"), "declared")
    found = {path: {key: {} for key in keys} for path, keys in declared.items()}

    def visit(value, path):
        if isinstance(value, list):
            for item in value:
                visit(item, f"{path}[]")
        elif isinstance(value, dict):
            for key, inner in value.items():
                found.setdefault(path, {})[key] = {}
                visit(inner, f"{path}.details({value['check']})" if key == "details" else f"{path}.{key}")

    visit(json.loads(json.dumps(result.to_dict())), "result")
    return found


def names():
    checks = {
        name: {"family": check.family, "kind": check.kind, "default": check.default}
        for name, check in CHECKS.classes.items()
    }
    plain = {
        "backends": BACKENDS.classes,
        "generators": GENERATORS.classes,
        "searchers": SEARCHERS.classes,
        "probes": PROBES.classes,
        "sources": SOURCES.classes,
        "metrics": METRICS,
    }
    defaults = {"backends": {"default": _case_schema()["properties"]["backends"]["default"]}}
    listed = {kind: {name: {} for name in known} for kind, known in plain.items()}
    return {"checks": checks, "defaults": defaults} | listed


def dagster():
    repository = pkgutil.resolve_name("validation_assets.definitions:defs").get_repository_def()
    assets = sorted(repository.asset_graph.asset_nodes, key=lambda node: node.key)
    jobs = sorted(job.name for job in repository.get_all_jobs())
    return {
        "assets": {node.key.to_user_string(): {"group": node.group_name} for node in assets},
        "jobs": {name: {} for name in jobs if not name.startswith("__")},
        "schedules": {each.name: {"job": each.job_name} for each in repository.schedule_defs},
    }


def _objects(named):
    described = {}
    for name, found in named.items():
        if not isinstance(found, type):
            described[f"{name}()"] = _arguments(found) if callable(found) else {}
            continue
        described[name] = _members(found)
        for member, facts in described[name].items():
            if facts.get("is") == "method":
                described[f"{name}.{member}()"] = _arguments(getattr(found, member))
    return described


def _arguments(function):
    arguments = {}
    given = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for position, each in enumerate(given):
        if each.kind is each.VAR_KEYWORD and each.name in ("execution", "options"):
            # Their defaults are those of a profile's keys.
            taken = [*Execution.model_fields, *_arguments(load_execution)]
            arguments = {name: {"keyword": True} for name in taken if name != "**"} | arguments
        elif each.kind in (each.VAR_KEYWORD, each.VAR_POSITIONAL):
            arguments["**" if each.kind is each.VAR_KEYWORD else "*"] = {}
        else:
            facts = {} if each.kind is each.KEYWORD_ONLY else {"position": position}
            facts |= {} if each.kind is each.POSITIONAL_ONLY else {"keyword": True}
            arguments[each.name] = facts | _default(each.default, each.default is each.empty)
    return arguments


def _members(kind):
    if issubclass(kind, Enum):
        return {member.name: {"value": member.value} for member in kind}
    members = {}
    for owner in reversed(kind.__mro__):
        if owner.__module__.partition(".")[0] != "validation_assets":
            continue
        for name in (*inspect.get_annotations(owner), *vars(owner)):
            if name.startswith(("_", "model_config")):
                continue
            value = inspect.getattr_static(kind, name, None)
            if inspect.isfunction(value) or isinstance(value, classmethod | staticmethod):
                members[name] = {"is": "method"}
            elif name in vars(owner) and not hasattr(value, "__get__"):
                members[name] = {"is": "attribute"} | _default(value, False)
            else:
                members[name] = {"is": "attribute"}
            if name in getattr(kind, "__abstractmethods__", ()):
                members[name]["required"] = True
    if issubclass(kind, BaseException):
        members |= {base.__name__: {"is": "base"} for base in kind.__mro__ if base.__module__ == "builtins"}
    return members | _fields(kind)


def _fields(kind):
    fields = {}
    if issubclass(kind, BaseModel):
        for name, field in kind.model_fields.items():
            fields[name] = _default(field.get_default(call_default_factory=True), field.is_required())
    elif dataclasses.is_dataclass(kind):
        for position, field in enumerate(dataclasses.fields(kind)):
            value = field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
            facts = {} if field.kw_only else {"position": position}
            fields[field.name] = facts | _default(value, value is dataclasses.MISSING)
    return fields


def _default(value, required):
    return {"required": True} if required else {"default": to_jsonable_python(value)}


def _flags(command):
    flags = {}
    positional = [each for each in command.params if each.param_type_name == "argument"]
    for each in command.params:
        facts = _default(each.default, each.required)
        if each.multiple or each.nargs == -1:
            facts["many"] = True
        if each in positional:
            flags[f"argument {positional.index(each) + 1}"] = facts
        else:
            flags |= {flag: facts | {"switch": each.is_flag} for flag in (*each.opts, *each.secondary_opts)}
    return flags


def _case_schema():
    return json.loads(CliRunner().invoke(app, ["schema"], catch_exceptions=False).stdout)


def _keys(schema, root):
    """The keys of each mapping in a JSON Schema, by their path in YAML. No class name enters."""
    found = {}

    def forms(node, within):
        if "$ref" in node:
            if node["$ref"] not in within:
                yield from forms(schema["$defs"][node["$ref"].rpartition("/")[2]], (*within, node["$ref"]))
        elif choices := node.get("anyOf") or node.get("oneOf"):
            for choice in choices:
                yield from forms(choice, within)
        else:
            yield node, within

    def facts_of(node, required, within):
        facts = {"required": True} if required else {}
        facts |= {"default": node["default"]} if "default" in node else {}
        choices = [value for form, _ in forms(node, within) for value in form.get("enum", ())]
        return facts | ({"choices": choices} if choices else {})

    def visit(node, path, above):
        for form, within in forms(node, above):
            for item in (form.get("items"), *form.get("prefixItems", ())):
                if isinstance(item, dict):
                    visit(item, f"{path}[]", within)
            if isinstance(form.get("additionalProperties"), dict):
                visit(form["additionalProperties"], f"{path}.*", within)
            if "properties" in form:
                own, required = path + _tag(form, path), form.get("required", ())
                assert own not in found, f"Two mappings share the path {own}."
                keys = form["properties"].items()
                found[own] = {key: facts_of(inner, key in required, within) for key, inner in keys}
                for key, inner in keys:
                    visit(inner, f"{own}.{key}", within)

    visit(schema, root, ())
    return found


def _tag(form, path):
    keys = form["properties"]
    if path == "case.data":
        present = [name for name in SOURCES.classes if name in keys]
        return f"({next((name for name in present if name in form.get('required', ())), present[0])})"
    values = (keys[tag].get("default") for tag in _TAGS if keys.get(tag, {}).get("type") == "string")
    return next((f"({value})" for value in values if value and isinstance(value, str)), "")
