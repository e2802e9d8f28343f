"""A scenario as the fields of its page, and back.

Relationships and effects name a field by its position, so that renaming a field breaks neither.
"""

import csv
import io
from collections.abc import Iterable
from typing import Any

from validation_assets.capabilities.truth.generators.effect import Effect
from validation_assets.capabilities.truth.generators.feature import Feature
from validation_assets.capabilities.truth.scenario import Scenario
from validation_assets.records.errors import InputError
from validation_assets.records.grouping import spelled
from validation_assets.records.model import as_name
from validation_assets.workbench.choices import comma_list
from validation_assets.workbench.form import Form, as_number, filled

Row = dict[str, str]

_SENTENCES = ("description", "entity", "row", "known_at_decision", "mechanism", "drafted_by")
_SIZES = ("rows", "predictors", "seed")
_OF_A_NUMBER = ("mean", "scale", "decimals")
_SHAPES = ("linear", "quadratic", "threshold", "interaction", "category")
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
        if not rows or rows[-1][_TABLES[table][0]]:
            rows.append(dict.fromkeys(_TABLES[table], ""))
    return tables


def scenario_of(form: Form) -> Scenario:
    """Raises `InputError`."""
    tables = tables_of(form)
    names = {str(at): row["name"].strip() for at, row in enumerate(tables["field"]) if row["name"].strip()}
    features = {name: _feature(tables["field"][int(at)]) for at, name in names.items()}
    _refuse_repeats(list(names.values()), "Two fields are")
    for row in tables["link"]:
        if row["field"] in names and (row["other"] in names or not row["other"]):
            if not row["other"]:
                raise InputError(f'Choose the field that "{names[row["field"]]}" moves with.')
            own = features[names[row["field"]]].setdefault("correlated", {})
            _refuse_repeats([*own, names[row["other"]]], f'Two relationships of "{names[row["field"]]}" are')
            own[names[row["other"]]] = as_number(row["correlation"])
    settings: dict[str, Any] = {name: form[name].strip() for name in _SENTENCES}
    settings |= {name: as_number(form[name]) for name in _SIZES}
    settings |= {
        "name": form["name"].strip() and as_name(form["name"].strip()),
        "assumptions": [line.strip() for line in form["assumptions"].splitlines() if line.strip()],
        "features": features,
        "outcome": _outcome(form, tables["effect"], names),
    }
    return Scenario.of(filled(settings))


def _field_row(name: str, feature: Feature) -> dict[str, Any]:
    low, high = feature.range or (None, None)
    shape = "category" if feature.categories else feature.distribution
    own = {"name": name, "shape": shape, "low": low, "high": high, "categories": _paired(feature.categories)}
    return feature.model_dump() | own


def _effect_row(effect: Effect, place: dict[str, int]) -> dict[str, Any]:
    fields = dict(zip(("field", "other"), map(place.get, effect.features), strict=False))
    shape = next(shape for shape in _SHAPES if getattr(effect, shape))
    return effect.model_dump() | fields | {"shape": shape, "weights": _paired(effect.weights.items())}


def _feature(row: Row) -> dict[str, Any]:
    feature: dict[str, Any] = {name: row[name].strip() for name in ("description", "unit")}
    feature["missing"] = as_number(row["missing"])
    if row["shape"] == "category":
        if not (categories := _pairs(row["categories"])):
            raise InputError(f'List the categories of "{row["name"]}".')
        return filled(feature | {"categories": categories})
    numbers = ("decimals",) if row["shape"] == "uniform" else ("decimals", "mean", "sd")
    ends = [as_number(row["low"]), as_number(row["high"])]
    if ends.count(None) == 1:
        raise InputError(f'Give "{row["name"]}" both a lowest and a highest value, or neither.')
    feature |= {"distribution": row["shape"], "range": None if None in ends else ends}
    return filled(feature | {name: as_number(row[name]) for name in numbers})


def _outcome(form: Form, rows: list[Row], names: dict[str, str]) -> dict[str, Any]:
    task = form["task"]
    outcome: dict[str, Any] = {
        "name": form["outcome"].strip(),
        "task": task,
        "noise": as_number(form["noise"]),
    }
    if task == "regression":
        outcome |= {name: as_number(form[name]) for name in _OF_A_NUMBER} | {"unit": form["unit"].strip()}
    elif task == "binary":
        outcome |= {"classes": comma_list(form["classes"]), "rate": as_number(form["rate"])}
    else:
        outcome["classes"] = _pairs(form["classes"])
    # An effect goes with the field that it is about.
    rows = [row for row in rows if row["field"] in names]
    return filled(outcome | {"effects": [_effect(row, names, task) for row in rows]})


def _effect(row: Row, names: dict[str, str], task: str) -> dict[str, Any]:
    shape, name = row["shape"], names[row["field"]]
    effect: dict[str, Any] = {
        shape: name,
        "favours": row["favours"].strip() if task == "multiclass" else None,
    }
    effect |= (
        {"weights": _pairs(row["weights"])} if shape == "category" else {"weight": as_number(row["weight"])}
    )
    if shape == "threshold":
        effect["above"] = as_number(row["above"])
    if shape == "interaction":
        if row["other"] not in names:
            raise InputError(f'Choose the field that "{name}" interacts with.')
        effect[shape] = [name, names[row["other"]]]
    return filled(effect)


def _pairs(text: str) -> dict[str, Any]:
    """From `north: 0.6, south: 0.4`. A name without a number counts 1."""
    entries = [entry.rpartition(":") if ":" in entry else (entry, "", "1") for entry in comma_list(text)]
    _refuse_repeats([name.strip() for name, _, _ in entries], f'In "{text}", two entries are')
    if any(name.strip().isdecimal() and not colon for name, colon, _ in entries) and ":" in text:
        raise InputError(f'In "{text}", write decimals with a point, and give every name its number.')
    return {name.strip(): as_number(value) for name, _, value in entries}


def _paired(pairs: Iterable[tuple[str, float]]) -> str:
    return _listed(f"{name}: {spelled(value)}" for name, value in pairs)


def _listed(entries: Iterable[str]) -> str:
    def quoted(entry: str) -> str:
        csv.writer(line := io.StringIO(), lineterminator="").writerow([entry])
        return line.getvalue()

    return ", ".join(map(quoted, entries))


def _refuse_repeats(names: list[str], opening: str) -> None:
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f'{opening} named "{repeated[0]}".')
