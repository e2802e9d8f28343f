"""A scenario as the fields of its page, and back.

Relationships and effects name a field by its position, so that renaming a field breaks neither. A problem
begins with its field; in a row, that is `<table>.<column>.<position>`.
"""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any

from validation_assets.capabilities.truth.generators.effect import Effect
from validation_assets.capabilities.truth.generators.feature import Feature
from validation_assets.capabilities.truth.scenario import Scenario
from validation_assets.records.errors import InputError
from validation_assets.records.grouping import spelled
from validation_assets.records.model import as_name
from validation_assets.workbench.form import Form, as_number, comma_list, filled
from validation_assets.workbench.labels import mistakes_in

Row = dict[str, str]

_SENTENCES = ("description", "entity", "row", "known_at_decision", "mechanism", "drafted_by")
_SIZES = ("rows", "predictors", "seed")
_OF_A_NUMBER = ("mean", "scale", "decimals")
_SHAPES = ("linear", "quadratic", "threshold", "interaction", "category")
_CLOCK = re.compile(r"\d:\d")
_CELL_OF_KEY = {"range": "low", "distribution": "shape"}
_TABLES = {
    "field": (
        "name",
        "description",
        "unit",
        "shape",
        "mean",
        "sd",
        "low",
        "high",
        "decimals",
        "categories",
        "missing",
    ),
    "link": ("field", "other", "correlation"),
    "effect": ("field", "shape", "weight", "above", "other", "weights", "favours"),
}


def form_of(scenario: Scenario) -> Form:
    outcome, place = scenario.outcome, {name: at for at, name in enumerate(scenario.features)}
    values: dict[str, Any] = {name: getattr(scenario, name) for name in ("name", *_SENTENCES, *_SIZES)}
    values |= {name: spelled(getattr(outcome, name)) for name in (*_OF_A_NUMBER, "rate", "noise", "unit")}
    values |= {"outcome": outcome.name, "task": outcome.task, "assumptions": "\n".join(scenario.assumptions)}
    values["classes"] = (
        _listed(dict(outcome.classes)) if outcome.task == "binary" else _paired(outcome.classes)
    )
    rows: dict[str, list[dict[str, Any]]] = {
        "field": [_field_row(name, feature) for name, feature in scenario.features.items()],
        "link": [
            {"field": place[name], "other": place[other], "correlation": value}
            for name, feature in scenario.features.items()
            for other, value in feature.correlated.items()
        ],
        "effect": [_effect_row(effect, place) for effect in outcome.effects],
    }
    for table, columns in _TABLES.items():
        for column in columns:
            cells = (row.get(column) for row in rows[table])
            values[f"{table}.{column}"] = ["" if cell is None else spelled(cell) for cell in cells]
    return Form.of(values)


def tables_of(form: Form) -> dict[str, list[Row]]:
    """The rows to show: those of the form, and an empty one to fill in."""
    tables = {table: form.rows(table, columns) for table, columns in _TABLES.items()}
    for table, rows in tables.items():
        if not rows or _is_used(rows[-1]):
            rows.append(dict.fromkeys(_TABLES[table], ""))
    return tables


def scenario_of(form: Form) -> Scenario:
    """Nothing that was typed is left out, unless its row is ticked as removed. Raises `InputError`."""
    tables = _kept_rows(form)
    names = _names(tables)
    features = {name: _feature(tables["field"][int(at)], int(at)) for at, name in names.items()}
    for at, row in tables["link"].items():
        if not row["other"]:
            raise InputError(f'link.other.{at}: Choose the field that "{names[row["field"]]}" moves with.')
        own = features[names[row["field"]]].setdefault("correlated", {})
        if names[row["other"]] in own:
            raise InputError(f"link.other.{at}: These two fields have a relationship already.")
        own[names[row["other"]]] = as_number(row["correlation"])
    settings: dict[str, Any] = {name: form[name].strip() for name in _SENTENCES}
    settings |= {name: as_number(form[name]) for name in _SIZES}
    settings |= {
        "name": form["name"].strip() and as_name(form["name"].strip()),
        "assumptions": [line.strip() for line in form["assumptions"].splitlines() if line.strip()],
        "features": features,
        "outcome": _outcome(form, tables["effect"], names),
    }
    try:
        return Scenario.of(filled(settings))
    except InputError as error:
        raise InputError(*(_at_its_cell(problem, tables, names) for problem in error.problems)) from None


def _is_used(row: Row) -> bool:
    """A shape is always chosen, so it shows no intent."""
    return any(value.strip() for column, value in row.items() if column != "shape")


def _kept_rows(form: Form) -> dict[str, dict[int, Row]]:
    """By position. A relationship or an effect goes with a field that is removed."""
    removed = form.every("removed")

    def is_kept(table: str, at: int, row: Row) -> bool:
        about = [row.get("field"), row["other"] if table == "link" else None]
        return (
            _is_used(row)
            and f"{table}.{at}" not in removed
            and all(f"field.{each}" not in removed for each in about)
        )

    return {
        table: {at: row for at, row in enumerate(rows) if is_kept(table, at, row)}
        for table, rows in tables_of(form).items()
    }


def _names(tables: dict[str, dict[int, Row]]) -> dict[str, str]:
    """Of the fields, by position. Raises `InputError` unless every row has the fields that it needs."""
    names = {str(at): row["name"].strip() for at, row in tables["field"].items()}
    for table in ("link", "effect"):
        for at, row in tables[table].items():
            if not row["field"]:
                raise InputError(f"{table}.field.{at}: Choose its field, or tick “Remove”.")
            names = dict.fromkeys(filter(None, [row["field"], row["other"] * (table == "link")]), "") | names
    for position, name in sorted(names.items()):
        if not name:
            raise InputError(f"field.name.{position}: Give this field a name, or tick “Remove”.")
        if list(names.values()).count(name) > 1:
            raise InputError(f'field.name.{position}: Two fields are named "{name}". Rename one.')
    if not names:
        raise InputError("field.name.0: Add at least one field.")
    return {str(at): names[str(at)] for at in tables["field"]}


def _at_its_cell(problem: str, tables: dict[str, dict[int, Row]], names: dict[str, str]) -> str:
    """The specification names a place by its keys, and the page by its rows."""
    cells = {"outcome.name": "outcome", "outcome.effects": "effect.field.0"}
    for at, name in names.items():
        cells[f"features.{name}"] = f"field.name.{at}"
        for key in (*_TABLES["field"], *_CELL_OF_KEY):
            cells[f"features.{name}.{key}"] = f"field.{_CELL_OF_KEY.get(key, key)}.{at}"
    for position, row in tables["link"].items():
        cells[f"features.{names[row['field']]}.correlated.{names[row['other']]}"] = (
            f"link.correlation.{position}"
        )
    for index, position in enumerate(tables["effect"]):
        cells[f"outcome.effects[{index}]"] = f"effect.shape.{position}"
        cells |= {f"outcome.effects[{index}].{key}": f"effect.{key}.{position}" for key in _TABLES["effect"]}
    for key in sorted(cells, key=len, reverse=True):
        if problem.startswith((f"{key}:", f"{key}.", f"{key}[")):
            return f"{cells[key]}: {problem.removeprefix(key).partition(': ')[2]}"
    return problem


def at_the_field_named(problem: str, form: Form) -> str:
    """A problem of the whole table is shown at the first field that it names, unless it has a place."""
    named = [
        at for at, name in enumerate(form.every("field.name")) if name and f'"{name.strip()}"' in problem
    ]
    return f"field.name.{named[0]}: {problem}" if named and not mistakes_in([problem])[0].field else problem


def _field_row(name: str, feature: Feature) -> dict[str, Any]:
    low, high = feature.range or (None, None)
    shape = "category" if feature.categories else feature.distribution
    own = {"name": name, "shape": shape, "low": low, "high": high, "categories": _paired(feature.categories)}
    return feature.model_dump() | own


def _effect_row(effect: Effect, place: dict[str, int]) -> dict[str, Any]:
    fields = dict(zip(("field", "other"), map(place.get, effect.features), strict=False))
    shape = next(shape for shape in _SHAPES if getattr(effect, shape))
    return effect.model_dump() | fields | {"shape": shape, "weights": _paired(effect.weights.items())}


def _feature(row: Row, at: int) -> dict[str, Any]:
    feature: dict[str, Any] = {name: row[name].strip() for name in ("description", "unit")}
    feature["missing"] = as_number(row["missing"])
    if row["shape"] == "category":
        if not (categories := _pairs(row["categories"], f"field.categories.{at}")):
            raise InputError(f'field.categories.{at}: List the categories of "{row["name"]}".')
        return filled(feature | {"categories": categories})
    numbers = ("decimals",) if row["shape"] == "uniform" else ("decimals", "mean", "sd")
    ends = [as_number(row["low"]), as_number(row["high"])]
    if ends.count(None) == 1:
        absent = "low" if ends[0] is None else "high"
        raise InputError(f"field.{absent}.{at}: Give both a lowest and a highest value, or neither.")
    feature |= {"distribution": row["shape"], "range": None if None in ends else ends}
    return filled(feature | {name: as_number(row[name]) for name in numbers})


def _outcome(form: Form, rows: dict[int, Row], names: dict[str, str]) -> dict[str, Any]:
    task = form["task"]
    outcome: dict[str, Any] = {
        "name": form["outcome"].strip(),
        "task": task,
        "noise": as_number(form["noise"]),
    }
    if task == "regression":
        outcome |= {name: as_number(form[name]) for name in _OF_A_NUMBER} | {"unit": form["unit"].strip()}
    elif task == "binary":
        if re.search(r":\s*[\d.]+\s*(,|$)", form["classes"]):
            raise InputError(
                "classes: Give just the two names, the positive last. Its share goes in “Positive share”."
            )
        outcome |= {"classes": comma_list(form["classes"], "classes"), "rate": as_number(form["rate"])}
    else:
        outcome["classes"] = _pairs(form["classes"], "classes")
    return filled(outcome | {"effects": [_effect(row, at, names, task) for at, row in rows.items()]})


def _effect(row: Row, at: int, names: dict[str, str], task: str) -> dict[str, Any]:
    shape, name = row["shape"] or _SHAPES[0], names[row["field"]]
    effect: dict[str, Any] = {
        shape: name,
        "favours": row["favours"].strip() if task == "multiclass" else None,
    }
    if shape == "category":
        effect["weights"] = _pairs(row["weights"], f"effect.weights.{at}")
    else:
        effect["weight"] = as_number(row["weight"])
    if shape == "threshold":
        effect["above"] = as_number(row["above"])
    if shape == "interaction":
        if row["other"] not in names:
            raise InputError(f'effect.other.{at}: Choose the named field that "{name}" interacts with.')
        effect[shape] = [name, names[row["other"]]]
    return filled(effect)


def _pairs(text: str, field: str) -> dict[str, Any]:
    """From `north: 0.6, south: 0.4`. A name without a number counts 1."""
    written = comma_list(text, field)
    if unclear := next((each for each in written if _CLOCK.search(each) and ": " not in each), None):
        raise InputError(
            f'{field}: "{unclear}" may be a name, or a name and its number. Put a colon and a space before '
            f'each number, as in "{unclear}: 1".'
        )
    entries = [entry.rpartition(":") if ":" in entry else (entry, "", "1") for entry in written]
    names = [name.strip() for name, _, _ in entries]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f'{field}: Two entries are named "{repeated[0]}".')
    if any(name.strip().isdecimal() and not colon for name, colon, _ in entries) and ":" in text:
        raise InputError(
            f'{field}: In "{text}", write decimals with a point, and give every name its number.'
        )
    return {name.strip(): as_number(value) for name, _, value in entries}


def _paired(pairs: Iterable[tuple[str, float]]) -> str:
    return _listed(f"{name}: {spelled(value)}" for name, value in pairs)


def _listed(entries: Iterable[str]) -> str:
    def quoted(entry: str) -> str:
        csv.writer(line := io.StringIO(), lineterminator="").writerow([entry])
        return line.getvalue()

    return ", ".join(map(quoted, entries))
