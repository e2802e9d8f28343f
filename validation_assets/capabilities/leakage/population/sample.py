"""The sample of the population, in the types of the table's features."""

import numpy as np
import pandas as pd

from validation_assets.records.dataset import Facts
from validation_assets.records.errors import InputError, listed
from validation_assets.records.grouping import derive_group


def compared_features(facts: Facts, ignored: tuple[str, ...]) -> list[str]:
    """Dates are left out, because a later sample is bound to differ in them."""
    return [name for name, kind in facts.features.items() if kind != "date" and name not in ignored]


def stacked(own: pd.DataFrame, sample: pd.DataFrame) -> pd.DataFrame:
    """The rows of `own`, then those of the sample, as floats or text. Raises `InputError`."""
    by_case = {str(name).casefold(): name for name in sample} | {name: name for name in sample}
    found = {name: by_case.get(name, by_case.get(name.casefold())) for name in own}
    if missing := [name for name, match in found.items() if match is None]:
        raise InputError(
            f"The sample of the population lacks {listed(missing)}. "
            'Add what it lacks, or list that under "ignore".'
        )
    columns = {}
    for name, column in own.items():
        convert = _as_numbers if column.dtype.kind in "biuf" else _as_levels
        mine = column.astype(np.float64 if convert is _as_numbers else object)
        columns[name] = np.concatenate([mine.to_numpy(), convert(sample[found[name]], column).to_numpy()])
    return pd.DataFrame(columns)


def _as_numbers(values: pd.Series, like: pd.Series) -> pd.Series:
    if values.dtype.kind == "m":
        return values.dt.total_seconds()
    numbers = values if values.dtype.kind in "biuf" else pd.to_numeric(values.astype(object), errors="coerce")
    if (unread := numbers.isna() & values.notna()).any():
        raise InputError(
            f'"{like.name}" holds numbers in the table, but "{values[unread].iloc[0]}" '
            "in the sample of the population."
        )
    floats = numbers.to_numpy(np.float64, na_value=np.nan)
    return pd.Series(np.where(np.isfinite(floats), floats, np.nan))


def _as_levels(values: pd.Series, like: pd.Series) -> pd.Series:
    """A code such as 007 is read as a number from a file that holds no other kind."""
    text = derive_group(values, None)
    if values.dtype.kind not in "biuf":
        return text
    levels = pd.Series(like.dropna().unique()).astype(str)
    as_read = derive_group(pd.to_numeric(levels, errors="coerce"), None).fillna(levels.str.capitalize())
    return text.map(dict(zip(as_read, levels, strict=True))).fillna(text).astype(object)
