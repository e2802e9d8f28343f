"""A LightGBM booster, which knows its columns' names and levels but not its labels."""

import re
from typing import Any

import numpy as np
import pandas as pd

from validation_assets.backends.common import columns, trees
from validation_assets.backends.foreign.adapter import Adapter
from validation_assets.backends.foreign.matching import Offer, real_names
from validation_assets.records.dataset import Array
from validation_assets.records.errors import InputError


class BoosterAdapter(Adapter):
    def __init__(self, model: Any, offer: Offer) -> None:
        self.booster = getattr(model, "booster_", model)
        own = real_names(self.booster.feature_name())
        self.columns = offer.match(own, self.booster.num_feature())
        self.order_assumed = offer.assumes_order(own)
        self.kinds = {name: offer.schema.features.get(name, "text") for name in self.columns}
        if dates := [name for name in self.columns if self.kinds[name] == "date"]:
            raise InputError(
                f'LightGBM takes no dates, and "{dates[0]}" is one. Wrap the model in a function.'
            )

        text = self.booster.model_to_string(num_iteration=1)
        objective = _line(r"objective=(\w+)", text)
        self.classifies = (
            objective.startswith(("binary", "multiclass", "cross_entropy")) if objective else None
        )
        if self.classifies:
            codes = range(max(2, self.booster.num_model_per_iteration()))
            self.classes = list(getattr(model, "classes_", codes))
        # A numeric column's entry is its range in brackets; a categorical's is its codes.
        infos = _line(r"feature_infos=(.*)", text).split()
        declared = {at for at, info in enumerate(infos) if info[0] != "[" and info != "none"}
        declared |= set(map(int, _line(r"\[categorical_feature: ([\d,]+)\]", text).replace(",", " ").split()))
        self.coded = {self.columns[at] for at in declared}
        self.levels = self._trained_levels(offer)

    def _trained_levels(self, offer: Offer) -> dict[str, columns.Levels]:
        """LightGBM keeps a list of levels for each pandas categorical, without saying which column's."""
        lists = self.booster.pandas_categorical
        if not lists:
            return {}
        types = offer.given.frame.dtypes if offer.given else {}
        worded = {
            name
            for name, kind in self.kinds.items()
            if kind == "category" or (name in types and types[name].kind == "O")
        }
        categorical = {name for name in self.columns if name in types and types[name] == "category"}
        for chosen in (self.coded | categorical, self.coded | worded, self.coded, worded):
            if len(chosen) == len(lists):
                names = [name for name in self.columns if name in chosen]
                return {name: columns.Levels(levels) for name, levels in zip(names, lists, strict=True)}
        raise InputError(
            f"The model holds levels for {len(lists)} categorical columns, and it is unclear which. "
            "Wrap it in a function that prepares its input."
        )

    def score(self, features: pd.DataFrame) -> Any:
        matrix = np.empty((len(features), len(self.columns)), order="F")
        for position, name in enumerate(self.columns):
            matrix[:, position] = self._values(name, features[name])
        return self.booster.predict(matrix)

    def _values(self, name: str, column: pd.Series) -> Array:
        if name in self.levels:
            return self.levels[name].codes(column)
        if self.kinds[name] != "number":
            column = pd.Series(columns.BOOLEAN.values(column), name=name)
        return columns.numbers(column)

    def split_points(self) -> dict[str, Array] | None:
        thresholds = trees.booster_thresholds(self.booster)
        if thresholds is None:
            return None
        pairs = zip(self.columns, thresholds, strict=True)
        return {name: points for name, points in pairs if name not in self.coded and name not in self.levels}


def _line(pattern: str, text: str) -> str:
    found = re.search(f"^{pattern}", text, re.MULTILINE)
    return found[1] if found else ""
