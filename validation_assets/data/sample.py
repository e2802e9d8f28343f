"""A small part of a dataset, for a run that only shows that everything works."""

import numpy as np
import pandas as pd

from validation_assets.data.folds import strata_of, units_of
from validation_assets.records.dataset import Array, Dataset
from validation_assets.records.hashing import stream

_FEWEST = 10
"""Rows of each class, and of each side of a given split, that are kept where there is room."""
_FEWEST_GROUPS = 20


def smoke_sample(dataset: Dataset, rows: int) -> Dataset:
    """At most `rows` rows in their own order: every class, every given side, and whole groups if they fit."""
    count = len(dataset.rows)
    if count <= rows:
        return dataset
    kept = np.sort(_chosen(dataset, rows))
    position = np.full(count, -1, dtype=np.int32)
    position[kept] = np.arange(len(kept))
    note = f"A smoke sample of {len(kept):,} of the {count:,} rows."
    return Dataset(
        dataset.facts.model_copy(update={"notes": (*dataset.facts.notes, note)}),
        dataset.examples.take(kept).reset_index(drop=True),
        dataset.rows.take(kept).reset_index(drop=True),
        {name: _renumbered(table, position) for name, table in dataset.tables.items()},
        dataset.given and dataset.given.take(kept),
    )


def _chosen(dataset: Dataset, limit: int) -> Array:
    random, count = stream(0, "smoke"), len(dataset.rows)
    units = units_of(dataset.rows["group"]) if "group" in dataset.rows else np.arange(count)
    shuffled = random.permutation(count)
    # Groups too large for enough of them to fit are thinned.
    nth = pd.Series(units[shuffled]).groupby(units[shuffled]).cumcount().to_numpy()
    rank = np.empty(count)
    rank[shuffled] = nth // max(limit // _FEWEST_GROUPS, 1) * count
    rank += random.permutation(units.max() + 1)[units]
    needed = [
        np.flatnonzero(strata == stratum) for strata in [strata_of(dataset)] for stratum in np.unique(strata)
    ]
    if "splits" in dataset.tables:
        sides = dataset.tables["splits"].groupby(["split", "side"], observed=True)["row"]
        needed += [members[(members >= 0) & (members < count)].to_numpy() for _, members in sides]
    each = max(min(_FEWEST, limit // (2 * len(needed))), 1)
    urgent = np.concatenate([members[np.argsort(rank[members], kind="stable")[:each]] for members in needed])
    tier = np.where(np.isin(rank, rank[urgent]), 1, 2)
    tier[urgent] = 0
    order = np.lexsort((rank, tier))
    chosen = order[:limit]
    return np.asarray(chosen[(rank[chosen] != rank[order[limit]]) | (tier[chosen] < 2)])


def _renumbered(table: pd.DataFrame, position: Array) -> pd.DataFrame:
    if "row" not in table:
        return table
    rows = table["row"].to_numpy()
    is_known = (rows >= 0) & (rows < len(position))
    # A row that the data does not have stays unknown, for the partition check to report.
    moved = np.where(is_known, position[np.where(is_known, rows, 0)], -1)
    return table.assign(row=moved.astype(np.int32))[(moved >= 0) | ~is_known].reset_index(drop=True)
