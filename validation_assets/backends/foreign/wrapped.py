"""Any fitted model as a `Predictor`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from validation_assets.backends.common.columns import require
from validation_assets.backends.common.fitted import in_schema_order, no_answers
from validation_assets.backends.common.portable import Portable
from validation_assets.backends.foreign.adapter import Adapter
from validation_assets.backends.foreign.booster import BoosterAdapter
from validation_assets.backends.foreign.estimator import EstimatorAdapter
from validation_assets.backends.foreign.matching import match_classes, match_columns, sorted_labels
from validation_assets.records.cell import Device
from validation_assets.records.dataset import Array, Schema
from validation_assets.records.errors import InputError, listed
from validation_assets.records.predictor import Predictor

_LIGHTGBM = ("Booster", "LGBMClassifier", "LGBMRegressor")
_ROUNDING = 1e-3


class PredictorAdapter(Adapter):
    """A model that an Assay run saved, perhaps from a table with other columns or another positive class."""

    def __init__(self, predictor: Predictor, schema: Schema, named: Sequence[str] | None) -> None:
        if named is not None:
            raise InputError("A model that Assay saved knows its columns, so `columns` would do nothing.")
        own = getattr(predictor, "schema", schema)
        self.predictor, self.device = predictor, predictor.device
        self.columns = match_columns(list(own.features), None, schema)
        self.classes, self.classifies = own.classes or None, bool(own.classes)

    def score(self, features: pd.DataFrame) -> Any:
        return self.predictor.predict(features)

    def split_points(self) -> dict[str, Array] | None:
        return self.predictor.split_points()


class Wrapped(Predictor):
    def __init__(
        self,
        model: Portable,
        schema: Schema,
        about: dict[str, Any],
        columns: Sequence[str] | None = None,
        classes: Sequence[object] | None = None,
    ) -> None:
        self.schema, self.about = schema, about
        self.adapter = _adapter(model, schema, columns)
        if self.adapter.classifies not in (None, bool(schema.classes)):
            does = "classifies" if self.adapter.classifies else "is a regression"
            raise InputError(f'The model {does}, and the task for "{schema.target}" is {schema.task}.')
        if classes is not None and not schema.classes:
            raise InputError("`classes` would do nothing in a regression.")
        if classes is not None and (strangers := [c for c in map(str, classes) if c not in schema.classes]):
            raise InputError(
                f"`classes` lists {listed(strangers)}; the labels are {listed(schema.classes, 12)}."
            )
        own = self.adapter.classes if classes is None else classes
        self.seen = None if own is None else match_classes(own, schema)
        self.vet_next_table = False

    def predict(self, features: pd.DataFrame) -> Array:
        require(features, self.adapter.columns)
        if not len(features):
            return no_answers(self.schema)
        if self.vet_next_table:
            self.vet_levels(features)
        answers = self.adapter.score(features)
        try:
            scores = np.asarray(answers, dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(f"The model must answer with numbers or probabilities: {error}.") from error
        scores = scores[:, 0] if scores.shape[1:] == (1,) else scores
        seen = self._classes_of(answers, scores) if self.seen is None else self.seen
        self._check(scores, len(features), len(seen))
        return in_schema_order(scores, seen, self.schema)

    def _classes_of(self, answers: Any, scores: Array) -> Array:
        """For a model that does not know its classes: a table's headings, or else the documented order."""
        if scores.ndim == 1 or not self.schema.classes:
            return np.arange(len(self.schema.classes))
        if isinstance(answers, pd.DataFrame) and not isinstance(answers.columns, pd.RangeIndex):
            return match_classes([str(name).removeprefix("p_") for name in answers.columns], self.schema)
        binary = self.schema.task == "binary"
        return match_classes([0, 1] if binary else sorted_labels(self.schema.classes), self.schema)

    def _check(self, scores: Array, rows: int, classes: int) -> None:
        shapes: list[tuple[int, ...]] = [(rows,)] if classes in (0, 2) else []
        shapes += [(rows, classes)] if classes else []
        if scores.shape not in shapes:
            raise InputError(f"The model's answer has the shape {scores.shape}; it should be {shapes[0]}.")
        if classes and (scores.min() < 0 or scores.max() > 1):
            span = f"{scores.min():.4g} to {scores.max():.4g}"
            raise InputError(f"The model must give probabilities, and its answers run from {span}.")
        if scores.ndim == 2 and np.abs(scores.sum(axis=1) - 1).max() > _ROUNDING:
            raise InputError("The model must give probabilities, and its answers for a row do not sum to 1.")

    @property
    def settings(self) -> dict[str, Any]:
        order = {} if self.seen is None else {"classes": [self.schema.classes[at] for at in self.seen]}
        return self.about | {"columns": self.adapter.columns} | order

    @property
    def device(self) -> Device:
        return self.adapter.device

    def split_points(self) -> dict[str, Array] | None:
        points = self.adapter.split_points()
        if points is None:
            return None
        numeric = [name for name, kind in self.schema.features.items() if kind == "number"]
        ignored = {name: np.empty(0) for name in numeric if name not in self.adapter.columns}
        return {name: points[name] for name in numeric if name in points} | ignored

    def vet_levels(self, features: pd.DataFrame) -> None:
        """Refuses a column none of whose values the model knows, which it would quietly read as blank.

        Given no rows, it vets the first table to be answered instead.
        """
        self.vet_next_table = not len(features)
        for name, levels in self.adapter.levels.items():
            present = features[name].dropna()
            if len(present) and np.isnan(levels.codes(present)).all():
                raise InputError(
                    f'The model knows none of the values of "{name}" ({listed(present.unique())}). '
                    f"It was trained on {listed(levels.dtype.categories)}."
                )


def _adapter(model: Portable, schema: Schema, columns: Sequence[str] | None) -> Adapter:
    kind = type(model.value)
    if isinstance(model.value, Predictor):
        return PredictorAdapter(model.value, schema, columns)
    if kind.__module__.startswith("lightgbm.") and kind.__name__ in _LIGHTGBM:
        return BoosterAdapter(model.value, schema, columns)
    return EstimatorAdapter(model, schema, columns)
