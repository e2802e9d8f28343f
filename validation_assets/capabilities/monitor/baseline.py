"""The reference, as every period is compared with it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from validation_assets.capabilities.monitor.log.layout import MODEL, REFERENCE, LogLayout
from validation_assets.capabilities.monitor.periods import days_of, first_days
from validation_assets.capabilities.monitor.profile import ColumnProfile
from validation_assets.records.dataset import Array
from validation_assets.records.evidence import Evidence, Fold

_SCORE_BINS = 20


def score_of(answers: Array) -> pd.Series:
    """One number a row. Of several classes, the likeliest one's position plus half its probability."""
    if answers.ndim == 1:
        return pd.Series(answers, copy=False)
    return pd.Series(
        np.where(np.isfinite(answers).all(axis=1), answers.argmax(1) + answers.max(1) / 2, answers.sum(1))
    )


@dataclass(frozen=True)
class Baseline:
    evidence: Evidence

    @classmethod
    def of(cls, evidence: Evidence) -> "Baseline":
        found: Baseline = evidence.memo.setdefault(REFERENCE, cls(evidence))
        return found

    @cached_property
    def layout(self) -> LogLayout:
        return LogLayout.of(self.evidence.facts)

    @cached_property
    def fold(self) -> Fold:
        """Without the rows of weight 0."""
        return self.evidence.folds([MODEL])[0]

    @property
    def answers(self) -> Array:
        return self.fold.predictions[MODEL]

    @cached_property
    def examples(self) -> pd.DataFrame:
        return self.evidence.examples.take(self.fold.rows)

    @cached_property
    def profiles(self) -> dict[str, ColumnProfile]:
        features = self.evidence.facts.features
        return {name: ColumnProfile.of(self.examples[name], kind) for name, kind in features.items()}

    @cached_property
    def scores(self) -> pd.Series:
        return score_of(self.answers)

    @cached_property
    def score_profile(self) -> ColumnProfile:
        return ColumnProfile.of(self.scores, "number", _SCORE_BINS)

    @cached_property
    def times(self) -> Array | None:
        rows = self.evidence.rows
        return rows["time"].to_numpy()[self.fold.rows] if "time" in rows else None

    @cached_property
    def periods(self) -> Array | None:
        """Each row's period, where the reference has dates."""
        if self.times is None or self.times.dtype.kind != "M":
            return None
        return first_days(days_of(self.times), self.layout.period)
