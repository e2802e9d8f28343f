"""`assay swap`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import validation_assets as assay
from validation_assets.cli import options, swap_options
from validation_assets.cli.deliver import deliver

if TYPE_CHECKING:
    from validation_assets.records.result import Result

_SIDE = "a prediction file, a backend of --run, or RUN_DIR[:BACKEND]."


def command(
    incumbent: Annotated[str, Option(metavar="A", help=f"The model in use: {_SIDE}")],
    candidate: Annotated[str, Option(metavar="B", help=f"Its replacement: {_SIDE}")],
    run: Annotated[Path | None, Option(metavar="RUN_DIR", help="The run that holds both.")] = None,
    positive: Annotated[str | None, Option(metavar="LABEL", help="The class that is predicted.")] = None,
    task: Annotated[str | None, Option(help="classification or regression.")] = None,
    categorical: Annotated[str | None, Option(metavar="COL,...", help="Read these as categories.")] = None,
    name: Annotated[str | None, Option(help="The name of the case.", show_default="swap")] = None,
    out: options.Out = None,
    as_json: options.Json = False,
    thresholds: swap_options.Thresholds = None,
    metric: swap_options.Metric = None,
    max_drop: swap_options.MaxDrop = None,
    baseline: swap_options.Baseline = None,
    slices: swap_options.Slices = None,
    max_slice_drop: swap_options.MaxSliceDrop = None,
    max_disagreement: swap_options.MaxDisagreement = None,
    max_confident_disagreement: swap_options.MaxConfident = None,
    max_ece_increase: swap_options.MaxEce = None,
    max_latency_ratio: swap_options.MaxLatency = None,
    max_memory_ratio: swap_options.MaxMemory = None,
    separator: options.Separator = None,
    encoding: options.Encoding = None,
    decimal: options.Decimal = None,
    thousands: options.Thousands = None,
    skip_rows: options.SkipRows = None,
    units_rows: options.UnitsRows = None,
    skip_footer: options.SkipFooter = None,
    columns: options.Columns = None,
    sheet: options.Sheet = None,
    date_format: options.DateFormat = None,
    missing: options.Missing = None,
) -> None:
    """Decide whether a candidate may replace the incumbent, from predictions that already exist."""
    given = locals()
    arguments: dict[str, object] = {
        "run": run,
        "baseline": baseline,
        "positive": positive,
        "task": task,
        "name": name,
    }
    arguments |= {"thresholds": swap_options.thresholds(given), "read": options.reading(given)}
    arguments |= {"categorical": options.comma_list(categorical)}

    def decide() -> Result:
        from validation_assets.case.profile import load_execution

        result: Result = assay.compare(incumbent, candidate, out=load_execution(out=out).out, **arguments)
        return result

    deliver(decide, as_json=as_json)
