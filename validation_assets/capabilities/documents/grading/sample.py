"""Which outputs people are asked to grade."""

import math

import numpy as np
import pandas as pd

from validation_assets.records.hashing import stream
from validation_assets.stats.kappa import grades_needed

_GOLDEN = (5**0.5 - 1) / 2
_ENOUGH_CASES = 30


def sample_size(graded: pd.DataFrame, kappa_min: float, fraction: float) -> int:
    """Outputs enough to decide, which may be more than there are. `graded` is as for `stratified`."""
    distinct = graded.drop_duplicates(["output", "item"])
    outputs = distinct["output"].nunique()
    items = grades_needed(kappa_min, distinct["share"].to_numpy())
    cases = min(graded["case"].nunique(), _ENOUGH_CASES)
    return int(max(math.ceil(items * outputs / len(distinct)), math.ceil(fraction * outputs), cases))


def stratified(graded: pd.DataFrame, size: int) -> list[str]:
    """Keys of outputs, spread over cases, the judge's scores and models in proportion to their numbers.

    Kappa depends on how common each score is, so oversampling the rare ones would flatter the judge. A
    larger sample holds every smaller one. `graded` has `output`, `case`, `backend` and `share`.
    """
    outputs = graded.groupby("output").agg({"case": "first", "backend": "first", "share": "mean"})
    outputs = outputs.sort_values(["share", "backend", "case"], kind="stable")
    # Steps of the golden ratio spread any number of first picks evenly along the sorted list.
    start = stream(0, "calibration", list(outputs.index)).random()
    outputs = outputs.assign(turn=(start + _GOLDEN * np.arange(len(outputs))) % 1).sort_values("turn")
    every_case_first = outputs.iloc[np.argsort(outputs["case"].duplicated().to_numpy(), kind="stable")]
    return sorted(every_case_first.index[:size])  # keys are hashes, so their order tells a grader nothing
