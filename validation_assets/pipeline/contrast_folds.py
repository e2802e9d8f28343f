"""The folds on which a contrast keeps units, equal rows or near copies on one side."""

from dataclasses import replace

import numpy as np
import pandas as pd

from validation_assets.checks.split.near_rows import Neighbourhoods
from validation_assets.data.folds import units_of
from validation_assets.data.split import Split
from validation_assets.records.dataset import Array, Dataset
from validation_assets.records.errors import InputError
from validation_assets.records.finding import Contrast
from validation_assets.records.grouping import derive_group, row_contents

_MOST_ROWS_PAIRED = 30_000


def units_to_keep_apart(dataset: Dataset, contrast: Contrast, split: Split) -> pd.Series:
    """Raises `InputError` where there are too many rows to pair."""
    if contrast.group is None:
        features = dataset.examples[list(dataset.facts.features)]
        groups = _near_copies(features) if contrast.near_rows else row_contents(features)
    elif contrast.group == dataset.facts.group and contrast.pattern is None:
        groups = dataset.rows["group"]
    else:
        groups = derive_group(dataset.examples[contrast.group], contrast.pattern)
    return joined(groups, dataset.rows["group"]) if dataset.facts.group and split.by == "group" else groups


def folds_by(dataset: Dataset, groups: pd.Series, folds: int, seed: int) -> pd.DataFrame:
    """Raises `InputError` where there are too few groups."""
    grouped = replace(dataset, rows=dataset.rows.assign(group=groups), tables={})
    return Split(by="group", cv=f"{folds}x1", seed=seed).assign(grouped)


def joined(one: pd.Series, other: pd.Series) -> pd.Series:
    """Units that keep both groupings whole, so that closing one leak does not open the other."""
    first = units_of(one)
    return pd.Series(_components(first, units_of(other) + len(one), 2 * len(one))[first], one.index)


def _near_copies(features: pd.DataFrame) -> pd.Series:
    _, distinct, content = np.unique(row_contents(features), return_index=True, return_inverse=True)
    if len(distinct) > _MOST_ROWS_PAIRED:
        raise InputError(f"Near copies are paired among {_MOST_ROWS_PAIRED:,} rows at most.")
    twins, _ = Neighbourhoods(features.take(distinct)).twins(np.arange(len(distinct)))
    paired = np.flatnonzero(twins >= 0)
    return pd.Series(_components(paired, twins[paired], len(distinct))[content], features.index)


def _components(first: Array, second: Array, nodes: int) -> Array:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(first)), (first, second)), shape=(nodes, nodes))
    return np.asarray(connected_components(links, directed=False)[1])
