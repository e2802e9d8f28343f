"""`assay swap`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import validation_assets as assay
from validation_assets.cli import decision_options, fairness_options, options, swap_options
from validation_assets.cli.deliver import deliver

if TYPE_CHECKING:
    from validation_assets.records.result import Result

_SIDE = "a prediction file, a backend of --run, or RUN_DIR[:BACKEND]."


def _layout(text: str, metavar: str | None, *flags: str) -> Any:
    return Option(*flags, help=text, metavar=metavar, rich_help_panel="Your own layout")


def command(
    incumbent: Annotated[str, Option(metavar="A", help=f"The model in use: {_SIDE}")],
    candidate: Annotated[str, Option(metavar="B", help=f"Its replacement: {_SIDE}")],
    run: Annotated[Path | None, Option(metavar="RUN_DIR", help="The run that holds both.")] = None,
    positive: Annotated[str | None, Option(metavar="LABEL", help="The class that is predicted.")] = None,
    task: Annotated[str | None, Option(help="classification or regression.")] = None,
    categorical: Annotated[str | None, Option(metavar="COL,...", help="Read these as categories.")] = None,
    row_id: Annotated[str | None, _layout("Names each row.", "COL", "--id")] = None,
    target: Annotated[str | None, _layout("The true label or value.", "COL")] = None,
    prediction: Annotated[
        str | None, _layout("The column to judge, or one for each side.", "COL[,COL]")
    ] = None,
    group: Annotated[str | None, _layout("The independent unit, such as a patient.", "COL")] = None,
    labels: Annotated[Path | None, _layout("A file that holds the target.", "FILE")] = None,
    by_position: Annotated[
        bool, _layout("Without ids: the rows are in one order.", None, "--by-position")
    ] = False,
    name: Annotated[str | None, Option(help="The name of the case.", show_default="swap")] = None,
    out: options.Out = None,
    as_json: options.Json = False,
    *,
    swap: swap_options.SwapOptions,
    decision: decision_options.DecisionOptions,
    fairness: fairness_options.FairnessOptions,
    reading: options.ReadingOptions,
) -> None:
    """Decide whether a candidate may replace the incumbent, from predictions that already exist."""
    arguments = swap.arguments() | {
        **decision.arguments(),
        **fairness.arguments(),
        "run": run,
        "id": row_id,
        "target": target,
        "prediction": options.comma_list(prediction),
        "group": group,
        "labels": labels,
        "by_position": by_position,
        "positive": positive,
        "task": task,
        "name": name,
        "read": reading.settings(),
        "categorical": options.comma_list(categorical),
    }

    def decide() -> Result:
        from validation_assets.case.profile import load_execution

        result: Result = assay.compare(incumbent, candidate, out=load_execution(out=out).out, **arguments)
        return result

    deliver(decide, as_json=as_json)
