from collections.abc import Iterator

import numpy as np
from pydantic import Field

from validation_assets.checks.base import Check, Output
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.verdict import Verdict


class RareClasses(Check):
    """Detects classes with very few rows, and splits in which one side lacks a class.

    Such a class is kept, but no model can be said to learn it, and a metric that needs it is undefined on
    those splits. Collect more rows, merge it with another class, or use fewer folds.
    """

    check: str = "rare_classes"
    min_rows: int = Field(default=5, ge=1)
    """The fewest rows that a class should have."""

    family = "data"
    phase = "data"
    default = True
    reviewable = True

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        classes = evidence.facts.classes
        if len(classes) < 2:
            yield self.finding(Verdict.NOT_APPLICABLE, "The target does not have several classes.")
            return
        counts = np.bincount(evidence.y, minlength=len(classes))
        absent: dict[int, list[str]] = {}
        for split, sides in evidence.partitions.items():
            for side, rows in zip(("training", "test"), sides, strict=True):
                held = np.bincount(evidence.y.take(rows, mode="clip"), minlength=len(classes))
                for code in np.flatnonzero(held == 0).tolist() if len(rows) else ():
                    absent.setdefault(code, []).append(f"the {side} side of {split}")
        rare = [code for code, count in enumerate(counts) if count < self.min_rows or code in absent]
        fields = {"value": counts.min(), "details": {"rows": dict(zip(classes, counts, strict=True))}}
        if not rare:
            yield self.finding(Verdict.PASS, f"The smallest class has {counts.min():,} rows.", **fields)
            return
        parts = [
            f'"{classes[code]}" has {counts[code]:,} of {counts.sum():,} rows'
            + (f" and is absent from {listed(absent[code], 2)}." if code in absent else ".")
            for code in rare[:5]
        ]
        others = f" {len(rare) - 5} more classes are as rare." if len(rare) > 5 else ""
        message = f"{' '.join(parts)}{others} No class was dropped, but the scores say little about these."
        yield self.finding(Verdict.INCONCLUSIVE, message, subject=[classes[code] for code in rare], **fields)
