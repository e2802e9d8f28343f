"""`monitor`: does a model in production still deserve its PASS?"""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from datetime import date
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from validation_assets.api.tables import as_file, as_pickle
from validation_assets.capabilities.documents.pack.batteries import is_document_pack
from validation_assets.capabilities.documents.pack.monitoring import MONITORING_FILE, monitoring_settings
from validation_assets.capabilities.monitor.section import MonitorLimits
from validation_assets.case.case import Case
from validation_assets.case.profile import load_execution
from validation_assets.case.translate import build_case
from validation_assets.config.json_file import read_json
from validation_assets.config.yaml_file import read_yaml
from validation_assets.pipeline.answered import conclude_answered
from validation_assets.pipeline.prepare import load_dataset
from validation_assets.records.errors import InputError, listed
from validation_assets.records.result import Result
from validation_assets.store.store import Store

Rows: TypeAlias = pd.DataFrame | str | Path
Names: TypeAlias = str | Sequence[str] | None

_OF_A_PACK = ("reference", "production", "out", "name")


def monitor(
    reference: Rows,
    production: Rows,
    *,
    target: str | None = None,
    time: str | None = None,
    period: str | None = None,
    prediction: str | None = None,
    challenger: str | None = None,
    model: Any = None,
    thresholds: Mapping[str, Any] | str | Path | None = None,
    out: str | Path | None = None,
    labels: Rows | None = None,
    id: str | None = None,
    group: str | Mapping[str, str] | None = None,
    task: str | None = None,
    positive: object = None,
    drop: Names = None,
    keep: Names = None,
    categorical: Names = None,
    start: date | str | None = None,
    as_of: date | str | None = None,
    read: Mapping[str, Any] | None = None,
    weight: str | None = None,
    decision: Mapping[str, Any] | None = None,
    require: Mapping[str, Mapping[str, Any]] | None = None,
    fairness: Mapping[str, Any] | None = None,
    name: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Result:
    """Judge a production log against a labelled reference, period by period, and freeze the run.

    A table is a DataFrame, a file, a folder of files or a `.sql` file. `model` is a fitted model or its path.
    `thresholds` is a case's `monitor` section, as a mapping or a file. The other arguments are the keys of a
    case file; `settings` takes any others. Periods that `out` has seen unchanged are not summarised again.
    `target`, `time` and `period` are needed, unless `reference` is a document pack: then `production` is the
    JSON Lines file of its events, and its `monitoring.yaml` holds the limits. Bad input raises `InputError`.
    """
    others = {key: value for key, value in locals().items() if key not in _OF_A_PACK and value is not None}
    store = Store.of(load_execution(out=out))
    if isinstance(reference, str | Path) and is_document_pack(pack := Path(reference).expanduser().resolve()):
        case = _use_of(pack, production, name, [key for key, value in others.items() if not _is_empty(value)])
        return Result(cases=(conclude_answered(case, load_dataset(case), store),))
    if absent := [key for key in ("target", "time", "period") if key not in others]:
        raise InputError(f"A log needs {listed(f'--{key}' for key in absent)}.")
    tables = {"reference": reference, "production": production, "labels": labels}
    with ExitStack() as kept:
        data: dict[str, Any] = {
            key: kept.enter_context(as_file(table, store, f"the {key} table"))
            for key, table in tables.items()
        }
        if model is not None and not isinstance(model, str | Path | Mapping):
            model = kept.enter_context(as_pickle(model, store))
        data |= {"target": target, "time": time, "period": period, "prediction": prediction, "id": id}
        data |= {"challenger": challenger, "model": model, "group": group, "task": task, "read": read or None}
        data |= {"drop": drop, "keep": keep, "categorical": categorical, "start": start, "as_of": as_of}
        data["positive"] = None if positive is None else str(positive)
        sections = {
            "monitor": limits_from(thresholds),
            "weight": weight,
            "decision": decision,
            "require": require,
            "fairness": fairness,
        }
        case = build_case({"name": name or "monitor", "data": data, **sections, **(settings or {})})
        return Result(cases=(conclude_answered(case, load_dataset(case), store),))


def _is_empty(value: object) -> bool:
    return isinstance(value, Mapping) and not value


def _use_of(pack: Path, events: Rows, name: str | None, idle: list[str]) -> Case:
    if idle:
        raise InputError(f"{listed(idle)} would do nothing: a pack's limits are in {MONITORING_FILE}.")
    if isinstance(events, pd.DataFrame):
        raise InputError("The events of a document pack must be a JSON Lines file.")
    settings = monitoring_settings(pack, Path(events).expanduser().resolve())
    return build_case(settings | {"name": name or settings["name"]})


def limits_from(given: Mapping[str, Any] | str | Path | None) -> dict[str, Any]:
    """The keys that a mapping, or a JSON or YAML file, sets."""
    if not isinstance(given, str | Path):
        return dict(given or {})
    if (path := Path(given).expanduser()).suffix.lower() != ".json":
        return read_yaml(path).parse(MonitorLimits).model_dump(exclude_defaults=True)
    if not isinstance(limits := read_json(path), dict):
        raise InputError(f'{path.name}: must hold an object, such as {{"max_quality_drop": 0.03}}.')
    return limits
