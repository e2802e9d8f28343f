from collections.abc import Iterator

import pandas as pd

from validation_assets.capabilities.documents.checks import scores
from validation_assets.capabilities.documents.checks.correction import Correction, share_of_item
from validation_assets.checks.base import Output
from validation_assets.checks.paired import Limit, SwapCheck, with_interval
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Table
from validation_assets.stats.means import mean_interval

_DEFAULT_LIMIT = 0.05


class ItemDrop(SwapCheck):
    """Detects a rubric item on which the candidate is worse, however well it does on the others.

    Outputs are paired by case and distortion, and the intervals hold for all items at once. The default limit
    blocks by a clear FAIL, or when a critical item's measured drop is beyond it. Read the candidate's outputs
    for that item, and mend its prompt or keep the incumbent.
    """

    check: str = "item_drop"
    limit: Limit | None = None
    """A share of the item's full marks. By default 0.05."""

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        if "grades" not in evidence.tables:
            yield self.inapplicable("The case has no graded outputs", self.limit)
            return
        items = scores.paired_items(evidence, self.incumbent, self.candidate)
        old, new = items.values()
        keys = ["seed", "row", "item"]
        pairs = old.merge(new[[*keys, "share"]], on=keys, suffixes=("", "_new"))
        if pairs.empty:
            yield self.unpaired(asked=self.limit is not None)
            return
        level, rows = 1 - (1 - evidence.level) / pairs["item"].nunique(), []
        for item, own in pairs.groupby("item", sort=False):
            drops = own["share"] - own["share_new"]
            by_judge = mean_interval(
                drops.to_numpy(),
                own["case"],
                bounds=_bounds(drops),
                level=level,
                estimand="drop in item score",
            )
            correction = Correction.of(evidence, share_of_item(item), by_judge, items)
            drop = correction.estimate
            doubtful = own["critical"].any() and (drop.value or 0) > _DEFAULT_LIMIT
            finding = self.judged(
                drop,
                self.limit,
                f'From {self.incumbent} to {self.candidate}, "{item}" drops by {with_interval(drop)}',
                default=_DEFAULT_LIMIT,
                required=self.limit is not None or bool(doubtful),
                subject=(item,),
            )
            finding = correction.explained(finding)
            counts = int((drops < 0).sum()), int((drops > 0).sum())
            rows.append([item, own["share"].mean(), own["share_new"].mean(), *counts, finding.verdict.value])
            yield finding
        yield Table(
            title="The swap, item by item",
            caption="The judge's share of full marks in the baseline, and outputs that got better or worse.",
            columns=("Item", self.incumbent, self.candidate, "Better", "Worse", "Verdict"),
            rows=rows,
        )


def _bounds(drops: pd.Series) -> tuple[float, float]:
    """A case unlike those seen may lose the whole item. It is credited with no gain beyond any seen."""
    return min(float(drops.min()), 0.0), 1.0
