from collections.abc import Iterator

import numpy as np
import pandas as pd
from pydantic import Field

from validation_assets.capabilities.leakage.causes import once_for_twins
from validation_assets.capabilities.leakage.screening import held_out_splits
from validation_assets.checks.base import Check, Output
from validation_assets.records.dataset import Array
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Contrast
from validation_assets.records.grouping import row_contents
from validation_assets.records.hashing import stream
from validation_assets.records.verdict import Verdict

_EXAMINED = 200
_NEIGHBOUR_CELLS = 600_000
_CHANCE = 0.001
_FEWEST = 3


class DuplicateRows(Check):
    """Detects test rows that are also training rows, equal in every feature and the target, beyond chance.

    A model is rewarded for remembering them. Tables of a few coarse columns repeat rows honestly, so a
    repeat counts only if no other row comes near it. Remove the copies, or oversample after splitting.
    """

    check: str = "duplicate_rows"
    limit: float = Field(default=0.01, gt=0, lt=1)
    """The share of test rows that may be such copies."""

    family = "split"
    phase = "data"
    default = True
    reviewable = True
    turn = 2

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        splits, features = held_out_splits(evidence), list(evidence.facts.features)
        if not splits or not features:
            yield self.finding(Verdict.NOT_APPLICABLE, "There are no training rows with features to compare.")
            return
        table = pd.DataFrame(
            dict(enumerate([*(evidence.examples[name] for name in features), evidence.y])), copy=False
        )
        contents = pd.factorize(row_contents(table))[0]
        twinned = [test[np.isin(contents[test], contents[train], kind="table")] for train, test in splits]
        share = sum(map(len, twinned)) / sum(len(test) for _, test in splits)
        rows = np.unique(np.concatenate(twinned))
        if not len(rows):
            yield self.finding(Verdict.PASS, "No test row is also a training row.", value=0, limit=self.limit)
            return
        examined = stream(0, "duplicates").permutation(rows)[:_EXAMINED]
        copies = examined[_is_beyond_chance(table, contents, examined)]
        excess = share * len(copies) / len(examined)
        seen = f"{share:.1%} of test rows equal a training row in every feature and the target"
        details = {"share_repeated": share, "examined": len(examined)}
        if excess <= self.limit or len(copies) < _FEWEST:
            why = (
                "such rows are common in this table" if share > self.limit >= excess else "too few to matter"
            )
            yield self.finding(Verdict.PASS, f"{seen}: {why}.", value=excess, details=details)
            return
        examples = [list(evidence.rows["id"][contents == contents[row]].head(3)) for row in copies[:5]]
        finding = self.finding(
            Verdict.INCONCLUSIVE,
            f"{seen}, where chance explains {share - excess:.1%}. "
            f"Rows {' and '.join(examples[0])} are an example. Remove the copies.",
            value=excess,
            limit=self.limit,
            details=details | {"example_ids": examples},
            contrast=None if evidence.split_by == "time" else Contrast(equal_rows=True),
        )
        equal = [np.flatnonzero(contents == contents[row]) for row in copies[:50]]
        yield once_for_twins(finding, evidence, [rows[0] for rows in equal], [rows[-1] for rows in equal])


def _is_beyond_chance(table: pd.DataFrame, contents: Array, examined: Array) -> Array:
    """Whether each examined row would be unlikely to have a twin.

    Two estimates must agree: the rarity of its values as if columns were independent, and, since they are
    not, the rarity of the values that its nearest different row fails to share.
    """
    others = stream(0, "neighbours").permutation(len(table))[: max(_NEIGHBOUR_CELLS // table.shape[1], 1_000)]
    rows = np.concatenate([examined, others])
    differs = contents[examined][:, None] != contents[others]
    rarity = np.zeros(len(examined), dtype=np.float32)
    unshared = np.where(differs, 0, np.inf).astype(np.float32)
    for _, column in table.items():
        codes = pd.factorize(column.take(rows), use_na_sentinel=False)[0].astype(np.int32)
        mismatch = codes[: len(examined), None] != codes[len(examined) :]
        # A row's own copies must not make its values look common.
        surprise = -np.log(((~mismatch & differs).sum(axis=1) + 1) / (differs.sum(axis=1) + 1)).astype(
            np.float32
        )
        rarity += surprise
        unshared += mismatch * surprise[:, None]
    twins_if_independent = np.log(len(table)) - rarity
    twins_by_neighbour = np.log(len(table) / len(others)) - unshared.min(axis=1)
    return np.asarray(np.maximum(twins_if_independent, twins_by_neighbour) < np.log(_CHANCE))
