"""The limits of a swap, as options of `swap` and `audit`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from validation_assets.cli.options import comma_list

PANEL = "Swap"
_KEYS = {
    "metric": "primary",
    "max_drop": "max_quality_drop",
    "max_slice_drop": "max_slice_drop",
    "max_disagreement": "max_disagreement",
    "max_confident_disagreement": "max_confident_disagreement",
    "max_ece_increase": "max_ece_increase",
    "max_latency_ratio": "max_latency_ratio",
    "max_memory_ratio": "max_memory_ratio",
}


def _option(help: str, metavar: str = "X") -> Any:
    return Option(metavar=metavar, help=help, rich_help_panel=PANEL)


Incumbent = Annotated[str | None, _option("The backend in use.", "BACKEND")]
Candidate = Annotated[str | None, _option("The backend that would replace it.", "BACKEND")]
Baseline = Annotated[str | None, _option("A backend that the candidate must beat.", "BACKEND")]
Thresholds = Annotated[Path | None, _option("Limits in JSON or YAML. These options override it.", "FILE")]
Metric = Annotated[str | None, _option("The deciding metric; by default log_loss or rmse.", "NAME")]
MaxDrop = Annotated[float | None, _option("In quality; a share for rmse and mae. Negative demands a gain.")]
Slices = Annotated[str | None, _option("Columns whose every slice must pass.", "COL,...")]
MaxSliceDrop = Annotated[float | None, _option("In quality, in any slice.")]
MaxDisagreement = Annotated[float | None, _option("The share of answers that may change.")]
MaxConfident = Annotated[float | None, _option("The same, where both models are sure.")]
MaxEce = Annotated[float | None, _option("In calibration error.")]
MaxLatency = Annotated[float | None, _option("Of the time to answer one row.")]
MaxMemory = Annotated[float | None, _option("Of the peak memory of a fit.")]


def thresholds(arguments: dict[str, Any]) -> dict[str, Any]:
    """The limits that a verb's arguments set, laid over those of its file."""
    own = {key: arguments[name] for name, key in _KEYS.items()} | {"slices": comma_list(arguments["slices"])}
    own = {key: value for key, value in own.items() if value is not None}
    if arguments["thresholds"] is None:
        return own
    from validation_assets.capabilities.swap.thresholds import thresholds_from

    return thresholds_from(arguments["thresholds"]) | own
