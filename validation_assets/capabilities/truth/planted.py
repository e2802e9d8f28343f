"""What a source observed of a prepare function, and what it planted. Both are kept in `Facts.known`."""

from typing import Literal

from pydantic import Field

from validation_assets.records.dataset import Facts
from validation_assets.records.model import Model


class Rows(Model):
    """Some rows of a training table: how many, and the keys of the first few."""

    count: int = 0
    keys: tuple[str, ...] = ()


class Trial(Model):
    """One call of a prepare function, compared with the tables that it was given."""

    function: str
    expected_rows: int
    degenerate_input: bool = False
    """The true target has one value."""
    error: str = ""
    traceback: str = ""
    printed: str = ""
    mutated: tuple[str, ...] = ()
    schema_problems: tuple[str, ...] = ()
    rows: int | None = None
    """None where no rows could be matched with the entities."""
    lost: Rows = Rows()
    unknown: Rows = Rows()
    repeated: Rows = Rows()
    copies: Rows = Rows()
    too_few: bool = False
    """So much was lost that the case's splits cannot be made."""
    label_levels: int = 0
    wrong_labels: Rows | None = None
    """None where the true labels are not known."""
    label_fault: str = ""
    foresight: tuple[str, ...] | None = None
    """Features that changed when only the outcome did. None where that could not be tried."""
    foresight_note: str = ""


class Window(Model):
    """How the table computes one planted aggregate."""

    feature: str
    column: str | None = None
    fault: str = ""


class Truth(Model):
    drivers: tuple[str, ...] = ()
    noise: tuple[str, ...] = ()
    """Features that have no effect and are correlated with nothing that has."""
    shares: dict[str, float] = Field(default_factory=dict)
    """Each class's planted share of the rows."""
    lineage: dict[str, str] = Field(default_factory=dict)
    """For a column of the training table, the generated feature that it is derived from."""
    windows: tuple[Window, ...] = ()


Condition = Literal["rows", "noise", "missing", "irrelevant"]


class SweepPoints(Model):
    condition: Condition
    values: dict[str, float]
    """The condition's value in each split."""


def trials_of(facts: Facts) -> list[Trial]:
    """One, or one for each point of a sweep. None where no prepare function made the table."""
    return [Trial.model_validate(trial) for trial in facts.known.get("trials", ())]


def truth_of(facts: Facts) -> Truth | None:
    return Truth.model_validate(facts.known["truth"]) if "truth" in facts.known else None
