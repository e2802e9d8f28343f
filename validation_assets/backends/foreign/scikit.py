"""A model in scikit-learn's style, which is given a DataFrame. CatBoost's are among them."""

import warnings
from collections.abc import Sequence
from typing import Any

import pandas as pd

from validation_assets.backends.common import trees
from validation_assets.backends.common.deciding import published_cut
from validation_assets.backends.common.portable import Portable
from validation_assets.backends.foreign.adapter import Adapter
from validation_assets.backends.foreign.matching import Offer, real_names
from validation_assets.records.dataset import Array
from validation_assets.records.errors import InputError


class ScikitAdapter(Adapter):
    def __init__(self, model: Portable, offer: Offer, *, fitted_here: bool = False) -> None:
        self.model = model
        # A bound method, such as `model.predict_proba`, knows what its owner knows.
        owner = getattr(model.value, "__self__", model.value)
        self.method = _method(model.value, classifies=bool(offer.schema.classes))
        own, count = (None, None) if fitted_here else _own_columns(owner)
        self.columns = offer.match(own, count)
        self.labels = [offer.label(name) for name in self.columns]
        if own is not None:
            # LightGBM publishes "net income" as "net_income", and the wrappers around it repeat that.
            pairs = zip(self.labels, own, strict=True)
            self.labels = [ours if str(ours).replace(" ", "_") == its else its for ours, its in pairs]
        self.order_assumed = offer.assumes_order(own)
        self.takes_array: bool | None = None if own is None and not fitted_here else False
        if len(classes := list(getattr(owner, "classes_", ()))):
            self.classes, self.classifies, self.cut = classes, True, published_cut(owner)
        elif hasattr(owner, "__sklearn_tags__"):
            self.classifies = False if owner.__sklearn_tags__().estimator_type == "regressor" else None
        if self.method != "predict_proba":
            self.labels_only = (self.method == "predict" and self.classifies) or None

    def score(self, features: pd.DataFrame) -> Any:
        return self._ask(
            getattr(self.model.value, self.method) if self.method else self.model.value, features
        )

    def decide(self, features: pd.DataFrame) -> Any:
        has_both = self.method == "predict_proba" and hasattr(self.model.value, "predict")
        return self._ask(self.model.value.predict, features) if has_both else None

    def _ask(self, method: Any, features: pd.DataFrame) -> Any:
        table = features[self.columns].set_axis(self.labels, axis=1)
        if self.takes_array is not None:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "X has feature names")
                return method(table.to_numpy() if self.takes_array else table)
        # A model without names may have been fitted on an array, or may only keep its names to itself.
        errors = []
        for self.takes_array in (False, True):
            try:
                return self._ask(method, features)
            except Exception as error:
                errors.append(error)
        self.takes_array = None
        raise errors[0]

    def split_points(self) -> dict[str, Array] | None:
        return histogram_split_points(self.model.value, self.columns)


def histogram_split_points(model: Any, columns: Sequence[str]) -> dict[str, Array] | None:
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    # A subclass may do anything before or after the trees.
    if type(model) not in (HistGradientBoostingClassifier, HistGradientBoostingRegressor):
        return None
    coded = [False] * len(columns) if model.is_categorical_ is None else model.is_categorical_
    found = zip(columns, trees.histogram_thresholds(model), coded, strict=True)
    return {name: points for name, points, is_coded in found if not is_coded}


def _own_columns(model: Any) -> tuple[list[str] | None, int | None]:
    """The names that it publishes, and their number."""
    for attribute in ("feature_names_in_", "feature_names_"):
        if (names := getattr(model, attribute, None)) is not None:
            return real_names(names), len(names)
    # scikit-learn's wrappers do not pass CatBoost's names on.
    for inner in _handed_the_frame(model):
        if (found := _own_columns(inner))[1]:
            return found
    return None, getattr(model, "n_features_in_", None) or None


def _handed_the_frame(model: Any) -> list[Any]:
    kind = type(model).__name__
    if hasattr(model, "steps"):
        return [step for _, step in model.steps if step not in (None, "passthrough")][:1]
    if hasattr(model, "calibrated_classifiers_"):
        return [each.estimator for each in model.calibrated_classifiers_]
    if kind.startswith(("Voting", "Stacking", "OneVsRest")):
        return list(getattr(model, "estimators_", ()))
    names = ["best_estimator_", "regressor_", *(["estimator_"] if "Threshold" in kind else [])]
    return [getattr(model, name) for name in names if hasattr(model, name)]


def _method(model: Any, *, classifies: bool) -> str | None:
    if _is_unfitted(model):
        raise InputError(f"The {type(model).__name__} has not been fitted. The sklearn backend can fit it.")
    if classifies and hasattr(model, "predict_proba"):
        return "predict_proba"
    if hasattr(getattr(model, "__self__", None), "classes_") and model.__name__ == "predict":
        raise InputError("A classifier's predict gives labels, not probabilities. Name the model itself.")
    return "predict" if hasattr(model, "predict") else None


def _is_unfitted(model: Any) -> bool:
    # Only scikit-learn's own classes are sure to mark themselves as fitted, and a pipeline may hold others.
    if not type(model).__module__.startswith("sklearn.") or hasattr(model, "steps"):
        return False
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    try:
        check_is_fitted(model)
    except NotFittedError:
        return True
    return False
