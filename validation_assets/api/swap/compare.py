"""`compare`: may the candidate replace the incumbent? From predictions that already exist."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from validation_assets.api.swap.saved_runs import SavedEvidence, backend_of, joined
from validation_assets.api.tables import as_file, in_pandas
from validation_assets.capabilities.swap.predictions.source import ROLES, Predictions
from validation_assets.capabilities.swap.thresholds import thresholds_from
from validation_assets.case.profile import load_execution
from validation_assets.case.translate import build_case, given
from validation_assets.pipeline.answered import conclude_answered
from validation_assets.pipeline.prepare import refuse_what_needs_memory
from validation_assets.records.errors import InputError
from validation_assets.records.result import CaseResult, Result
from validation_assets.store.run import Run
from validation_assets.store.store import Store
from validation_assets.tables.read import storable
from validation_assets.workers.progress import Progress, announce

Side: TypeAlias = pd.DataFrame | str | Path


def compare(
    incumbent: Side,
    candidate: Side,
    *,
    thresholds: Mapping[str, Any] | str | Path | None = None,
    seed: int = 0,
    out: str | Path | None = None,
    run: str | Path | None = None,
    baseline: str | None = None,
    positive: object = None,
    task: str | None = None,
    categorical: Sequence[str] | None = None,
    read: Mapping[str, Any] | None = None,
    id: str | None = None,
    target: str | None = None,
    group: str | None = None,
    prediction: str | Sequence[str] | None = None,
    labels: Side | None = None,
    by_position: bool = False,
    weight: str | None = None,
    decision: Mapping[str, Any] | None = None,
    require: Mapping[str, Mapping[str, Any]] | None = None,
    fairness: Mapping[str, Any] | None = None,
    name: str | None = None,
) -> Result:
    """Decide a swap without fitting anything. A run is written only with `out`.

    The two sides are prediction tables (DataFrames or files), or backends of the frozen run `run`, or
    frozen runs of their own, as `RUN_DIR` or `RUN_DIR:BACKEND`. `thresholds` is a mapping or a file.
    `positive`, `task`, `categorical` and `read` say how to read prediction tables. `weight`, `decision`,
    `require` and `fairness` are keys of a case file; in tables the backends are `incumbent` and `candidate`.
    `id`, `target`, `group` and `prediction` name your own columns, and `labels` is a table with the target.
    Bad input raises `InputError`.
    """
    swap = thresholds_from(thresholds) | given({"baseline": baseline})
    reading = given(
        {
            "positive": None if positive is None else str(positive),
            "task": task,
            "categorical": categorical,
            "read": read or None,
            "columns": given({"id": id, "y": target, "group": group, "prediction": prediction}) or None,
            "labels": labels,
            "by_position": by_position or None,
        }
    )
    sections = given({"weight": weight, "decision": decision, "require": require, "fairness": fairness})
    old, new = _run_named(incumbent), _run_named(candidate)
    if run is None and not (old or new):
        case = _of_tables(incumbent, candidate, swap, reading, _store(out), name, seed, sections)
        return Result(cases=(case,))
    if reading:
        raise InputError(
            f'"{next(iter(reading))}" would do nothing: it applies to prediction files, not to a run.'
        )
    if run is not None:
        saved, pair = SavedEvidence.of(Run.open_verified(Path(run))), (str(incumbent), str(candidate))
    elif old and new:
        first, second = Run.open_verified(old[0]), Run.open_verified(new[0])
        replacement = backend_of(second, new[1])
        saved, in_use = joined(first, backend_of(first, old[1]), second, replacement)
        pair = in_use, replacement
    else:
        raise InputError("One side is a folder and the other is not. Name two prediction files, or two runs.")
    swap |= dict(zip(ROLES, pair, strict=True))
    return Result(cases=(saved.conclude(swap, _store(out, smoke=saved.smoke), name, seed, sections),))


def _store(out: str | Path | None, *, smoke: bool = False) -> Store | None:
    return None if out is None else Store.of(load_execution(out=out, smoke=smoke))


def _run_named(side: Side) -> tuple[Path, str | None] | None:
    if not isinstance(side, str | Path):
        return None
    if Path(side).is_dir():
        return Path(side), None
    folder, _, backend = str(side).rpartition(":")
    return (
        (Path(folder), backend)
        if folder and backend.strip("/\\") == backend and Path(folder).is_dir()
        else None
    )


def _of_tables(
    incumbent: Side,
    candidate: Side,
    swap: dict[str, Any],
    reading: dict[str, Any],
    store: Store | None,
    name: str | None,
    seed: int,
    sections: dict[str, Any],
) -> CaseResult:
    sides = given({"incumbent": incumbent, "candidate": candidate, "labels": reading.get("labels")})
    in_memory = {
        role: storable(in_pandas(side)) for role, side in sides.items() if not isinstance(side, str | Path)
    }
    with ExitStack() as kept:
        # A case names files. Where no run is written, a table in memory needs none.
        files = sides | {
            role: kept.enter_context(as_file(table, store)) if store else role
            for role, table in in_memory.items()
        }
        case = build_case(
            {
                "name": name or "swap",
                "data": {**reading, "labels": files.pop("labels", None), "predictions": files},
                "swap": swap | {role: role for role in ROLES},
                "resampling_seed": seed,
                **sections,
            }
        )
        assert isinstance(case.data, Predictions) and case.swap is not None
        refuse_what_needs_memory(case)
        announce(Progress(case.name, "data"))
        dataset = case.data.load(in_memory)
        for section in case.sections:
            section.validate_against(dataset)
        return conclude_answered(case, dataset, store)
