"""`audit`: one table, with everything else left to the defaults."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pandas as pd

from validation_assets.api.keywords import refuse_unknown
from validation_assets.api.models import is_users_own, learner_backends, saved_backends
from validation_assets.api.tables import as_dataframe_file, as_file, in_pandas
from validation_assets.assets.launch import launch
from validation_assets.case.case import DEFAULT_BACKENDS, Case
from validation_assets.case.profile import load_execution, require_writable
from validation_assets.case.translate import build_case, given
from validation_assets.config.files import write_atomically
from validation_assets.config.yaml_file import yaml_text
from validation_assets.records.errors import InputError
from validation_assets.records.model import as_name
from validation_assets.records.result import Result
from validation_assets.store.store import Store

Names = str | Sequence[str] | None


def audit(
    table: pd.DataFrame | str | Path,
    *,
    target: str | None = None,
    group: str | Mapping[str, str] | None = None,
    time: str | None = None,
    out: str | Path | None = None,
    task: str | None = None,
    positive: object = None,
    id: str | None = None,
    drop: Names = None,
    keep: Names = None,
    categorical: Names = None,
    drop_missing_labels: bool | None = None,
    test: pd.DataFrame | str | Path | None = None,
    population: pd.DataFrame | str | Path | None = None,
    reference: pd.DataFrame | str | Path | None = None,
    read: Mapping[str, Any] | None = None,
    split: str | None = None,
    cv: str | None = None,
    purge_gap: int | None = None,
    seeds: Sequence[int] | None = None,
    backends: str | Sequence[Any] | Mapping[str, Any] | None = None,
    models: Mapping[str, Any] | None = None,
    incumbent: str | None = None,
    candidate: str | None = None,
    baseline: str | None = None,
    thresholds: Mapping[str, Any] | str | Path | None = None,
    weight: str | None = None,
    decision: Mapping[str, Any] | None = None,
    require: Mapping[str, Mapping[str, Any]] | None = None,
    fairness: Mapping[str, Any] | None = None,
    name: str | None = None,
    settings: Mapping[str, Any] | None = None,
    save_case: str | Path | None = None,
    **execution: Any,
) -> Result:
    """Fit the backends on a table, check the evaluation, and freeze the run.

    The arguments are the keys of a case file; `settings` takes any others, such as `reviewed`. `target` may
    be left out only for a `dataset.json` folder. `execution` is as for `run`.

    `backends` may map names to estimators, which are cloned and fitted in each fold. `models` maps names to
    fitted models, paths or URIs; alone, they are scored on every row.
    """
    refuse_unknown(audit, execution)
    table, test = in_pandas(table), in_pandas(test)
    swap = given({"incumbent": incumbent, "candidate": candidate, "baseline": baseline})
    if (swap or thresholds) and not (incumbent and candidate):
        raise InputError("A swap and its limits need both --incumbent and --candidate.")
    if models and backends is None:
        backends = [name for name in dict.fromkeys(swap.values()) if name not in models]
    elif swap and backends is None:
        backends = list(dict.fromkeys([*DEFAULT_BACKENDS, *swap.values()]))
    if save_case:
        _require_new_file(Path(save_case))
    how = load_execution(out=out, **execution)
    store = Store.of(how)
    with (
        as_file(table, store) as file,
        as_file(test, store, "the test table") as test_file,
        as_file(population, store, "the population table") as population_file,
        as_file(reference, store, "the reference table") as reference_file,
        ExitStack() as kept,
    ):
        learners = learner_backends(_as_list(backends), store, kept)
        if models and not (learners or split or cv or purge_gap) and test is None:
            split = "none"
        chosen = learners if models is None else [*(learners or ()), *saved_backends(models, store, kept)]
        own_frames = [table, test] if isinstance(chosen, list) and any(map(is_users_own, chosen)) else []
        frames = [kept.enter_context(as_dataframe_file(each, store)) for each in own_frames]
        data = {
            "file": file,
            "test_file": test_file,
            "reference": reference_file,
            "dataframes": frames if any(frames) else None,
            "target": target,
            "task": task,
            "positive": None if positive is None else str(positive),
            "id": id,
            "group": group,
            "time": time,
            "weight": weight,
            "drop": _as_list(drop),
            "keep": _as_list(keep),
            "categorical": _as_list(categorical),
            "drop_missing_labels": drop_missing_labels,
            "read": read or None,
        }
        own = {
            "name": name or _name_of(table),
            "data": data,
            "split": {"by": split, "cv": cv, "purge_gap": purge_gap},
            "population": population_file,
            "seeds": seeds,
            "backends": chosen,
            "swap": swap | {"thresholds": thresholds} if swap else None,
            "decision": decision,
            "require": require,
            "fairness": fairness,
        }
        case = build_case(own | dict(settings or {}))
        result = launch([case], how)
    if save_case:
        write_atomically(Path(save_case), case_yaml(case, Path(save_case).resolve().parent))
    return result


def case_yaml(case: Case, folder: Path) -> str:
    """The case as a file in `folder` would hold it, without what is only a default."""
    settings = case.model_dump(mode="json", exclude_defaults=True)
    for key in ("file", "test_file", "reference"):
        if key in settings["data"]:
            settings["data"][key] = os.path.relpath(settings["data"][key], folder)
    if "population" in settings:
        settings["population"]["file"] = os.path.relpath(settings["population"]["file"], folder)
    if described := settings["data"].get("described_by"):
        settings["data"]["described_by"] = [os.path.relpath(path, folder) for path in described]
    settings["backends"] = [
        each["backend"] if each == {"backend": each["name"], "name": each["name"]} else each
        for each in settings["backends"]
    ]
    return yaml_text(settings)


def _require_new_file(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(f"{path} already exists. Name a new file for the case.")
    require_writable(path.resolve().parent, f"The case file {path}")


def _name_of(table: pd.DataFrame | str | Path) -> str:
    if isinstance(table, pd.DataFrame):
        return "table"
    path = Path(table).resolve()
    return as_name((path.parent if path.name == "dataset.json" else path).stem)


def _as_list(names: Any) -> Any:
    if isinstance(names, str | int):
        return [names]
    return list(names) if isinstance(names, pd.Index | set) else names
