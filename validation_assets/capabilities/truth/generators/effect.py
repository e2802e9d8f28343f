"""The effects that add up to an outcome's signal."""

from collections.abc import Callable, Mapping
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, FiniteFloat, model_validator

from validation_assets.capabilities.truth.generators.feature import Feature
from validation_assets.records.dataset import Array
from validation_assets.records.errors import unknown_name
from validation_assets.records.model import Label, Model

_FORMS = ("linear", "quadratic", "threshold", "interaction", "category")
Columns = Mapping[str, pd.Series]


class Effect(Model):
    """One of five forms. Numbers enter in standard deviations from their mean, written z."""

    linear: str | None = None
    """weight x z."""
    quadratic: str | None = None
    """weight x (z² - 1) / √2."""
    threshold: str | None = None
    """weight where the feature is `above` a value."""
    interaction: tuple[str, str] | None = None
    """weight x one z x the other."""
    category: str | None = None
    """The category's entry in `weights`, or 0."""
    weight: FiniteFloat = 1
    above: FiniteFloat | None = None
    """In the feature's own unit."""
    weights: dict[Label, FiniteFloat] = Field(default_factory=dict)
    favours: Label | None = None
    """In a multiclass task, the class that it makes likelier."""

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if sum(getattr(self, form) is not None for form in _FORMS) != 1:
            raise ValueError(f"needs exactly one of: {', '.join(_FORMS)}.")
        if (self.threshold is None) != (self.above is None):
            raise ValueError('"threshold" goes with "above".')
        if (self.category is None) == bool(self.weights) or (self.category and self.weight != 1):
            raise ValueError('"category" goes with "weights", and the other forms with "weight".')
        if not self.weight or (self.weights and not any(self.weights.values())):
            raise ValueError("an effect of weight 0 would do nothing.")
        return self

    @property
    def features(self) -> tuple[str, ...]:
        return self.interaction or (str(self.linear or self.quadratic or self.threshold or self.category),)

    def validate_against(self, features: Mapping[str, Feature]) -> None:
        for name in self.features:
            if name not in features:
                raise ValueError(f"an effect's {unknown_name(name, 'a feature', features)}")
            levels, span = dict(features[name].categories), features[name].range
            if bool(levels) != (self.category is not None):
                kind = 'a category, so its effect is "category"' if levels else "a number, not a category"
                raise ValueError(f'"{name}" is {kind}.')
            if unknown := [level for level in self.weights if level not in levels]:
                raise ValueError(unknown_name(unknown[0], f"a category of {name}", levels))
            if self.above is not None and span and not span[0] <= self.above < span[1]:
                raise ValueError(f'a threshold at {self.above:g} is outside the range of "{name}".')

    def scaled_to(self, population: Columns) -> Callable[[Columns], Array]:
        """The effect as a function of any rows, with z measured against `population`."""
        first = self.features[0]
        if self.category:
            weights = np.array([self.weights.get(level, 0.0) for level in population[first].cat.categories])
            return lambda rows: weights[rows[first].cat.codes.to_numpy()]
        if self.threshold:
            return lambda rows: self.weight * (rows[first].to_numpy() > self.above)
        scales = [(name, population[name].mean(), population[name].std() or 1) for name in self.features]

        def effect(rows: Columns) -> Array:
            z = np.prod([(rows[name].to_numpy() - mean) / sd for name, mean, sd in scales], axis=0)
            return np.asarray(self.weight * ((z**2 - 1) / np.sqrt(2) if self.quadratic else z))

        return effect

    def __str__(self) -> str:
        if self.category:
            text = f"{self.category} ({', '.join(f'{k} {v:+g}' for k, v in self.weights.items())})"
        else:
            suffix = "²" if self.quadratic else f" above {self.above:g}" if self.threshold else ""
            text = f"{self.weight:+g} {' × '.join(self.features)}{suffix}"
        return text + (f" towards {self.favours}" if self.favours else "")
