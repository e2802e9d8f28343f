from collections.abc import Iterator

import numpy as np

from validation_assets.checks.base import Check, Output
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.verdict import Verdict


class DegenerateTarget(Check):
    """Detects a target with one value, in the whole table or in the training rows of every split.

    Nothing can be learned from it and most metrics are undefined, so the case halts before any fit. Look for
    a filter or a label rule that removed the other outcome.
    """

    check: str = "degenerate_target"

    family = "data"
    phase = "data"
    default = True

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        facts = evidence.facts
        if facts.task == "generation":
            yield self.finding(Verdict.NOT_APPLICABLE, "The examples have no target.")
            return
        y, subject = evidence.y, (facts.target,)
        levels = len(np.unique(y))
        trained = {name: train for name, (train, _) in evidence.partitions.items() if len(train)}
        flat = [name for name, train in trained.items() if len(np.unique(y.take(train, mode="clip"))) < 2]
        if levels < 2:
            only = f'"{evidence.rows["y"].iloc[0]}" in all {len(y):,} rows' if levels else "empty"
            message = f"{facts.target} is {only}, so nothing was fitted."
            yield self.finding(Verdict.FAIL, message, subject=subject, value=levels, halts=True)
        elif flat and len(flat) == len(trained):
            message = (
                f"{facts.target} has one value in the training rows of every split, so nothing was fitted."
            )
            yield self.finding(Verdict.FAIL, message, subject=subject, value=1, halts=True)
        elif flat:
            message = (
                f"{facts.target} has one value in the training rows of {listed(flat)}. Split another way."
            )
            yield self.finding(Verdict.INCONCLUSIVE, message, subject=subject, value=1)
        else:
            message = f"{facts.target} takes {levels:,} different values."
            yield self.finding(Verdict.PASS, message, subject=subject, value=levels)
