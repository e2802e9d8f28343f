from collections.abc import Iterator

from validation_assets.checks.base import Output
from validation_assets.checks.paired import SwapCheck
from validation_assets.records.attempts import Attempt
from validation_assets.records.evidence import Evidence
from validation_assets.records.verdict import Verdict


class Attempts(SwapCheck):
    """Detects held-out rows that have judged more candidates than the error rate allows for.

    Of 20 candidates at the limit, one passes by luck about a third of the time. Declare `attempts`, and
    once they are spent, test on fresh rows. Giving the same answers again is no new attempt.
    """

    check: str = "attempts"

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        attempt = evidence.attempt or Attempt(self.candidate)
        tally, budget = attempt.tally, attempt.budget
        drawn = f"Intervals are drawn at {100 * evidence.level:.6g}%"
        if tally is None:
            if attempt.declared == "counted":
                message = "Attempts cannot be counted without a store and the candidate's answers."
                yield self.finding(Verdict.NOT_CHECKED, message)
            else:
                allowed = f". {drawn}, to allow for {budget:,}" if budget else ""
                yield self.inapplicable(f"No store counted the candidates on these rows{allowed}", None)
            return
        said = f"These rows have seen {tally.seen:,} candidate{'s' * (tally.seen > 1)}"
        said += f", and this is number {tally.turn:,}." if tally.turn < tally.seen else ", this one included."
        if budget is None:
            verdict = Verdict.PASS if tally.seen == 1 else Verdict.INCONCLUSIVE
            said += " Each had its own chance of a false PASS. Set --attempts." * (tally.seen > 1)
        elif tally.turn > budget:
            verdict = Verdict.INCONCLUSIVE
            said += f" They were spent after {budget:,}, and can approve no more. Fresh rows are due."
        else:
            verdict, left = Verdict.PASS, budget - tally.seen
            said += f" {drawn}, so that the error rate holds for all together."
            said += (
                f" {left:,} more may be tried." if left > 0 else " They are now spent: fresh rows are due."
            )
        yield self.finding(
            verdict,
            said,
            required=budget is not None and verdict is not Verdict.PASS,
            value=tally.seen,
            limit=budget,
            limit_source=budget and ("default" if attempt.declared == "counted" else "user"),
            details={"candidates": tally.seen, "turn": tally.turn, "level": evidence.level},
        )
