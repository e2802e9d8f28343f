"""Tables, plots and prose that checks hand to the dossier. They are data; only the dossier draws."""

from dataclasses import dataclass
from typing import Annotated, Literal

import pandas as pd
from pydantic import BeforeValidator, Field

from validation_assets.records.estimate import Number
from validation_assets.records.finding import plain
from validation_assets.records.model import Model


class Captioned(Model):
    title: str
    caption: str = ""
    section: Literal["periods", "coverage", "results", "examples", "provenance"] = "results"
    """Where it goes: with the measures by period, the unchecked, the intervals, examples or provenance."""


class Table(Captioned):
    """A cell that is a verdict's name is drawn as that verdict."""

    shape: Literal["table"] = "table"
    columns: tuple[str, ...]
    rows: Annotated[tuple[tuple[bool | int | float | str | None, ...], ...], BeforeValidator(plain)]


class Series(Model):
    name: str
    x: tuple[Number, ...]
    y: tuple[Number, ...]
    low: tuple[Number, ...] = ()
    high: tuple[Number, ...] = ()
    style: Literal["line", "points", "step", "reference", "events"] = "line"
    """`events` are upright lines at `x`."""


class Plot(Captioned):
    shape: Literal["plot"] = "plot"
    x_label: str
    y_label: str
    series: tuple[Series, ...]
    log_x: bool = False
    dated: bool = False
    """`x` counts the days since 1970."""
    x_names: tuple[str, ...] = ()
    """What `x` stands for at 1, 2 and so on."""


class Prose(Captioned):
    shape: Literal["prose"] = "prose"
    text: str


Exhibit = Annotated[Table | Plot | Prose, Field(discriminator="shape")]


@dataclass(frozen=True)
class Export:
    """Rows that the run keeps as `exports/<name>.csv`, safe to open in a spreadsheet."""

    name: str
    rows: pd.DataFrame
    caption: str
