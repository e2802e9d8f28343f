"""Permutation importances as a ranking whose places are uncertain."""

import pandas as pd

from validation_assets.records.evidence import Evidence

PROBE = "permutation_importance"


def ranking_of(evidence: Evidence, backend: str) -> pd.DataFrame | None:
    """Most important first, with `rank` and the `best` and `worst` ranks that the intervals allow."""
    if (table := evidence.tables.get("importance")) is None:
        return None
    own = table[table["backend"] == backend].sort_values("value", ascending=False, ignore_index=True)
    if own.empty or own[["value", "low", "high"]].isna().any(axis=None):
        return None
    low, high = own["low"].to_numpy(), own["high"].to_numpy()
    return own.assign(
        rank=own.index + 1,
        best=1 + (low > high[:, None]).sum(axis=1),
        worst=(high >= low[:, None]).sum(axis=1),
    )
