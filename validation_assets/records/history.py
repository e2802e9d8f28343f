"""What a probe may know of a case's earlier runs."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class EarlierRun:
    run_id: str
    tables: Mapping[str, pd.DataFrame]


@dataclass(frozen=True)
class Probed:
    """The model that a probe is about to question."""

    backend: str
    version: str
    """The same wherever this model is used, whatever the rows that it is asked about."""
    fit: str
    """The same only for this model on this data."""
    framework: str = ""
    """The backend's first library, with its version."""
    learns: bool = False
    """Whether another split or seed would give another model."""
