"""Matches a model's own columns and classes to a table's, or says why that cannot be done."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from validation_assets.backends.common.columns import spellings
from validation_assets.records.dataset import Array, Schema
from validation_assets.records.errors import InputError, listed
from validation_assets.records.given import Given

_HOW_TO_LIST = "List the model's columns in order under `columns`."


@dataclass(frozen=True)
class Offer:
    """The columns that a model may take: the features, and by name any other that is not dropped."""

    schema: Schema
    given: Given | None = None
    named: Sequence[str] | None = None
    """The user's own list, in the model's order."""
    trained_order: Sequence[str] | None = None
    """The columns of a sample of the training frame."""

    @property
    def names(self) -> list[str]:
        return list(self.given.frame if self.given else self.schema.features)

    def label(self, name: str) -> Hashable:
        """What the user's own frame calls the column."""
        return self.given.labels.get(name, name) if self.given else name

    def match(self, own: Sequence[object] | None, count: int | None = None) -> list[str]:
        """The table's names for the model's columns, in the model's order. It may know only their `count`."""
        count = count if own is None else len(own)
        if self.named is not None and count not in (None, len(self.named)):
            raise InputError(f"The model takes {count} columns, and `columns` lists {len(self.named)}.")
        wanted = self.named or own or self.trained_order
        if wanted is None or count not in (None, len(wanted)):
            return self._in_order(count)
        found = {str(name): self._find(str(name)) for name in wanted}
        if absent := [f'"{name}"' for name, ours in found.items() if ours is None]:
            raise InputError(
                f"The model needs columns that are not among the table's features: {listed(absent)}. "
                f"The features are: {listed(self.schema.features, 12)}."
            )
        return [str(found[str(name)]) for name in wanted]

    def assumes_order(self, own: Sequence[object] | None) -> bool:
        return not (own or self.named or self.trained_order) and len(self.schema.features) > 1

    def _in_order(self, count: int | None) -> list[str]:
        features = list(self.schema.features)
        if count in (None, len(features)):
            return features
        raise InputError(
            f"The model takes {count} unnamed columns, and the table has {len(features)} features. "
            + _HOW_TO_LIST
        )

    def _find(self, own: str) -> str | None:
        for spellings_of in self._spellings:
            if len(found := spellings_of.get(own, [])) > 1:
                raise InputError(
                    f'The model\'s column "{own}" could be "{found[0]}" or "{found[1]}". {_HOW_TO_LIST}'
                )
            if found:
                return found[0]
        return None

    @cached_property
    def _spellings(self) -> list[dict[str, list[str]]]:
        """The user's, the typed table's, then as LightGBM and ONNX rewrite a name."""
        tiers: list[dict[str, list[str]]] = [{}, {}, {}, {}]
        for name in self.names:
            label = str(self.label(name))
            forms = label, name, label.replace(" ", "_"), re.sub(r"[^\w+]", "_", label)
            for tier, form in zip(tiers, forms, strict=True):
                tier.setdefault(form, []).append(name)
        return tiers


def real_names(own: Sequence[object] | None) -> list[str] | None:
    """None for the names that libraries make up for the columns of an array."""
    names = [] if own is None else [str(name) for name in own]
    made_up = any(names == [f"{stem}{at}" for at in range(len(names))] for stem in ("Column_", ""))
    return None if made_up else names


def match_classes(own: Sequence[object], schema: Schema) -> Array:
    """The position in `schema.classes` of each of the model's classes."""
    labels = schema.classes
    for fold in (str, str.casefold):
        known = {fold(text): at for at, label in enumerate(labels) for text in spellings(label)}
        known |= {fold(label): at for at, label in enumerate(labels)}
        found = [next((known[fold(t)] for t in spellings(label) if fold(t) in known), -1) for label in own]
        if -1 not in found and len(set(found)) == len(found):
            return np.array(found)
    # 1 means either the positive class or the label that sorts last. Only where they agree is it certain.
    coded = len(own) == 2 and "0" in spellings(own[0]) and "1" in spellings(own[1])
    if coded and schema.task == "binary" and list(labels) == sorted_labels(labels):
        return np.arange(2)
    raise InputError(
        f"The model's classes ({listed(own, 12)}) cannot be matched to the labels of "
        f'"{schema.target}" ({listed(labels, 12)}). List the labels in the model\'s order under `classes`.'
    )


def sorted_labels(labels: Sequence[str]) -> list[str]:
    """As a label encoder orders them: numbers by value, anything else as text."""
    try:
        return sorted(labels, key=float)
    except ValueError:
        return sorted(labels)
