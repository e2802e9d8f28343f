"""What an output is graded against."""

from typing import Any, Literal

from pydantic import Field

from validation_assets.records.model import Model, Texts


class RubricItem(Model):
    id: str = Field(min_length=1)
    statement: str = Field(pattern=r"\S")
    """What a good output does."""
    grading_instructions: str = ""
    type: Literal["binary", "graded"] = "binary"
    """A binary item scores 0 or `max_score`; a graded one may score anything between."""
    critical: bool = False
    """A score of 0 is a critical omission."""
    evidence_required: bool = False
    """The judge is asked to quote the words that earn the score."""
    max_score: float = Field(1, gt=0, le=100)
    target: Literal["output", "trace"] = "output"
    """A trace item grades an agent's tool calls, and does not apply to any other model."""

    @property
    def levels(self) -> tuple[float, ...]:
        """The scores that a grader is offered."""
        if self.type == "binary":
            return 0, self.max_score
        if self.max_score in range(2, 11):
            return tuple(range(int(self.max_score) + 1))
        return 0, self.max_score / 2, self.max_score

    @property
    def scale(self) -> str:
        *lower, top = (f"{level:g}" for level in self.levels)
        return f"{', '.join(lower)} or {top}"

    def allows(self, score: float) -> bool:
        return score in self.levels or (self.type == "graded" and 0 <= score <= self.max_score)


class Gold(Model):
    """The right answer to one rubric item in one case."""

    evidence: Texts = ()
    """Wordings, any one of which shows that the item is met."""
    required_tools: Texts = ()
    expected: Any = None
