"""What a check concludes."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field
from pydantic_core import to_jsonable_python

from validation_assets.records.estimate import Number
from validation_assets.records.model import Model
from validation_assets.records.verdict import Verdict

Family = Literal[
    "data", "split", "leak", "truth", "swap", "rule", "rubric", "judge", "decision", "fairness", "monitor"
]
Kind = Literal["invariant", "signal_recovery", "conditional", "canonical"]


def plain(value: Any) -> Any:
    """`value` in JSON's own types: NumPy values become Python's, and NaN becomes None."""

    def convert(other: Any) -> Any:
        return other.tolist() if isinstance(other, np.generic | np.ndarray) else str(other)

    def finite(item: Any) -> Any:
        if isinstance(item, dict):
            return {key: finite(inner) for key, inner in item.items()}
        if isinstance(item, list):
            return [finite(inner) for inner in item]
        if isinstance(item, float):
            return float(item) if np.isfinite(item) else None
        return item

    return finite(to_jsonable_python(value, fallback=convert))


Details = Annotated[dict[str, Any], BeforeValidator(plain)]


class Contrast(Model):
    """Extra cells that put a price on a finding: the same fit without some columns, or on other folds."""

    without: tuple[str, ...] = ()
    group: str | None = None
    """Keep the values of this column apart."""
    pattern: str | None = None
    """Derives the group from that column, as in a case's `group`."""
    equal_rows: bool = False
    """Keep rows that are equal in every feature on one side."""
    near_rows: bool = False
    """Keep rows that are nearly equal on one side."""
    key_columns: bool = False
    """Leave out the few columns that the score rests on, which the contrast stage looks for."""


class Finding(Model):
    check: str
    family: Family
    kind: Kind = "invariant"
    verdict: Verdict
    required: bool = True
    backend: str | None = None
    subject: tuple[str, ...] = ()
    """The columns, rule, slice, document or metric concerned, by the user's own names."""
    value: Number = None
    low: Number = None
    high: Number = None
    limit: Number = None
    at_least: bool = False
    """Values above the limit are the acceptable ones."""
    limit_source: Literal["user", "default"] | None = None
    method: str | None = None
    message: str
    details: Details = Field(default_factory=dict)
    halts: bool = False
    """Nothing may be fitted on this data."""
    contrast: Contrast | None = None

    @property
    def is_open(self) -> bool:
        """Whether this finding stands between its case and a PASS."""
        return self.required and self.verdict not in (Verdict.PASS, Verdict.NOT_APPLICABLE)
