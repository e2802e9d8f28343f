"""What the leak checks share: a bounded sample of the table, as arrays."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from validation_assets.capabilities.leakage.association import codes_of
from validation_assets.checks.base import Check, Output
from validation_assets.records.dataset import Array
from validation_assets.records.evidence import Evidence
from validation_assets.records.hashing import stream
from validation_assets.records.verdict import Verdict

FEWEST_ROWS = 20
FEWEST_IN_CLASS = 5
_ROWS = 6_000
_CELLS = 1_200_000
_LARGEST = 1e70
"""Sentinels such as the largest float would overflow in products."""


@dataclass(frozen=True)
class Sample:
    """Rows in random order. Large classes are thinned first, so that a rare one keeps its rows."""

    y: Array
    """Class codes without holes, or the target's values."""
    has_classes: bool
    columns: dict[str, Array]
    """Floats with NaN for a gap. Categories are codes, and dates are seconds."""
    categories: frozenset[str]

    def is_enough(self, rows: Array) -> bool:
        """Whether the rows of this mask could show a relation that is not chance."""
        y = self.y[rows]
        if self.has_classes:
            return len(y) >= FEWEST_ROWS and bool((np.bincount(y) >= FEWEST_IN_CLASS).sum() >= 2)
        return len(y) >= FEWEST_ROWS and bool(np.ptp(y) > 0)


def as_floats(column: pd.Series) -> Array:
    if column.dtype.kind == "M":
        return np.asarray((column - column.min()).dt.total_seconds(), dtype=np.float64)
    if column.dtype.kind in "biuf":
        values = column.to_numpy(np.float64, na_value=np.nan)
        return np.where(np.isfinite(values), values.clip(-_LARGEST, _LARGEST), np.nan)
    codes = pd.factorize(column)[0]
    return np.where(codes < 0, np.nan, codes)


def sample_of(evidence: Evidence) -> Sample:
    if Sample not in evidence.memo:
        features, has_classes = evidence.facts.features, bool(evidence.facts.classes)
        limit = int(np.clip(_CELLS // max(len(features), 1), 1_000, _ROWS))
        rows = stream(0, "leak").permutation(len(evidence.y))
        if has_classes and len(rows) > limit:
            turn = pd.Series(rows).groupby(evidence.y[rows]).cumcount().to_numpy()
            rows = rows[np.sort(np.argsort(turn, kind="stable")[:limit])]
        rows = rows[:limit]
        evidence.memo[Sample] = Sample(
            codes_of(evidence.y[rows]) if has_classes else evidence.y[rows],
            has_classes,
            {name: as_floats(evidence.examples[name].take(rows)) for name in features},
            frozenset(name for name, kind in features.items() if kind in ("category", "text")),
        )
    sample: Sample = evidence.memo[Sample]
    return sample


class Screen(Check):
    """A default check that relates features to the target before any fit, and can only raise a suspicion."""

    family = "leak"
    phase = "data"
    default = True
    reviewable = True

    @abstractmethod
    def screen(self, evidence: Evidence) -> Iterator[Output]:
        """Called only where the table has features and enough rows."""

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        if not evidence.facts.features or evidence.facts.task == "generation":
            yield self.finding(Verdict.NOT_APPLICABLE, "There are no feature columns to relate to a target.")
        elif (sample := sample_of(evidence)).is_enough(np.ones(len(sample.y), dtype=bool)):
            yield from self.screen(evidence)
        elif any(finding.halts for finding in evidence.findings):
            yield self.finding(Verdict.NOT_APPLICABLE, "The case halted, with too little to screen.")
        else:
            yield self.finding(
                Verdict.NOT_CHECKED,
                f"Telling a leak from chance takes {FEWEST_ROWS} rows and a target that varies"
                + (f", with {FEWEST_IN_CLASS} rows in each of two classes." if sample.has_classes else "."),
            )


def held_out_splits(evidence: Evidence) -> list[tuple[Array, Array]]:
    """The splits that have both sides. Rows that the table lacks are for the partition check to report."""
    count = len(evidence.rows)
    known = [[rows[(rows >= 0) & (rows < count)] for rows in sides] for sides in evidence.partitions.values()]
    return [(train, test) for train, test in known if len(train) and len(test)]
