"""From the fields of the first two steps to a case.

Every key of the case is written out here, and every backend is given by its name alone. That is why nothing
sent by a browser can name a file, an import path or a pickle.
"""

import csv
import shlex
from pathlib import Path
from typing import Any

from validation_assets.backends.base import BACKENDS, Backend
from validation_assets.capabilities.swap.limits import SWAP_LIMITS
from validation_assets.case.case import DEFAULT_BACKENDS
from validation_assets.records.errors import InputError, unknown_name
from validation_assets.records.model import as_name
from validation_assets.workbench.form import Form, as_number, filled
from validation_assets.workbench.shelf import ShelvedTable

_MARKS = ("separator", "encoding", "decimal", "thousands", "sheet", "date_format")
_SKIPS = ("skip_rows", "units_rows", "skip_footer", "latest_year")
_LISTS = ("columns", "missing")
_ROLES = ("target", "task", "positive", "group", "time")
_USES = ("drop", "categorical", "keep")
_SIDES = ("incumbent", "candidate")
LIMITS = tuple(limit.key for limit in SWAP_LIMITS)
READING_FIELDS = (*_MARKS, *_SKIPS, *_LISTS)
ROLE_FIELDS = (*_ROLES, *_USES, "group_pattern", "drop_missing_labels")
DATA_FIELDS = (*READING_FIELDS, *ROLE_FIELDS)
RUN_FIELDS = (
    *("name", "backends", "split", "cv", "seeds", "purge_gap", "smoke"),
    *("incumbent", "candidate", "primary", "slices", *LIMITS),
    *("reviewed", "reviewed_score", "review_reason"),
)


def offered_backends() -> dict[str, type[Backend]]:
    """The learners that need no setting, the usual ones first."""
    offered = {
        name: each for name, each in BACKENDS.classes.items() if each.learns and _needs_no_setting(name)
    }
    return {name: offered[name] for name in (*DEFAULT_BACKENDS, *offered)}


def _needs_no_setting(backend: str) -> bool:
    try:
        BACKENDS.parse(backend)
    except ValueError:
        return False
    return True


def reading(form: Form) -> dict[str, Any]:
    marks = {name: form[name] for name in _MARKS}
    skips = {name: as_number(form[name]) or None for name in _SKIPS}
    skips["keep_last_row"] = bool(form["keep_last_row"]) or None
    return filled(marks | skips | {name: comma_list(form[name]) for name in _LISTS})


def data_section(table: ShelvedTable, form: Form) -> dict[str, Any]:
    if not form["target"]:
        raise InputError("Choose the target: the column that the models are to predict.")
    data: dict[str, Any] = {name: form[name] for name in _ROLES}
    if form["group"] and form["group_pattern"]:
        data["group"] = {"column": form["group"], "pattern": form["group_pattern"]}
    data |= {use: [name for name in form.every(use) if name != form["target"]] for use in _USES}
    data["keep"] = [name for name in data["keep"] if name not in data["drop"]]
    data["categorical"] = [name for name in data["categorical"] if name not in data["drop"]]
    data["drop"] = [name for name in data["drop"] if name not in (form["group"], form["time"])]
    data |= {"drop_missing_labels": bool(form["drop_missing_labels"]) or None, "read": reading(form)}
    return table.source | filled(data)


def case_settings(table: ShelvedTable, form: Form) -> dict[str, Any]:
    """The content of the case file. Raises `InputError`."""
    swap = _swap(form)
    backends = list(dict.fromkeys([*form.every("backends"), *filter(None, map(swap.get, _SIDES))]))
    if unknown := [name for name in backends if name not in offered_backends()]:
        raise InputError(unknown_name(unknown[0], "a backend that the workbench offers", offered_backends()))
    if not backends:
        raise InputError("Choose at least one backend.")
    split = {"by": form["split"], "cv": form["cv"], "purge_gap": as_number(form["purge_gap"]) or None}
    return filled(
        {
            "name": as_name(form["name"].strip() or table.title),
            "description": table.description,
            "data": data_section(table, form),
            "split": filled(split),
            "seeds": [as_number(seed) for seed in form["seeds"].replace(",", " ").split()],
            "backends": backends,
            "swap": swap,
            "reviewed": _reviews(form),
        }
    )


def command(case_file: str | Path, store: Path, *, smoke: bool) -> str:
    return shlex.join(["assay", "run", str(case_file), "--out", str(store), *(["--smoke"] * smoke)])


def comma_list(text: str) -> list[str]:
    """A name that holds a comma goes in double quotes."""
    rows = csv.reader(text.splitlines(), skipinitialspace=True)
    try:
        return [name.strip() for row in rows for name in row if name.strip()]
    except csv.Error as error:
        raise InputError(
            f'"{text[:40]}" cannot be read as names with commas between them: {error}.'
        ) from None


def _swap(form: Form) -> dict[str, Any]:
    named = {name: form[name] for name in (*_SIDES, "primary")}
    swap = filled(named | {name: as_number(form[name]) for name in LIMITS} | {"slices": form.every("slices")})
    if swap and not all(side in swap for side in _SIDES):
        raise InputError("A swap and its limits need both an incumbent and a candidate.")
    return swap


def _reviews(form: Form) -> list[dict[str, Any]]:
    reviews: list[dict[str, Any]] = [{"columns": form.every("reviewed")}] if form["reviewed"] else []
    reviews += [{"check": "suspicious_score"}] if form["reviewed_score"] else []
    if reviews and not form["review_reason"].strip():
        raise InputError("Give the reason for what you marked as reviewed. It is printed in the dossier.")
    return [review | {"reason": form["review_reason"].strip()} for review in reviews]
