"""What a case declares about its own findings: those it expects, and those a person has reviewed."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from validation_assets.checks.base import CHECKS
from validation_assets.records.errors import unknown_name
from validation_assets.records.finding import Finding
from validation_assets.records.model import Model
from validation_assets.records.verdict import Verdict

_SPOKEN = {"warn": Verdict.INCONCLUSIVE, "unchecked": Verdict.NOT_CHECKED}


def _known_check(name: str) -> str:
    if name not in CHECKS.classes:
        raise ValueError(unknown_name(name, "a check", CHECKS.classes))
    return name


def _as_verdict(word: Any) -> Any:
    return _SPOKEN.get(word.lower(), word.upper()) if isinstance(word, str) else word


CheckName = Annotated[str, AfterValidator(_known_check)]


class Expectation(Model):
    """The case succeeds exactly when each expectation comes true and its other findings pass."""

    check: CheckName
    verdict: Annotated[Verdict, BeforeValidator(_as_verdict, json_schema_input_type=str)]
    """`fail`, `warn` (INCONCLUSIVE) or `unchecked` (NOT_CHECKED)."""
    subject: str | None = None
    """Only the findings about this column, rule, slice or document."""

    def covers(self, finding: Finding) -> bool:
        # A check that crashed has not done what was expected of it.
        about = finding.check == self.check and self.subject in (None, *finding.subject)
        return about and finding.verdict is self.verdict and "crash" not in finding.details

    def __str__(self) -> str:
        return f"{self.check} is {self.verdict}" + (f" for {self.subject}" if self.subject else "")


class Review(Model):
    """Settles a suspicion, such as "is this column known at prediction time?". It cannot settle a proof."""

    columns: tuple[str, ...] = ()
    """Known at prediction time. A finding is settled when all the columns that it names are here."""
    check: CheckName | None = None
    """Settle only this check. Alone, it settles the findings of that check that name no column."""
    backends: tuple[str, ...] = ()
    """Settle only the findings about these. `plausible_answers` needs it, since it asks about each model."""
    reason: str = Field(pattern=r"\S")

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if not self.columns and not self.check:
            raise ValueError('needs "columns" or "check".')
        if self.check and not CHECKS.classes[self.check].reviewable:
            raise ValueError(f'"{self.check}" raises no suspicion that a review could settle.')
        if self.check == "plausible_answers" and not self.backends:
            raise ValueError('needs "backends": the models whose answers you have looked at.')
        return self
