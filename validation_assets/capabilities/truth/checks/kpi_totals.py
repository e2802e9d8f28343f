from collections.abc import Iterator

from pydantic import Field

from validation_assets.checks.base import Check, Output
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Table
from validation_assets.records.verdict import Verdict, decide

_NAMES = {"known": "the known answer", "source": "the source tables", "table": "the training table"}


class KpiTotals(Check):
    """Detects totals of the target, by segment and period, that are not the known ones.

    They must come out of the source tables and out of the training table alike. Fan-out, lost rows, a shifted
    window and a constant bias each move a total while leaving every row plausible. Trace the rows of a
    segment and period whose total is off.
    """

    check: str = "kpi_totals"
    tolerance: float = Field(1e-6, ge=0)
    """A share of the total."""

    family = "truth"
    kind = "canonical"
    phase = "data"

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        if (totals := evidence.tables.get("totals")) is None or totals.empty:
            yield self.finding(Verdict.NOT_CHECKED, 'No totals are known. The shape "ledger" plants them.')
            return
        target, periods = evidence.facts.target, totals["cutoff"].dt.strftime("%Y-%m-%d")
        gaps = {
            pair: (totals[pair[0]] / totals[pair[1]] - 1).abs().fillna(float("inf"))
            for pair in (("source", "known"), ("table", "known"), ("table", "source"))
        }
        for (one, other), gap in gaps.items():
            worst, wrong = totals.loc[gap.idxmax()], int((gap > self.tolerance).sum())
            message = f"All {len(gap)} totals of {target} agree between {_NAMES[one]} and {_NAMES[other]}."
            if wrong:
                message = (
                    f"{wrong} of {len(gap)} totals of {target} differ. For {worst['segment']} from "
                    f"{periods[gap.idxmax()]} it is {worst[one]:,.2f} by {_NAMES[one]} and "
                    f"{worst[other]:,.2f} by {_NAMES[other]}."
                )
            verdict = decide(gap.max(), gap.max(), self.tolerance)
            yield self.finding(verdict, message, subject=(target, one, other), value=wrong)
        agree = [max(own) <= self.tolerance for own in zip(*gaps.values(), strict=True)]
        yield Table(
            title=f"Totals of {target}",
            columns=("Segment", "Period from", "Known", "Source tables", "Training table", "Verdict"),
            rows=[
                (
                    row.segment,
                    period,
                    *(f"{getattr(row, name):,.2f}" for name in _NAMES),
                    "PASS" if ok else "FAIL",
                )
                for row, period, ok in zip(totals.itertuples(), periods, agree, strict=True)
            ],
        )
