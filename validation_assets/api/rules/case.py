"""The case for one fitted model and a domain. What the command was not told, the domain and the model say."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import ValidationError

from validation_assets.backends.common.portable import Portable
from validation_assets.backends.saved import Saved
from validation_assets.capabilities.rules.domain.file import read_domain
from validation_assets.capabilities.rules.domain.formula import code_of, is_text, parse_formula
from validation_assets.capabilities.rules.domain.schema import Domain, Variable
from validation_assets.capabilities.rules.inputs import Inputs
from validation_assets.capabilities.rules.section import Rules
from validation_assets.case.case import Case
from validation_assets.case.translate import build_case, given
from validation_assets.config.messages import argument_error
from validation_assets.records.errors import InputError, UnsupportedError
from validation_assets.records.grouping import derive_group, spelled


def rules_case(settings: dict[str, Any], backend: dict[str, Any], loaded: Portable | None) -> Case:
    """`settings` are those of a case, and `backend` of its `saved` backend. A model that does not fit the
    table raises `InputError` here, and so before anything runs."""
    settings = given(settings)
    if isinstance(path := settings["rules"]["domain"], str | Path):
        settings["rules"]["domain"] = read_domain(Path(path).resolve())
    try:
        rules = Rules.model_validate(settings["rules"])
        saved = Saved.model_validate({"name": "model"} | given(backend))
        source = Inputs.model_validate(settings["data"] | {"target": rules.domain.target})
    except ValidationError as error:
        raise argument_error(error, settings["rules"] | settings["data"] | backend) from None

    worded = [
        name
        for name, variable in rules.domain.inputs.items()
        if variable.type == "CAT" and name not in source.drop
        if any(
            isinstance(value, str) and value.casefold() not in ("true", "false") for value in variable.values
        )
    ]
    frame = source.model_copy(update={"categorical": (*source.categorical, *worded)}).frame()
    usable = [name for name in frame.columns if name not in (*source.drop, source.id, source.target)]
    categorical = tuple(dict.fromkeys([*source.categorical, *(name for name in worded if name in frame)]))
    declared = (*source.keep, *(name for name in rules.domain.inputs if name in usable))
    model, errors = loaded or saved.load(), list[Exception]()
    target = rules.domain.variables[source.target]
    # A column that looks like an identifier is left out, unless the model turns out to need it.
    # Likewise a derived variable that the table lacks, which only a model that names it can ask for.
    extras = [{}, *filter(None, [_computable(rules.domain, frame)])]
    for keep, derived in product((declared, (*source.keep, *usable)), extras):
        if derived and not any(f'"{name}"' in str(error) for name in derived for error in errors):
            continue
        errors, kept = [], tuple(dict.fromkeys([*keep, *derived]))
        columns = {"keep": kept, "categorical": categorical, "derived": derived}
        for task in _tasks(source, target, frame, saved.classes or _own_classes(model.value)):
            chosen = source.model_copy(update=task | columns)
            try:
                dataset = chosen.dataset_from(chosen.with_derived(frame))
                saved.wrap(model, dataset.facts)
            except (InputError, UnsupportedError) as error:
                errors.append(error)
                continue
            own = {
                "data": chosen,
                "rules": rules,
                "backends": [saved],
                "split": {"by": "none"},
                "default_checks": False,
            }
            return build_case(settings | own)
    # That the model is of the other kind explains least.
    raise InputError(str(min(errors, key=lambda error: "and the task for" in str(error))))


def _own_classes(model: Any) -> Any:
    classes = getattr(model, "classes_", getattr(model, "class_labels", None))
    return () if classes is None else classes


def _computable(domain: Domain, frame: pd.DataFrame) -> dict[str, Variable]:
    """The derived variables that the table lacks but can give, each after those that it reads."""
    found: dict[str, Variable] = {}
    for name, formula in domain.derived.items():
        if name not in frame and parse_formula(formula).names <= {*frame.columns, *found}:
            found[name] = domain.variables[name]
    return found


def _tasks(
    source: Inputs, target: Variable, frame: pd.DataFrame, own_classes: Any
) -> Iterator[dict[str, Any]]:
    """The readings of the target, likeliest first. A function may be either kind, and gets the first."""
    seen = derive_group(frame[source.target], None).dropna().unique() if source.target in frame else []
    listed = [spelled(label) for label in (own_classes if len(own_classes) else target.values or (0, 1))]
    is_subset = set(map(code_of, seen[: len(listed) + 1])) < set(map(code_of, listed))
    classification = {"task": source.task or "classification", "classes": tuple(listed) if is_subset else ()}
    regression = {"task": "regression"}
    if source.task or source.positive:
        yield regression if source.task == "regression" else classification
    elif any(map(is_text, seen[:10])) or (target.type == "CAT" and any(map(is_text, target.values))):
        yield classification
    elif target.type == "CAT" or (len(seen) == 2 and target.width <= 1):
        yield from (classification, regression)
    else:
        yield from (regression, classification)
