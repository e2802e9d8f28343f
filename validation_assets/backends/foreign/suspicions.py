"""Signs that a model is not fed as it was trained. They need no labels, and `plausible_answers` asks."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from validation_assets.backends.foreign.retyping import Score
from validation_assets.records.dataset import Array

_ROWS_TRIED, _FEWEST_SPLITS = 50, 4
_UNKNOWN_LEVEL = "a level that no table has"


def unheard_gaps(score: Score, frame: pd.DataFrame) -> list[str]:
    """Text columns whose gaps the model takes for an unknown level, though it knows another kind of gap.

    pandas reads a gap in text as NaN from CSV and as None from Parquet, and scikit-learn tells them apart.
    """
    names = []
    for name, column in frame.items():
        if column.dtype != object or not column.hasnans:
            continue
        rows = frame[column.isna()].head(_ROWS_TRIED)
        gap = rows[name].iloc[0]
        try:
            own, unknown, other = (
                np.asarray(
                    score(rows.assign(**{str(name): pd.Series([each] * len(rows), rows.index, object)}))
                )
                for each in (gap, _UNKNOWN_LEVEL, np.nan if gap is None else None)
            )
        except Exception:  # a model that refuses a value does not quietly ignore it
            continue
        if np.array_equal(own, unknown) and not np.array_equal(own, other):
            names.append(str(name))
    return names


def misplaced_columns(split_points: Mapping[str, Array], frame: pd.DataFrame) -> list[str]:
    """Columns on which the trees mostly split outside their values, and within another column's."""
    numbers = frame.select_dtypes(["number", "bool"]).astype(float)
    low, high = numbers.min(), numbers.max()
    names = []
    for name, points in split_points.items():
        if name in numbers and len(points) >= _FEWEST_SPLITS and low[name] < high[name]:
            within = {other: np.mean((low[other] <= points) & (points <= high[other])) for other in numbers}
            if within[name] < 0.25 and max(within.values()) > 0.75:
                names.append(name)
    return names
