"""One generated column: a quantity or a category, as a function of a standard normal draw."""

import math
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import AfterValidator, BeforeValidator, Field, FiniteFloat, model_validator

from validation_assets.records.dataset import Array
from validation_assets.records.model import Label, Model


def _equal_shares(value: Any) -> Any:
    if not isinstance(value, list | tuple):
        return value
    if len(set(map(str, value))) < len(value):
        raise ValueError("lists a name twice.")
    return dict.fromkeys(map(str, value), 1.0)


def _as_pairs(value: Any) -> Any:
    """Pairs keep their order in any JSON, and the order decides which rows get which name."""
    if isinstance(value, list | tuple) and all(isinstance(pair, list | tuple) for pair in value):
        return value
    value = _equal_shares(value)
    return list(value.items()) if isinstance(value, dict) else value


def _several(pairs: tuple[tuple[str, float], ...]) -> tuple[tuple[str, float], ...]:
    if len(pairs) == 1:
        raise ValueError("needs at least two names.")
    return pairs


Shares = Annotated[
    tuple[tuple[Label, Annotated[FiniteFloat, Field(gt=0)]], ...],
    BeforeValidator(_as_pairs, json_schema_input_type=list[Any] | dict[str, float]),
    AfterValidator(_several),
]
"""Names with their relative frequencies. A list of names gives equal ones."""


def normalised(shares: Shares) -> dict[str, float]:
    total = sum(share for _, share in shares)
    return {name: share / total for name, share in shares}


class Feature(Model):
    """By default a standard normal number."""

    description: str = ""
    unit: str = ""
    distribution: Literal["normal", "lognormal", "uniform"] = "normal"
    mean: FiniteFloat | None = None
    """By default the middle of `range`, else 0."""
    sd: FiniteFloat | None = Field(None, gt=0)
    """By default a quarter of `range`, else 1. Both hold before the distribution is cut to `range`."""
    range: tuple[FiniteFloat, FiniteFloat] | None = None
    decimals: int = Field(4, ge=0, le=12)
    categories: Shares = ()
    """Makes it a category. A correlation treats the categories as ordered."""
    missing: float = Field(0, ge=0, lt=1)
    """The share of values that are blanked, at random, after the outcome is drawn."""
    correlated: dict[str, Annotated[float, Field(gt=-1, lt=1)]] = Field(default_factory=dict)
    """Correlations of its underlying normal draw with those of other features."""

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        numeric = self.model_dump(
            include={"distribution", "mean", "sd", "range", "decimals"}, exclude_defaults=True
        )
        if self.categories and numeric:
            raise ValueError(f'"{next(iter(numeric))}" would do nothing beside "categories".')
        if self.range and self.range[0] >= self.range[1]:
            raise ValueError('"range" is the lowest value, then a higher one.')
        if self.range and not self.range[0] <= self._mean <= self.range[1]:
            raise ValueError(f"the mean {self._mean:g} is outside the range.")
        if self.distribution == "uniform" and (not self.range or {"mean", "sd"} & set(numeric)):
            raise ValueError('a uniform distribution takes a "range", and no "mean" or "sd".')
        if self.distribution == "lognormal" and self._mean <= 0:
            raise ValueError('a lognormal distribution needs a "mean" above 0.')
        return self

    @property
    def _mean(self) -> float:
        return self.mean if self.mean is not None else sum(self.range or (0, 0)) / 2

    def values(self, draws: Array) -> pd.Series:
        """Never decreases with the draw, which is what carries a correlation over."""
        from scipy.special import ndtr, ndtri

        if self.categories:
            shares = normalised(self.categories)
            edges = ndtri(np.cumsum(list(shares.values()))[:-1])
            return pd.Series(pd.Categorical.from_codes(np.searchsorted(edges, draws), list(shares)))
        low, high = self.range or (-np.inf, np.inf)
        if self.distribution == "uniform":
            numbers = low + (high - low) * ndtr(draws)
        else:
            centre, spread = self._mean, self.sd or ((high - low) / 4 if self.range else 1)
            ends = np.array([low, high])
            if is_log := self.distribution == "lognormal":
                spread = math.sqrt(math.log1p((spread / centre) ** 2))
                centre, ends = math.log(centre) - spread**2 / 2, np.log(np.maximum(ends, 1e-300))
            if self.range:
                below, above = ndtr((ends - centre) / spread)
                draws = ndtri(below + (above - below) * ndtr(draws))
            numbers = np.exp(centre + spread * draws) if is_log else centre + spread * draws
        return pd.Series(np.clip(numbers.round(self.decimals), low, high))
