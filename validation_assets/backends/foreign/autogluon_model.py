"""A saved AutoGluon `TabularPredictor`."""

from typing import Any

import pandas as pd

from validation_assets.backends.common.deciding import PublishedCut
from validation_assets.backends.common.portable import Portable
from validation_assets.backends.foreign.adapter import Adapter
from validation_assets.backends.foreign.matching import Offer


class AutoGluonAdapter(Adapter):
    def __init__(self, model: Portable, offer: Offer) -> None:
        self.model, predictor = model, model.value
        self.own_names = predictor.features(feature_stage="original")
        self.columns = offer.match(self.own_names)
        self.classifies = predictor.problem_type in ("binary", "multiclass")
        if self.classifies:
            self.classes = list(predictor.class_labels)
        if predictor.problem_type == "binary" and predictor.decision_threshold != 0.5:
            position = list(predictor.class_labels).index(predictor.positive_class)
            self.cut = PublishedCut(position, float(predictor.decision_threshold), inclusive=False)

    def score(self, features: pd.DataFrame) -> Any:
        table, predictor = features[self.columns].set_axis(self.own_names, axis=1), self.model.value
        return predictor.predict_proba(table).to_numpy() if self.classifies else predictor.predict(table)
