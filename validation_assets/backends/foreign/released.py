"""The adapter that models stored by version 0.1.0 are pickled with. Nothing builds one any more."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from validation_assets.backends.common.portable import Portable
from validation_assets.backends.foreign.adapter import Adapter
from validation_assets.backends.foreign.function import plain_values
from validation_assets.backends.foreign.scikit import histogram_split_points
from validation_assets.records.dataset import Array, ColumnKind


class EstimatorAdapter(Adapter):
    takes_given = False
    model: Portable
    method: str | None
    kinds: dict[str, ColumnKind]
    own_names: Sequence[str] | None
    wants_array: bool
    wants_categoricals: bool

    def score(self, features: pd.DataFrame) -> Any:
        table = pd.DataFrame({name: self._values(name, features[name]) for name in self.columns}, copy=True)
        if self.own_names is not None:
            table.columns = self.own_names
        call = getattr(self.model.value, self.method) if self.method else self.model.value
        return call(table.to_numpy() if self.wants_array else table)

    def _values(self, name: str, column: pd.Series) -> Any:
        if name in self.levels:
            levels = self.levels[name]
            return levels.categorical(column) if self.wants_categoricals else levels.values(column)
        values = plain_values(column, self.kinds[name])
        is_text = values.dtype == object and pd.api.types.infer_dtype(values) != "boolean"
        return pd.Categorical(values) if self.wants_categoricals and is_text else values

    def split_points(self) -> dict[str, Array] | None:
        return histogram_split_points(self.model.value, self.columns)
