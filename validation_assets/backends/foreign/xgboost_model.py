"""An XGBoost estimator or booster, which publishes its columns' names and its categories' levels."""

import json
from typing import Any

import numpy as np
import pandas as pd

from validation_assets.backends.common import columns, trees
from validation_assets.backends.foreign.adapter import Adapter
from validation_assets.backends.foreign.matching import Offer, real_names
from validation_assets.records.dataset import Array
from validation_assets.records.errors import InputError


class XGBoostAdapter(Adapter):
    def __init__(self, model: Any, offer: Offer) -> None:
        self.model = model
        booster = self._booster
        self.own_names = booster.feature_names
        own = real_names(self.own_names)
        self.columns = offer.match(own, booster.num_features())
        self.order_assumed = offer.assumes_order(own)
        kinds = zip(self.columns, booster.feature_types or (), strict=False)
        self.coded = {name for name, kind in kinds if kind == "c"}
        self.levels = self._trained_levels(offer)
        learner = json.loads(booster.save_config())["learner"]
        objective = learner["objective"]["name"]
        if hasattr(model, "predict_proba") or objective.startswith(("binary:", "multi:")):
            self.classifies = True
            self.classes = list(range(max(2, int(learner["learner_model_param"]["num_class"]))))
            softmax = objective == "multi:softmax" and not hasattr(model, "predict_proba")
            self.labels_only = objective == "binary:hinge" or softmax
        elif objective != "reg:logistic":
            self.classifies = False

    @property
    def _booster(self) -> Any:
        return self.model.get_booster() if hasattr(self.model, "get_booster") else self.model

    def _trained_levels(self, offer: Offer) -> dict[str, columns.Levels]:
        if not self.coded:
            return {}
        booster = self._booster
        stored = booster.get_categories(export_to_arrow=True) if hasattr(booster, "get_categories") else None
        if stored is not None and not stored.empty():
            pairs = zip(self.columns, stored.to_arrow(), strict=True)
            return {
                name: columns.Levels(levels.to_numpy(zero_copy_only=False))
                for name, (_, levels) in pairs
                if levels is not None
            }
        # It reads a category's codes, which only the frame that it was trained on can supply.
        given = offer.given
        if not (given and given.exact and all(given.frame[name].dtype == "category" for name in self.coded)):
            raise InputError(
                "This XGBoost model does not hold its categories' levels. Give the table as a DataFrame "
                "with the categories that it was trained on, or wrap the model in a function."
            )
        return {name: columns.Levels(given.frame[name].cat.categories) for name in self.coded}

    def score(self, features: pd.DataFrame) -> Any:
        import xgboost

        own = self.own_names or range(len(self.columns))
        table = pd.DataFrame(
            {
                its: self.levels[name].categorical(features[name])
                if name in self.levels
                else columns.numbers(features[name])
                for name, its in zip(self.columns, own, strict=True)
            }
        )
        rows = table if self.own_names or self.levels else table.to_numpy()
        if self.model is self._booster:
            return self.model.predict(xgboost.DMatrix(rows, enable_categorical=True))
        has_probabilities = self.classifies and not self.labels_only and hasattr(self.model, "predict_proba")
        return self.model.predict_proba(rows) if has_probabilities else self.model.predict(rows)

    def split_points(self) -> dict[str, Array] | None:
        # A number that stands for a gap takes another path than its neighbours.
        missing = getattr(self.model, "missing", None)
        if not (missing is None or np.isnan(missing)):
            return None
        if (thresholds := trees.xgboost_thresholds(self._booster)) is None:
            return None
        pairs = zip(self.columns, thresholds, strict=True)
        return {name: points for name, points in pairs if name not in self.coded}
