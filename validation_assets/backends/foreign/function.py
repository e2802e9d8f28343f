"""A plain function of a DataFrame."""

from typing import Any

import pandas as pd

from validation_assets.backends.common import columns
from validation_assets.backends.common.portable import Portable
from validation_assets.backends.foreign.adapter import Adapter
from validation_assets.backends.foreign.matching import Offer
from validation_assets.records.dataset import ColumnKind

_AS_WRITTEN = columns.Levels([])


class FunctionAdapter(Adapter):
    labels_only = None

    def __init__(self, function: Portable, offer: Offer, *, takes_given: bool) -> None:
        self.function, self.kinds, self.takes_given = function, offer.schema.features, takes_given
        # It cannot name its columns, so one that asks for the user's frame gets all of it.
        self.columns = offer.match(offer.names if takes_given and offer.named is None else None)
        self.labels = [offer.label(name) for name in self.columns]

    def score(self, features: pd.DataFrame) -> Any:
        if self.takes_given:
            return self.function.value(features[self.columns].set_axis(self.labels, axis=1))
        table = {name: plain_values(features[name], self.kinds.get(name, "date")) for name in self.columns}
        return self.function.value(pd.DataFrame(table, copy=True))


def plain_values(column: pd.Series, kind: ColumnKind) -> Any:
    """A typed column as the manual promises it to a function: categories as text, or as truth values."""
    if kind in ("number", "date"):
        return column.to_numpy()
    spelled = column.dtype.categories if column.dtype == "category" else column.dropna().unique()
    if len(spelled) <= 2 and all(str(level).casefold() in ("true", "false") for level in spelled):
        return columns.BOOLEAN.values(column)
    return _AS_WRITTEN.values(column)
