"""`assay monitor`."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import validation_assets as assay
from validation_assets.cli import decision_options, fairness_options, options
from validation_assets.cli.deliver import deliver
from validation_assets.cli.groups import OptionGroup

if TYPE_CHECKING:
    from validation_assets.records.result import Result


def _limit(text: str, metavar: str, *flags: str) -> Any:
    return Option(*flags, metavar=metavar, help=text, rich_help_panel="Limits")


def _column(text: str, metavar: str = "COL", *flags: str) -> Any:
    return Option(*flags, metavar=metavar, help=text, rich_help_panel="Columns")


@dataclass(frozen=True)
class MonitorOptions(OptionGroup):
    primary: Annotated[
        str | None, _limit("The deciding metric; by default log_loss or rmse.", "NAME", "--metric")
    ] = None
    max_quality_drop: Annotated[
        float | None, _limit("The drop that is harm; a share for RMSE and MAE.", "X", "--max-drop")
    ] = None
    slices: Annotated[str | None, _limit("Columns whose every slice must pass.", "COL,...")] = None
    max_slice_drop: Annotated[float | None, _limit("The drop that is harm in a slice.", "X")] = None
    max_challenger_drop: Annotated[
        float | None, _limit("The challenger's own limit. Negative demands a gain.", "X")
    ] = None
    max_shift: Annotated[float | None, _limit("The share of rows by which an input may move.", "X")] = None
    expected_to_move: Annotated[str | None, _limit("Columns whose values may go anywhere.", "COL,...")] = None
    max_silent_days: Annotated[int | None, _limit("The most days in a row without a row.", "N")] = None
    thresholds: Annotated[
        Path | None, _limit("Limits in JSON or YAML. These options override it.", "FILE")
    ] = None

    def limits(self) -> dict[str, Any]:
        from validation_assets.api.monitor.monitor import limits_from

        lists = {key: options.comma_list(getattr(self, key)) for key in ("slices", "expected_to_move")}
        own = vars(self) | lists | {"thresholds": None}
        return limits_from(self.thresholds) | {key: value for key, value in own.items() if value is not None}


def command(
    reference: Annotated[Path, Argument(help="Held-out rows with predictions and labels, or a pack.")],
    production: Annotated[Path, Argument(help="The log: a file, a folder, a .sql file, or a pack's events.")],
    target: Annotated[str | None, Option(metavar="COL", help="The label, where it has arrived.")] = None,
    time: Annotated[str | None, Option(metavar="COL", help="When each row was scored.")] = None,
    period: Annotated[
        str | None, Option(metavar="day|week|month", help="The span that is judged at a time.")
    ] = None,
    prediction: Annotated[
        str | None,
        Option(metavar="COL", help="The logged prediction. For several classes, a prefix such as p_."),
    ] = None,
    challenger: Annotated[
        str | None, Option(metavar="COL", help="The prediction of a model in shadow.")
    ] = None,
    model: Annotated[str | None, Option(metavar="FILE", help="The model, to score the log again.")] = None,
    labels: Annotated[Path | None, Option(metavar="TABLE", help="Labels that are joined by --id.")] = None,
    start: Annotated[str | None, Option(metavar="DATE", help="Leave out earlier periods.")] = None,
    as_of: Annotated[str | None, Option(metavar="DATE", help="The day that the log should reach.")] = None,
    row_id: Annotated[str | None, _column("Names each row.", "COL", "--id")] = None,
    group: Annotated[str | None, _column("The independent unit, such as a patient.")] = None,
    positive: Annotated[str | None, _column("The class that is predicted.", "LABEL")] = None,
    task: Annotated[str | None, _column("classification or regression.", "TASK")] = None,
    drop: Annotated[str | None, _column("Columns that are no inputs.", "COL,...")] = None,
    keep: Annotated[str | None, _column("Inputs that look like identifiers.", "COL,...")] = None,
    categorical: Annotated[str | None, _column("Read these as categories.", "COL,...")] = None,
    name: Annotated[str | None, Option(help="The name of the case.", show_default="monitor")] = None,
    out: options.Out = None,
    as_json: options.Json = False,
    *,
    limits: MonitorOptions,
    decision: decision_options.DecisionOptions,
    fairness: fairness_options.FairnessOptions,
    reading: options.ReadingOptions,
) -> None:
    """Tell whether a model in production still deserves its PASS."""
    arguments = {
        **decision.arguments(),
        **fairness.arguments(),
        **{"target": target, "time": time, "period": period, "prediction": prediction, "id": row_id},
        **{"challenger": challenger, "model": model, "labels": labels, "start": start, "as_of": as_of},
        **{"group": group, "positive": positive, "task": task, "name": name, "read": reading.settings()},
        "drop": options.comma_list(drop),
        "keep": options.comma_list(keep),
        "categorical": options.comma_list(categorical),
    }

    def judge() -> Result:
        result: Result = assay.monitor(
            reference, production, thresholds=limits.limits(), out=out, **arguments
        )
        return result

    deliver(judge, as_json=as_json)
