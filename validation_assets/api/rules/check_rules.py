"""`check_rules`: one fitted model against a domain's rules."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from validation_assets.api.keywords import refuse_unknown
from validation_assets.api.models import saved_backend
from validation_assets.api.rules.case import rules_case
from validation_assets.api.tables import as_dataframe_file, as_file, in_pandas
from validation_assets.assets.launch import launch
from validation_assets.backends.common.portable import Portable
from validation_assets.case.profile import load_execution
from validation_assets.records.model import as_name
from validation_assets.records.result import Result
from validation_assets.store.store import Store
from validation_assets.workers.server import warm_up

Names = str | Sequence[str] | None


def check_rules(
    model: Any,
    domain: Mapping[str, Any] | str | Path,
    data: pd.DataFrame | str | Path,
    *,
    searcher: str | Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    pop_size: int | None = None,
    max_iters: int | None = None,
    seed_size: int | None = None,
    seed_ratio: float | None = None,
    seed: int | None = None,
    allow: float | Mapping[str, float] | None = None,
    share: bool | None = None,
    proof_cells: int | None = None,
    skip_mispredicted: bool | None = None,
    replay: bool | None = None,
    version: str | None = None,
    columns: Sequence[str] | None = None,
    classes: Sequence[object] | None = None,
    trained_on: pd.DataFrame | str | Path | None = None,
    frame: str | None = None,
    task: str | None = None,
    positive: object = None,
    id: str | None = None,
    drop: Names = None,
    keep: Names = None,
    categorical: Names = None,
    read: Mapping[str, Any] | None = None,
    name: str | None = None,
    precision: int | None = None,
    **execution: Any,
) -> Result:
    """Search for inputs on which `model` breaks the rules of `domain`, starting from the rows of `data`.

    `model` is a fitted model or a function of a DataFrame, or the path or import path of one. `data` need not
    hold the target. The other arguments are keys of a case's `rules`, `data` and `saved` backend; `execution`
    is as for `run`. Without a store (`out`, or `ASSAY_STORE`) nothing is kept, replayed or added up.
    """
    refuse_unknown(check_rules, execution)
    how = load_execution(out=out, **execution)
    kept = "out" in how.model_fields_set or bool(os.environ.get("ASSAY_STORE"))
    warm_up()
    with ExitStack() as stack:
        if not kept:
            how = how.model_copy(
                update={"out": Path(stack.enter_context(TemporaryDirectory(prefix="assay-")))}
            )
        data = in_pandas(data)
        if isinstance(data, pd.DataFrame) and data.shape[1] == 1:
            data = data.assign(_=np.nan)  # in a file, a lone column is taken for a wrong separator
            drop = ["_"]
        settings = {
            "name": name or (as_name(Path(domain).stem) if isinstance(domain, str | Path) else "rules"),
            "precision": precision,
            "data": {
                "inputs": stack.enter_context(as_file(data, Store.of(how))),
                "dataframe": stack.enter_context(as_dataframe_file(data, Store.of(how))),
                "task": task,
                "positive": None if positive is None else str(positive),
                "id": id,
                "drop": drop,
                "keep": keep,
                "categorical": categorical,
                "read": read or None,
            },
            "rules": {
                "domain": dict(domain) if isinstance(domain, Mapping) else domain,
                "searcher": dict(searcher) if isinstance(searcher, Mapping) else searcher,
                "pop_size": pop_size,
                "max_iters": max_iters,
                "seed_size": seed_size,
                "seed_ratio": seed_ratio,
                "seed": seed,
                "allow": allow,
                "share": share,
                "proof_cells": proof_cells,
                "skip_mispredicted": skip_mispredicted,
                "replay": replay,
            },
        }
        about = {"version": version, "columns": columns, "classes": classes, "trained_on": trained_on}
        backend = saved_backend({"model": model, "frame": frame} | about, Store.of(how), stack)
        loaded = None if isinstance(model, str | os.PathLike) else Portable(model)
        result = launch([rules_case(settings, backend, loaded)], how)
    if kept:
        return result
    gone = dict.fromkeys(("run_id", "run_dir", "dossier"))
    return Result(cases=tuple(case.model_copy(update=gone) for case in result.cases))
