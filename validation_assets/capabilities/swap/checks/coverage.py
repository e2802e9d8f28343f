from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from validation_assets.checks.base import Output
from validation_assets.checks.paired import SwapCheck
from validation_assets.records.dataset import Array
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence, Fold
from validation_assets.records.verdict import Outcome, Verdict

_NEVER_TRIED = (Outcome.MISSING, Outcome.EXCLUDED, Outcome.HALTED)
_UNUSABLE = (Outcome.ERROR, Outcome.UNSUPPORTED, Outcome.WORKER_EXIT)


def _answered(evidence: Evidence, folds: Sequence[Fold], backends: list[str]) -> dict[tuple[str, int], Array]:
    """By split and seed. A row whose call gave no answer has a prediction, but not the model's own."""
    rows = {(fold.split, fold.seed): fold.rows for fold in folds}
    if (calls := evidence.tables.get("calls")) is not None:
        lost = calls[calls["backend"].isin(backends) & (calls["status"] != "ok")]
        for slot, own in lost.groupby(["split", "seed"], observed=True)["row"]:
            if slot in rows:
                rows[slot] = np.setdiff1d(rows[slot], own)
    return rows


class Coverage(SwapCheck):
    """Detects cells and rows that the incumbent answered and the candidate did not.

    Quality is compared where both answered, so a candidate could otherwise win by skipping what is hard.
    Fix what stopped it, and run again.
    """

    check: str = "coverage"

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        wanted = _answered(evidence, evidence.folds([self.incumbent]), [self.incumbent])
        if not (total := sum(map(len, wanted.values()))):
            yield self.finding(Verdict.NOT_CHECKED, f"{self.incumbent} answered nothing to compare with.")
            return
        given = _answered(evidence, self.pairing(evidence).folds, [self.incumbent, self.candidate])
        lost = {slot: rows for slot, rows in wanted.items() if len(given.get(slot, ())) < len(rows)}
        count = total - sum(map(len, given.values()))
        figures = {
            "value": count,
            "low": count,
            "high": count,
            "limit": 0,
            "limit_source": "default",
            "method": "exact",
        }
        if not count:
            message = f"{self.candidate} gave all {total:,} answers that {self.incumbent} gave."
            yield self.finding(Verdict.PASS, message, **figures)
            return
        own = {
            (cell.split, cell.seed): cell.outcome for cell in evidence.fits if cell.backend == self.candidate
        }
        outcomes = Counter(own.get(slot, Outcome.MISSING) for slot in lost)
        rows = np.unique(
            np.concatenate([np.setdiff1d(rows, given.get(slot, ())) for slot, rows in lost.items()])
        )
        ids = evidence.rows["id"].take(rows)
        causes = [f"{cells} {outcome}" for outcome, cells in outcomes.items() if outcome is not Outcome.OK]
        where = f"cells: {listed(causes)}" if causes else f"ids {listed(ids)}"
        if ungraded := set(outcomes) == {Outcome.OK} and self._replied(evidence, rows):
            where = f"it replied, but has no grade for {where}"
        # A saved model that never answered could not be loaded or fed, which says nothing of its quality.
        unusable = self.candidate in evidence.fixed_backends and not given and set(outcomes) <= set(_UNUSABLE)
        unusable &= evidence.facts.task != "generation"
        yield self.finding(
            Verdict.INCONCLUSIVE
            if ungraded or unusable or set(outcomes) <= set(_NEVER_TRIED)
            else Verdict.FAIL,
            f"{self.candidate} lacks {count:,} of {self.incumbent}'s {total:,} answers ({where}).",
            details={"splits": sorted({split for split, _ in lost}), "ids": list(ids[:20])},
            **figures,
        )

    def _replied(self, evidence: Evidence, rows: Array) -> bool:
        """A sound reply that the judge left ungraded is not the candidate's failure."""
        if (outputs := evidence.tables.get("outputs")) is None or "status" not in outputs:
            return False
        own = outputs[(outputs["backend"] == self.candidate) & outputs["row"].isin(rows)]
        return own["row"].nunique() == len(rows) and bool((own["status"] == "ok").all())
