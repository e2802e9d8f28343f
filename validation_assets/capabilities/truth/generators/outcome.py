"""A target made of effects and noise, and the best prediction of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, FiniteFloat, model_validator

from validation_assets.capabilities.truth.generators.effect import Columns, Effect
from validation_assets.capabilities.truth.generators.feature import Shares, normalised
from validation_assets.records import limits
from validation_assets.records.dataset import Array
from validation_assets.records.errors import unknown_name
from validation_assets.records.model import Model

_LEAST_NOISE = 1e-6
"""Breaks ties between rows of equal signal, so that a share can still be hit."""
_ROUNDS = 50


@dataclass(frozen=True)
class Drawn:
    labels: pd.Series
    predict: Callable[[Columns, int], Array]
    """The true expectation for so many rows: the value, or a probability for each class."""


class PlantedOutcome(Model):
    name: str = "target"
    task: Literal["binary", "multiclass", "regression"] = "binary"
    effects: tuple[Effect, ...] = ()
    """Without any, there is no signal."""
    noise: FiniteFloat = Field(1, ge=0)
    """The scale of the noise beside the effects. At 1, an effect on a class is in log odds."""
    rate: float = Field(0.3, ge=0, le=1)
    """Binary: the share of positive rows, which is hit to the nearest row."""
    classes: Shares = ()
    """Binary: the negative and the positive label, by default 0 and 1. Multiclass: labels with shares."""
    mean: FiniteFloat = 0
    """Regression: the target is `mean + scale x (effects + noise)`."""
    scale: FiniteFloat = Field(1, gt=0)
    decimals: int = Field(4, ge=0, le=12)
    unit: str = ""

    @model_validator(mode="after")
    def _fits_its_task(self) -> Self:
        numeric = {"mean", "scale", "decimals", "unit"}
        idle = {"binary": numeric, "multiclass": {"rate", *numeric}, "regression": {"rate", "classes"}}
        if given := self.model_dump(include=idle[self.task], exclude_defaults=True):
            raise ValueError(f'"{next(iter(given))}" would do nothing in a {self.task} task.')
        names = dict(self.classes)
        if self.task == "binary" and list(names.values()) not in ([], [1, 1]):
            raise ValueError('a binary task takes "classes" as [negative, positive], and a "rate".')
        if self.task == "multiclass" and not 3 <= len(names) <= limits.CLASSES:
            raise ValueError(f'a multiclass task needs 3 to {limits.CLASSES} "classes".')
        for effect in self.effects:
            if (effect.favours is None) == (self.task == "multiclass"):
                raise ValueError('an effect has "favours" in a multiclass task, and in no other.')
            if effect.favours is not None and effect.favours not in names:
                raise ValueError(unknown_name(effect.favours, "a class", names))
        return self

    @property
    def drivers(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for effect in self.effects for name in effect.features))

    @property
    def shares(self) -> dict[str, float]:
        if self.task != "binary":
            return normalised(self.classes)
        return dict(zip(dict(self.classes) or ("0", "1"), (1 - self.rate, self.rate), strict=True))

    def draw(self, features: Columns, normal: Callable[[str], Array]) -> Drawn:
        """`normal` gives one standard normal draw a row, by name."""
        from scipy.special import log_ndtr, softmax

        names = list(self.shares) or [""]
        terms = [(names.index(e.favours) if e.favours else -1, e.scaled_to(features)) for e in self.effects]

        def signal(rows: Columns, count: int) -> Array:
            total = np.zeros((len(names), count))
            for position, term in terms:
                total[position] += term(rows)
            return total

        luck = np.array([normal(f"outcome {position}") for position in range(len(names))])
        own = signal(features, luck.shape[1])
        if self.task == "regression":
            values = (self.mean + self.scale * (own + self.noise * luck)[0]).round(self.decimals)
            return Drawn(pd.Series(values), lambda rows, n: self.mean + self.scale * signal(rows, n)[0])
        # The largest of signal plus Gumbel noise follows a softmax, so the true probabilities are known.
        noise = max(self.noise, _LEAST_NOISE)
        utility = own / noise - np.log(-log_ndtr(luck))
        offsets = _offsets(utility, np.array(list(self.shares.values())))
        codes = (utility + offsets).argmax(axis=0)
        labels = pd.Series(np.array(names, dtype=object)[codes] if self.classes else codes)
        return Drawn(labels, lambda rows, n: softmax(signal(rows, n) / noise + offsets, axis=0).T)

    def __str__(self) -> str:
        effects = "; ".join(map(str, self.effects)) or "no effect of any feature"
        return f"Planted in {self.name}: {effects}. Outcome noise is {self.noise:g}."


def _offsets(utility: Array, shares: Array) -> Array:
    """What to add to each class's utility so that it wins its share of the rows."""
    count = utility.shape[1]
    wanted = np.diff(np.round(np.cumsum(shares) * count), prepend=0).astype(int)
    offsets = np.where(wanted > 0, 0.0, -np.inf)[:, np.newaxis]
    for _ in range(_ROUNDS):
        if (np.bincount((utility + offsets).argmax(axis=0), minlength=len(shares)) == wanted).all():
            break
        for position in np.flatnonzero(wanted):
            behind = np.delete(utility + offsets, position, axis=0).max(axis=0) - utility[position]
            edge = [wanted[position] - 1, wanted[position]]
            offsets[position] = np.partition(behind, edge)[edge].mean()
    return offsets
