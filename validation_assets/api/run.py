"""`run`: cases and packs, through the Dagster graph."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from validation_assets.api.documents.regrade import with_saved_outputs
from validation_assets.assets.launch import launch
from validation_assets.capabilities.documents.live import live_from
from validation_assets.case.overrides import Overrides
from validation_assets.case.pack import load_cases
from validation_assets.case.profile import load_execution
from validation_assets.case.substitution import Substitution
from validation_assets.records.errors import InputError
from validation_assets.records.result import Result


def run(
    path: str | Path | Sequence[str | Path],
    *,
    out: str | Path | None = None,
    case: str | Sequence[str] | None = None,
    prepare: str | Callable[..., Any] | None = None,
    backend: str | Mapping[str, Any] | None = None,
    regressor: str | Mapping[str, Any] | None = None,
    battery: str | None = None,
    allow_remote: bool = False,
    live: Mapping[str, Any] | None = None,
    outputs_from: str | Path | None = None,
    **execution: Any,
) -> Result:
    """Run a case file, a folder of them or a bundled pack, and freeze a run for each case.

    `prepare` is your function from source tables to the training table, or its import path. `backend`, and
    for regression cases `regressor`, replaces the models under test: a backend's name or settings, or the
    import path of an estimator.

    `execution` takes `device`, `jobs`, `timeout`, `memory_mb`, `retry_failed`, `smoke`, `release` and
    `profile`. Bad input raises `InputError` before anything is written.

    For a document pack, `battery` picks one, `live` names models in place of its own (`endpoint`, `models`,
    `judge_model`, ...), and `outputs_from` is a run whose outputs are graded again. Case data leaves this
    machine only with `allow_remote`.
    """
    own = Substitution.of(prepare, backend, regressor)
    names = (case,) if isinstance(case, str) else tuple(case or ())
    overrides = Overrides(
        cases=names, substitution=own, battery=battery, live=live_from(live), allow_remote=allow_remote
    )
    cases = load_cases([path] if isinstance(path, str | Path) else path, overrides).or_raise()
    if outputs_from is not None:
        if len(cases) > 1 or not cases[0].grading or overrides.live.models:
            raise InputError(
                "--outputs-from takes one battery of a document pack (--battery), and no --model."
            )
        cases = [with_saved_outputs(cases[0], Path(outputs_from))]
    own.refuse_if_idle(cases)
    return launch(cases, load_execution(out=out, **execution))
