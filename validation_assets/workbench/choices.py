"""From a draft's fields to the sections of a case that every question shares.

Every key of a case is written out here or in `questions`, and every backend is given by its name alone. That
is why nothing sent by a browser can name a file, an import path or a pickle. A problem begins with its field.
"""

import math
import shlex
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from validation_assets.backends.base import BACKENDS, Backend
from validation_assets.capabilities.swap.limits import SWAP_LIMITS
from validation_assets.case.case import DEFAULT_BACKENDS
from validation_assets.records.errors import InputError, unknown_name
from validation_assets.stats.metrics import METRICS, metrics_for
from validation_assets.workbench.form import Form, as_number, comma_list, filled
from validation_assets.workbench.labels import label_of

_MARKS = ("separator", "encoding", "decimal", "thousands", "sheet", "date_format")
_SKIPS = ("skip_rows", "units_rows", "skip_footer", "latest_year")
_LISTS = ("columns", "missing")
COSTS = ("false_positive", "false_negative")
_FLOOR = ("floor_metric", "floor", "floor_slices")
_FAIRNESS_LIMITS = ("max_harm", "min_selection_ratio", "max_equalized_odds_gap")
_ROLES = ("target", "id", "time", "prediction", "candidate_prediction", "challenger", "group")
_MAY_SHARE_A_COLUMN = (("id", "group"), ("time", "group"), ("prediction", "candidate_prediction"))
_DROPS = ("max_quality_drop", "max_slice_drop", "max_ece_increase")
_ERRORS_AS_SHARES = ("mape", "wape")
OF_ONE_MODEL = " of "
"""In `accepted`, it joins a check to the model whose finding was looked into."""
READING_FIELDS = (*_MARKS, *_SKIPS, *_LISTS, "keep_last_row")
POLICY_FIELDS = (
    *("primary", "slices", *(limit.key for limit in SWAP_LIMITS)),
    *("threshold", "incumbent_threshold", *COSTS, "weight", *_FLOOR),
    *("protected", "favourable", *_FAIRNESS_LIMITS),
)
"""Those that say how predictions are judged."""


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


def numbers(form: Form, names: Sequence[str]) -> dict[str, Any]:
    return filled({name: as_number(form[name]) for name in names})


def limits(form: Form, names: Sequence[str]) -> dict[str, Any]:
    given = numbers(form, names)
    for name in _DROPS:
        _refuse_percentage(name, given.get(name))
    return filled({"primary": metric_in(form, "primary"), "slices": form.every("slices")}) | given


def _refuse_percentage(field: str, limit: object) -> None:
    """Meant as a percentage, or in the target's units, such a limit would pass any model."""
    if isinstance(limit, int | float) and 1 <= limit < math.inf:
        raise InputError(
            f"{field}: {limit:g} would let nearly any model pass. It is not in percent, nor in the target’s "
            f"units: for {limit:g}%, write {limit / 100:g}."
        )


def refuse_shared_columns(form: Form) -> None:
    for first, second in combinations(_ROLES, 2):
        if form[first] and form[first] == form[second] and (first, second) not in _MAY_SHARE_A_COLUMN:
            raise InputError(
                f'{second}: "{form[first]}" is the “{label_of(first)}” already. Choose another column.'
            )


def metric_in(form: Form, field: str) -> str:
    """A metric can be named by an import path, so only the known names get through."""
    known = [name for task in ("binary", "multiclass", "regression") for name in metrics_for(task)]
    if form[field] and form[field] not in known:
        raise InputError(f"{field}: {unknown_name(form[field], 'a metric', known)}")
    return form[field]


def reading(form: Form) -> dict[str, Any]:
    marks = {name: form[name] for name in _MARKS}
    skips = {name: as_number(form[name]) or None for name in _SKIPS}
    skips["keep_last_row"] = bool(form["keep_last_row"]) or None
    return filled(marks | skips | {name: comma_list(form[name], name) for name in _LISTS})


def roles(form: Form) -> dict[str, Any]:
    """A tick that another choice overrules stays in the draft, for when that choice changes back."""
    data: dict[str, Any] = {name: form[name] for name in ("target", "task", "positive", "group", "time")}
    if form["group"] and form["group_pattern"]:
        data["group"] = {"column": form["group"], "pattern": form["group_pattern"]}
    dropped = form.every("drop")
    data["drop"] = [name for name in dropped if name not in (form["target"], form["group"], form["time"])]
    for use in ("categorical", "keep"):
        data[use] = [name for name in form.every(use) if name not in (form["target"], *dropped)]
    data |= {"drop_missing_labels": bool(form["drop_missing_labels"]) or None, "read": reading(form)}
    return filled(data)


def decision(form: Form, backends: Sequence[str], incumbent: str) -> dict[str, Any]:
    costs, threshold = numbers(form, COSTS), as_number(form["threshold"])
    if absent := [name for name in COSTS if costs and name not in costs]:
        raise InputError(f"{absent[0]}: Give both costs, or neither.")
    if (own := as_number(form["incumbent_threshold"])) is None:
        return filled({"threshold": threshold, "costs": costs})
    if not incumbent:
        raise InputError("incumbent_threshold: There is no incumbent. Choose one, or clear this.")
    if isinstance(own, str) or (not 0 <= own <= 1 and incumbent != "incumbent"):
        raise InputError("incumbent_threshold: Write a number such as 0.2, for 20%.")
    return filled(
        {"threshold": filled(dict.fromkeys(backends, threshold) | {incumbent: own}), "costs": costs}
    )


def floor(form: Form) -> dict[str, Any]:
    if not form.only(*_FLOOR).pairs:
        return {}
    if not (metric := metric_in(form, "floor_metric")):
        raise InputError("floor_metric: Choose the metric that must meet the floor.")
    if (value := as_number(form["floor"])) is None:
        raise InputError(f"floor: Give the worst {METRICS[metric].label} that is acceptable.")
    if metric in _ERRORS_AS_SHARES:
        _refuse_percentage("floor", value)
    side = "at_least" if METRICS[metric].higher_is_better else "at_most"
    return {metric: filled({side: value, "slices": form.only("floor_slices").every("floor_slices")})}


def fairness(form: Form) -> dict[str, Any]:
    settings = filled({"groups": form.every("protected"), "favourable": form["favourable"]})
    settings |= numbers(form, _FAIRNESS_LIMITS)
    if settings and "groups" not in settings:
        raise InputError("protected: Tick at least one column, or clear the other fields of this section.")
    if "min_selection_ratio" in settings and "favourable" not in settings:
        raise InputError("favourable: Choose it, since the selection ratio differs for each class.")
    return settings


def reviews(form: Form) -> list[dict[str, Any]]:
    checks = dict.fromkeys(form.every("accepted") + ["suspicious_score"] * bool(form["reviewed_score"]))
    settled: list[dict[str, Any]] = [{"columns": form.every("reviewed")}] if form["reviewed"] else []
    for check, *model in (each.split(OF_ONE_MODEL, 1) for each in checks):
        settled.append(filled({"check": check, "backends": model}))
    if settled and not form["review_reason"].strip():
        raise InputError("review_reason: Give the reason for what you marked. It is printed in the dossier.")
    return [review | {"reason": form["review_reason"].strip()} for review in settled]


def command(case_file: str | Path, store: Path, *, smoke: bool) -> str:
    return shlex.join(["assay", "run", str(case_file), "--out", str(store), *(["--smoke"] * smoke)])
