"""`assay audit`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import validation_assets as assay
from validation_assets.cli import decision_options, fairness_options, model_options, options, swap_options
from validation_assets.cli.deliver import deliver
from validation_assets.cli.options import comma_list
from validation_assets.records.errors import InputError

if TYPE_CHECKING:
    from validation_assets.records.result import Result

_COLUMN, _COLUMNS = "COL", "COL,..."
_SUSPICION = """
Next: leave a suspect column out with --drop. To record that it is sound, add
--save-case FILE, list it there under "reviewed", and use "assay run FILE"."""
_NO_SWAP = """
This PASS says that no fault was found in the evaluation, not that a model is
good. To decide between two, add --incumbent A --candidate B."""


def command(
    table: Annotated[Path, Argument(help="A file such as CSV, Parquet or Excel, a folder, or a .sql query.")],
    target: Annotated[str | None, Option(metavar=_COLUMN, help="The column to predict.")] = None,
    task: Annotated[str | None, Option(help="binary, multiclass, classification or regression.")] = None,
    positive: Annotated[str | None, Option(metavar="LABEL", help="The positive class.")] = None,
    row_id: Annotated[str | None, Option("--id", metavar=_COLUMN, help="Names each row.")] = None,
    group: Annotated[
        str | None, Option(metavar=_COLUMN, help="The independent unit, such as a patient.")
    ] = None,
    group_pattern: Annotated[
        str | None, Option(metavar="REGEX", help="The part of --group's value that is the group.")
    ] = None,
    time: Annotated[str | None, Option(metavar=_COLUMN, help="When each row happened.")] = None,
    drop: Annotated[str | None, Option(metavar=_COLUMNS, help="Columns to leave out.")] = None,
    keep: Annotated[
        str | None, Option(metavar=_COLUMNS, help="Use these even if they look like ids.")
    ] = None,
    categorical: Annotated[str | None, Option(metavar=_COLUMNS, help="Read these as categories.")] = None,
    drop_missing_labels: Annotated[
        bool | None, Option("--drop-missing-labels", help="Leave out rows without a label, and count them.")
    ] = None,
    test: Annotated[
        Path | None, Option(metavar="FILE", help="Your own test rows; TABLE then trains.")
    ] = None,
    population: Annotated[
        Path | None, Option(metavar="FILE", help="Unlabelled rows that the test rows must resemble.")
    ] = None,
    reference: Annotated[
        Path | None, Option(metavar="FILE", help="Rows as a saved model knows them, to find broken columns.")
    ] = None,
    split: Annotated[str | None, Option(help="random, group or time.", show_default="as declared")] = None,
    cv: Annotated[
        str | None, Option(help="K folds, R repeats as KxR; or holdout.", show_default="3x2")
    ] = None,
    purge_gap: Annotated[int | None, Option(help="Rows left out before each test period.")] = None,
    seeds: Annotated[str | None, Option(metavar="0,1", help="Model seeds.", show_default="0")] = None,
    backends: Annotated[
        str | None, Option(metavar="A,B", help="Models to fit.", show_default="dummy,linear,histgb,lightgbm")
    ] = None,
    name: Annotated[str | None, Option(help="The name of the case.", show_default="that of the file")] = None,
    save_case: Annotated[Path | None, Option(metavar="FILE", help="Write the case as YAML too.")] = None,
    out: options.Out = None,
    as_json: options.Json = False,
    incumbent: swap_options.Incumbent = None,
    candidate: swap_options.Candidate = None,
    *,
    fitted: model_options.ModelOptions,
    swap: swap_options.SwapOptions,
    decision: decision_options.DecisionOptions,
    fairness: fairness_options.FairnessOptions,
    reading: options.ReadingOptions,
    smoke: options.Smoke = None,
    running: options.RunOptions,
) -> None:
    """Fit models on your table, check the evaluation, and write a dossier."""
    if group_pattern and not group:
        raise InputError("--group-pattern needs --group.")
    if target is None and not (table.is_dir() or table.suffix == ".json"):
        raise InputError("Name the column to predict with --target.")
    arguments = {
        **running.arguments(),
        **swap.arguments(),
        **decision.arguments(),
        **fairness.arguments(),
        "out": out,
        "smoke": smoke,
        "read": reading.settings(),
        "target": target,
        "task": task,
        "positive": positive,
        "id": row_id,
        "group": {"column": group, "pattern": group_pattern} if group_pattern else group,
        "time": time,
        "drop": comma_list(drop),
        "keep": comma_list(keep),
        "categorical": comma_list(categorical),
        "drop_missing_labels": drop_missing_labels,
        "test": test,
        "population": population,
        "reference": reference,
        "split": split,
        "cv": cv,
        "purge_gap": purge_gap,
        "seeds": comma_list(seeds),
        "backends": comma_list(backends),
        "models": fitted.models(),
        "incumbent": incumbent,
        "candidate": candidate,
        "name": name,
        "save_case": save_case,
    }
    deliver(lambda: assay.audit(table, **arguments), as_json=as_json, afterword=_next_step)


def _next_step(result: Result) -> str:
    findings = result.findings
    if any(f.is_open and f.family == "leak" and f.verdict == "INCONCLUSIVE" for f in findings):
        return _SUSPICION
    judged = any(
        f.family == "swap" or f.check == "metric_limit" or (f.family == "fairness" and f.required)
        for f in findings
    )
    return _NO_SWAP if result.verdict == "PASS" and not judged else ""
