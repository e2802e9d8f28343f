"""Protected columns and their limits, as options of every verb that scores decisions."""

from dataclasses import dataclass
from typing import Annotated, Any

from typer import Option

from validation_assets.cli.groups import OptionGroup
from validation_assets.cli.options import comma_list


def _option(text: str, metavar: str) -> Any:
    return Option(metavar=metavar, help=text, rich_help_panel="Fairness")


@dataclass(frozen=True)
class FairnessOptions(OptionGroup):
    protected: Annotated[
        list[str] | None, _option("Columns whose groups must be treated alike.", "COL,...")
    ] = None
    favourable: Annotated[str | None, _option("The class that a person would wish for.", "LABEL")] = None
    max_harm: Annotated[
        float | None, _option("How much more of its favourable rate a group may lose in a swap.", "X")
    ] = None
    min_selection_ratio: Annotated[
        float | None, _option("The lowest favourable rate over the highest, such as 0.8.", "X")
    ] = None
    max_equalized_odds_gap: Annotated[
        float | None, _option("The largest gap between groups in an error rate.", "X")
    ] = None

    def arguments(self) -> dict[str, Any]:
        """`fairness`, as the Python functions take it."""
        settings = dict(vars(self))
        settings["groups"] = [
            name for text in settings.pop("protected") or () for name in comma_list(text) or ()
        ]
        if self.protected is None:
            del settings["groups"]
        return {"fairness": {key: value for key, value in settings.items() if value is not None} or None}
