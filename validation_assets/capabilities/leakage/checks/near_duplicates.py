from collections.abc import Iterator

import numpy as np
from pydantic import Field

from validation_assets.capabilities.leakage.association import ranks
from validation_assets.capabilities.leakage.causes import once, once_for_twins, open_findings
from validation_assets.capabilities.leakage.screening import held_out_splits
from validation_assets.checks.base import Check, Output
from validation_assets.checks.split.near_rows import FEWEST_ROWS, Neighbourhoods
from validation_assets.records.dataset import Array
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Contrast
from validation_assets.records.grouping import row_contents
from validation_assets.records.hashing import stream
from validation_assets.records.verdict import Verdict

_EXAMINED = 400
_ROWS = 30_000
_FEWEST = 6
_BESIDE_COPIES = 0.1
"""Beside exact copies, a smaller share of near ones is taken to have the same cause."""


class NearDuplicates(Check):
    """Detects test rows that are all but training rows: copies with a little noise, or with a cell changed.

    A pair counts if it is far nearer than the row's other neighbours, and such pairs must share the target
    more than neighbours do. Oversampling with noise, records entered twice, and repeated measurements of a
    unit that no column names all do this. Remove them, oversample after splitting, or declare a group.
    """

    check: str = "near_duplicates"
    limit: float = Field(default=0.02, gt=0, lt=1)
    """The share of test rows that may have such a twin in training."""

    family = "split"
    phase = "data"
    default = True
    reviewable = True
    turn = 3

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        splits, features = held_out_splits(evidence), list(evidence.facts.features)
        if not splits or not features or evidence.facts.task == "generation":
            yield self.finding(Verdict.NOT_APPLICABLE, "There are no training rows with features to compare.")
            return
        if evidence.split_by == "time":
            yield self.finding(
                Verdict.NOT_APPLICABLE, "In a split by time, rows resemble their past by design."
            )
            return
        rows = stream(0, "near duplicates").permutation(len(evidence.y))[:_ROWS]
        searched = len(rows) / len(evidence.y)
        table = evidence.examples.take(rows)[features]
        is_first = ~row_contents(table).duplicated().to_numpy()
        rows, table = rows[is_first], table[is_first]
        examined = np.flatnonzero(np.isin(rows, np.concatenate([test for _, test in splits])))[:_EXAMINED]
        if len(rows) < FEWEST_ROWS or not len(examined):
            message = f"Telling a near copy from a neighbour takes {FEWEST_ROWS} different rows."
            yield self.finding(Verdict.NOT_CHECKED, message, required=False)
            return
        found, ordinary = Neighbourhoods(table).twins(examined)
        own, twins, ordinary = rows[examined[found >= 0]], rows[found[found >= 0]], rows[ordinary[found >= 0]]
        crossing = np.array([np.isin(own, test) & np.isin(twins, train) for train, test in splits])
        tested = sum(int(np.isin(rows[examined], test).sum()) for _, test in splits)
        # A sample holds a row's twin only as often as it holds any row.
        share, crosses = min(crossing.sum() / tested / searched, 1), crossing.any(axis=0)
        own, twins, ordinary = own[crosses], twins[crosses], ordinary[crosses]
        fields = {"value": share, "limit": self.limit}
        details = {"examined": len(examined), "rows_searched": len(rows)}
        if share <= self.limit or len(own) < _FEWEST:
            message = (
                f"Too few test rows have a near copy in training to matter: {len(own)} of {len(examined):,}."
            )
            yield self.finding(Verdict.PASS, message, details=details)
        elif not _share_the_target(evidence, own, twins, ordinary):
            message = f"About {share:.0%} of test rows have a near copy in training, with an unlike target."
            yield self.finding(Verdict.PASS, message, details=details)
        else:
            examples = [
                list(evidence.rows["id"].take(list(pair))) for pair in zip(own[:5], twins[:5], strict=True)
            ]
            finding = self.finding(
                Verdict.INCONCLUSIVE,
                f"About {share:.0%} of test rows have a near copy in training, with a like target. Rows "
                f"{' and '.join(examples[0])} are an example. Remove the copies, or if they are one unit's "
                "rows, name it in a column and make that the group.",
                details=details | {"example_ids": examples},
                contrast=Contrast(near_rows=True),
                **fields,
            )
            finding = once(
                finding, open_findings(evidence, "duplicate_rows"), lambda _: share < _BESIDE_COPIES
            )
            yield (
                once_for_twins(finding, evidence, own.tolist(), twins.tolist())
                if finding.required
                else finding
            )


def _share_the_target(evidence: Evidence, rows: Array, twins: Array, ordinary: Array) -> bool:
    """Whether a twin misses a row's target by at most half as much as an ordinary neighbour does."""
    y = evidence.y if evidence.facts.classes else ranks(evidence.y)
    misses = np.abs(y[np.column_stack([twins, ordinary])] - y[rows, None])
    if evidence.facts.classes:
        misses = misses > 0
    return bool(misses[:, 0].mean() < misses[:, 1:].mean() / 2)
