"""`assay backfill`."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, echo

from validation_assets.cli import options
from validation_assets.cli.deliver import deliver

if TYPE_CHECKING:
    from validation_assets.operations.selection import Forecast


def command(
    packs: Annotated[
        list[str], Argument(metavar="PATH_OR_PACK...", help="Case files, folders or bundled packs.")
    ],
    case: Annotated[list[str] | None, Option(metavar="NAME", help="Only this case.")] = None,
    split: Annotated[list[str] | None, Option(metavar="NAME", help="Only this split, such as r0f1.")] = None,
    seed: Annotated[list[int] | None, Option(metavar="N", help="Only this seed.")] = None,
    backend: Annotated[list[str] | None, Option(metavar="NAME", help="Only this backend.")] = None,
    missing: Annotated[bool, Option("--missing", help="Only cells that have no outcome on record.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="List what would run, and stop.")] = False,
    out: options.Out = None,
    as_json: options.Json = False,
    *,
    running: options.RunOptions,
) -> None:
    """Run chosen cells, then conclude their cases from every cell on record. Filters may be repeated."""
    from validation_assets.assets.launch import launch
    from validation_assets.case.overrides import Overrides
    from validation_assets.case.pack import load_cases
    from validation_assets.case.profile import load_execution
    from validation_assets.operations.selection import Selection, forecast
    from validation_assets.resources.device import DevicePolicy

    execution = load_execution(out=out, **running.arguments())
    selection = Selection(tuple(split or ()), tuple(seed or ()), tuple(backend or ()), missing)
    cases = selection.narrow(load_cases(packs, Overrides(cases=tuple(case or ()))).or_raise())
    if not dry_run:
        deliver(lambda: launch(cases, execution, selection), as_json=as_json)
    policy = DevicePolicy.of(execution)
    cells = [cell for each in cases for cell in forecast(each, selection, policy.resolve(each), execution)]
    echo(json.dumps({"cells": [asdict(cell) for cell in cells]}, indent=1) if as_json else _listing(cells))


def _listing(cells: list[Forecast]) -> str:
    due = [cell for cell in cells if cell.would_run]
    lines = [f"{cell.case}/{cell.split}/s{cell.seed}  {cell.backend}  ({cell.outcome})" for cell in due]
    return "\n".join([*lines, f"{len(due)} of {len(cells)} selected cells would run."])
