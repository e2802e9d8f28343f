"""An estimator in scikit-learn's style, or any callable, which is given a DataFrame."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from validation_assets.backends.common import columns, trees
from validation_assets.backends.common.fitted import no_probabilities
from validation_assets.backends.common.portable import Portable
from validation_assets.backends.foreign.adapter import Adapter
from validation_assets.backends.foreign.matching import match_columns
from validation_assets.records.dataset import Array, Schema
from validation_assets.records.errors import InputError, UnsupportedError

_AS_WRITTEN = columns.Levels([])


class EstimatorAdapter(Adapter):
    def __init__(self, model: Portable, schema: Schema, named: Sequence[str] | None) -> None:
        self.model, self.kinds = model, schema.features
        # A bound method, such as `model.predict_proba`, knows what its owner knows.
        owner = getattr(model.value, "__self__", model.value)
        self.method = _method(model.value, schema)
        self.own_names = getattr(owner, "feature_names_in_", None)
        count = getattr(owner, "n_features_in_", None)
        self.wants_array = self.own_names is None and count is not None
        if named is None and self.own_names is not None:
            named = list(self.own_names)
        self.columns = match_columns(named, count, schema)
        if hasattr(owner, "classes_"):
            self.classes, self.classifies = list(owner.classes_), True
        elif hasattr(owner, "__sklearn_tags__"):
            self.classifies = False if owner.__sklearn_tags__().estimator_type == "regressor" else None
        own = self.columns if self.own_names is None else list(self.own_names)
        trained = dict(_trained_levels(owner, own))
        pairs = zip(self.columns, own, strict=True)
        self.levels = {name: columns.Levels(trained[its]) for name, its in pairs if its in trained}
        self.wants_categoricals = _wants_categoricals(owner)

    def score(self, features: pd.DataFrame) -> Any:
        table = pd.DataFrame({name: self._values(name, features[name]) for name in self.columns}, copy=True)
        if self.own_names is not None:
            table.columns = self.own_names
        call = getattr(self.model.value, self.method) if self.method else self.model.value
        return call(table.to_numpy() if self.wants_array else table)

    def _values(self, name: str, column: pd.Series) -> Any:
        """As the model was trained on them, where it says; otherwise as pandas reads them from a file."""
        if name in self.levels:
            levels = self.levels[name]
            return levels.categorical(column) if self.wants_categoricals else levels.values(column)
        if self.kinds[name] in ("number", "date"):
            return column.to_numpy()
        spelled = column.dtype.categories if column.dtype == "category" else column.dropna().unique()
        if len(spelled) <= 2 and all(str(level).casefold() in ("true", "false") for level in spelled):
            return columns.BOOLEAN.values(column)
        values = _AS_WRITTEN.values(column)
        return pd.Categorical(values) if self.wants_categoricals else values

    def split_points(self) -> dict[str, Array] | None:
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

        model = self.model.value
        # A subclass may do anything before or after the trees.
        if type(model) not in (HistGradientBoostingClassifier, HistGradientBoostingRegressor):
            return None
        pairs = zip(self.columns, trees.histogram_thresholds(model), strict=True)
        return {name: points for name, points in pairs if name not in self.levels}


def _method(model: Any, schema: Schema) -> str | None:
    if isinstance(model, type):
        raise InputError(f"{model.__name__} is a class, not a fitted model. The sklearn backend can fit it.")
    if _is_unfitted(model):
        raise InputError(f"The {type(model).__name__} has not been fitted. The sklearn backend can fit it.")
    if schema.classes and hasattr(model, "predict_proba"):
        return "predict_proba"
    if schema.classes and hasattr(model, "classes_"):
        raise UnsupportedError(no_probabilities(model))
    if hasattr(getattr(model, "__self__", None), "classes_") and model.__name__ == "predict":
        raise InputError("A classifier's predict gives labels, not probabilities. Name the model itself.")
    if hasattr(model, "predict"):
        return "predict"
    if not callable(model):
        raise InputError(f"A {type(model).__name__} is not a model: it cannot be called, and has no predict.")
    return None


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


def _trained_levels(model: Any, names: Sequence[str]) -> Iterator[tuple[str, Sequence[object]]]:
    """The levels of each of `names` that an encoder inside `model` read unchanged."""
    if hasattr(model, "best_estimator_"):
        yield from _trained_levels(model.best_estimator_, names)
    elif hasattr(model, "steps"):
        # Imputers keep levels as they are. After any other step, they need not be the table's.
        steps = [step for _, step in model.steps if not hasattr(step, "statistics_")]
        yield from _trained_levels(steps[0], names) if steps else ()
    elif hasattr(model, "transformers_"):
        for label, step, _ in model.transformers_:
            yield from _trained_levels(step, [names[at] for at in model._transformer_to_input_indices[label]])
    elif getattr(model, "_preprocessor", None) is not None:
        yield from _trained_levels(model._preprocessor, names)
    elif hasattr(model, "categories_") and len(model.categories_) == len(names):
        yield from zip(names, model.categories_, strict=True)
    elif hasattr(model, "get_booster") and _wants_categoricals(model):
        yield from _stored_categories(model.get_booster(), names)


def _stored_categories(booster: Any, names: Sequence[str]) -> Iterator[tuple[str, Sequence[object]]]:
    stored = booster.get_categories(export_to_arrow=True) if hasattr(booster, "get_categories") else None
    if stored is None or stored.empty():
        raise InputError("This XGBoost model does not hold its categories' levels. Wrap it in a function.")
    pairs = zip(names, stored.to_arrow(), strict=True)
    return ((name, levels.to_pylist()) for name, (_, levels) in pairs if levels is not None)


def _wants_categoricals(model: Any) -> bool:
    """LightGBM and XGBoost refuse text where they were trained on pandas categoricals."""
    if hasattr(model, "best_estimator_"):
        return _wants_categoricals(model.best_estimator_)
    if hasattr(model, "steps"):
        return _wants_categoricals(model.steps[-1][1])
    if hasattr(model, "get_booster"):
        return "c" in (model.get_booster().feature_types or ())
    return bool(getattr(getattr(model, "booster_", None), "pandas_categorical", None))
