"""The settings under `fairness`, which a swap, an audit and a monitor share."""

from typing import Annotated, Self

import pandas as pd
from pydantic import Field, model_validator

from validation_assets.checks.paired import Limit, Share
from validation_assets.records import limits
from validation_assets.records.dataset import Facts
from validation_assets.records.errors import InputError, unknown_name
from validation_assets.records.model import Label, Model, Texts
from validation_assets.stats.protected import ProtectedGroups, protected_groups

_MOST_COLUMNS, _MOST_GROUPS = 6, 500


class Protected(Model):
    """Who must be treated alike, and in what."""

    groups: Texts
    """The protected columns. They need not be features. Their intersections are judged too."""
    favourable: Label | None = None
    """The class that a person would wish to be given. Without it, a swap is judged for either of two."""
    bands: dict[str, Annotated[tuple[Limit, ...], Field(min_length=1)]] = Field(default_factory=dict)
    """Where to cut a column of numbers, such as `age: [25, 60]`. Else a quantity is cut into quarters."""
    require_intersections: bool = True
    """If false, an intersection can still fail, but holds nothing back by being undecided."""

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        if not 0 < len(set(self.groups)) == len(self.groups) <= _MOST_COLUMNS:
            raise ValueError(f'"groups" must name from 1 to {_MOST_COLUMNS} columns, each once.')
        for name, edges in self.bands.items():
            if name not in self.groups:
                raise ValueError(f"bands: {unknown_name(name, 'a protected column', self.groups)}")
            if list(edges) != sorted(set(edges)):
                raise ValueError(f'the bands of "{name}" must rise.')
        return self

    def groups_in(self, examples: pd.DataFrame) -> list[ProtectedGroups]:
        return protected_groups(examples, self.groups, self.bands)

    def favourable_in(self, classes: tuple[str, ...]) -> list[int]:
        """Its position. If it is not named: the positive class, then the other."""
        if self.favourable is None:
            return [1, 0]
        if self.favourable in classes:
            return [classes.index(self.favourable)]
        found = [at for at, name in enumerate(classes) if _plain(name) == _plain(self.favourable)]
        if len(found) != 1:
            raise InputError(f"favourable: {unknown_name(self.favourable, 'a class', classes)}")
        return found

    def refuse_unfit(self, facts: Facts, examples: pd.DataFrame) -> None:
        """Raises `InputError` for settings that do not fit the data."""
        if not facts.classes:
            raise InputError(
                f"Fairness is judged on decisions between classes, and this is a {facts.task} task. "
                'To limit errors in each group, use "slices" in a swap or under "require".'
            )
        if self.favourable is None and len(facts.classes) > 2:
            raise InputError("fairness: name the favourable class, since there are more than two.")
        self.favourable_in(facts.classes)
        for name in self.groups:
            if name == facts.target:
                raise InputError(f'fairness: "{name}" is the target, so it cannot be a protected column.')
            if name not in examples and name in facts.left_out:
                raise InputError(f'fairness: "{name}" is left out: {facts.left_out[name]}.')
            if name not in examples:
                raise InputError(f"fairness: {unknown_name(name, 'a column', examples)}")
            if name in self.bands and examples[name].dtype.kind not in "iuf":
                raise InputError(f'fairness: "{name}" has bands, but does not hold numbers.')
        count = sum(len(each.labels) for each in self.groups_in(examples))
        limits.refuse_above(_MOST_GROUPS, count, "protected groups and intersections")


class Fairness(Protected):
    """Protected columns, and how differently their groups may be treated."""

    max_harm: Share | None = None
    """In a swap, how much more of its favourable rate a group may lose than the others. By default 0.03,
    or less where a decision is rare."""
    min_selection_ratio: Share | None = None
    """The least that one group's favourable rate may be of another's. Four fifths is 0.8."""
    max_equalized_odds_gap: Share | None = None
    """The largest difference between two groups in either error rate."""

    @model_validator(mode="after")
    def _knows_its_side(self) -> Self:
        if self.min_selection_ratio is not None and self.favourable is None:
            raise ValueError('"min_selection_ratio" needs "favourable": the ratio differs for each class.')
        return self


def _plain(label: str) -> str:
    """So that 0 finds "0.0", and true finds "True"."""
    return label.casefold().removesuffix(".0")
