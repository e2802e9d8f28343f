"""How hard to look, and from which rows."""

from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from validation_assets.capabilities.rules.searchers.base import SEARCHERS, Searcher
from validation_assets.records import limits
from validation_assets.records.model import Model

_LEAST_PROOF_CELLS = 5_000_000


class Search(Model):
    searcher: Annotated[Searcher, SEARCHERS] = Field("adaptive", validate_default=True)
    """`adaptive`, `PSO`, `GA` or `RS`; with parameters, as in `{searcher: PSO, c_1: 1.5}`."""
    pop_size: int = Field(50, ge=1)
    max_iters: int = Field(20, ge=1)
    """Times `pop_size`, the budget for each starting row and rule."""
    seed_size: int | None = Field(None, ge=1)
    """How many starting rows to draw. By default all."""
    seed_ratio: float | None = Field(None, gt=0, le=1)
    """The share of rows to draw, unless `seed_size` is given."""
    seed: int = Field(0, ge=0)
    """Decides the rows drawn and the points tried."""
    share: bool = True
    """Try what one starting row finds on the others."""
    proof_cells: int | None = Field(None, ge=0, le=10**12)
    """The most cells to enumerate for one rule; 0 proves nothing. By default the search's whole budget, and
    at least five million."""
    skip_mispredicted: bool = False
    """Leave out the starting rows that the model gets wrong, which are otherwise only counted."""
    replay: bool = True
    """First try the counterexamples that earlier runs of this case stored."""

    @field_validator("searcher", mode="before")
    @classmethod
    def _in_any_case(cls, value: Any) -> Any:
        names = {name.casefold(): name for name in SEARCHERS.classes}
        if isinstance(value, dict) and "searcher" in value:
            return value | {"searcher": cls._in_any_case(value["searcher"])}
        return names.get(value.casefold(), value) if isinstance(value, str) else value

    @model_validator(mode="after")
    def _is_affordable(self) -> Self:
        limits.refuse_above(limits.SEARCH_BUDGET, self.budget, "points a starting row (pop_size x max_iters)")
        return self

    @property
    def budget(self) -> int:
        return self.pop_size * self.max_iters

    def rows_to_draw(self, available: int) -> int:
        return min(available, self.seed_size or max(1, round(available * (self.seed_ratio or 1))))

    def cells_to_enumerate(self, rows: int) -> int:
        return max(rows * self.budget, _LEAST_PROOF_CELLS) if self.proof_cells is None else self.proof_cells
