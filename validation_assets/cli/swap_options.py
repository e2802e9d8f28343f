"""The limits of a swap, as options of `swap` and `audit`."""

from dataclasses import dataclass, make_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from validation_assets.capabilities.swap.limits import SWAP_LIMITS
from validation_assets.cli.groups import OptionGroup
from validation_assets.cli.options import comma_list

PANEL = "Swap"
# The verbs that take these options read tables.
_LIMITS = [limit for limit in SWAP_LIMITS if limit.tasks != ("generation",)]


def _option(text: str, metavar: str, *flags: str) -> Any:
    return Option(*filter(None, flags), metavar=metavar, help=text, rich_help_panel=PANEL)


Incumbent = Annotated[str | None, _option("The backend in use.", "BACKEND")]
Candidate = Annotated[str | None, _option("The backend that would replace it.", "BACKEND")]

if TYPE_CHECKING:
    LimitOptions = OptionGroup
else:
    LimitOptions = make_dataclass(
        "LimitOptions",
        [
            (limit.key, Annotated[float | None, _option(limit.help, "X", limit.flag)], None)
            for limit in _LIMITS
        ],
        bases=(OptionGroup,),
        frozen=True,
    )


@dataclass(frozen=True)
class SwapOptions(LimitOptions):
    metric: Annotated[str | None, _option("The deciding metric; by default log_loss or rmse.", "NAME")] = None
    slices: Annotated[str | None, _option("Columns whose every slice must pass.", "COL,...")] = None
    baseline: Annotated[str | None, _option("A backend that the candidate must beat.", "BACKEND")] = None
    attempts: Annotated[
        str | None, _option('So many candidates are tried on these rows, or "counted" by the store.', "N")
    ] = None
    thresholds: Annotated[
        Path | None, _option("Limits in JSON or YAML. These options override it.", "FILE")
    ] = None

    def arguments(self) -> dict[str, Any]:
        """As `audit` and `compare` take them: the limits that were given, laid over those of the file."""
        own = {limit.key: getattr(self, limit.key) for limit in _LIMITS}
        own |= {"primary": self.metric, "slices": comma_list(self.slices)}
        own["attempts"] = int(self.attempts) if self.attempts and self.attempts.isdecimal() else self.attempts
        own = {key: value for key, value in own.items() if value is not None}
        if self.thresholds is not None:
            from validation_assets.capabilities.swap.thresholds import thresholds_from

            own = thresholds_from(self.thresholds) | own
        return {"baseline": self.baseline, "thresholds": own}
