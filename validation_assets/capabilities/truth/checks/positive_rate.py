from collections.abc import Iterator

from pydantic import Field

from validation_assets.capabilities.truth.checks.model_check import exactly, near
from validation_assets.capabilities.truth.planted import truth_of
from validation_assets.checks.base import Check, Output
from validation_assets.records.evidence import Evidence
from validation_assets.records.verdict import Verdict


class PositiveRate(Check):
    """Detects a class whose share of the training table is not the planted one.

    The generator hits the share to the nearest row. Resampling, lost rows or a wrong label window move it,
    and every predicted probability moves along. Keep every row, and resample only inside the backend.
    """

    check: str = "positive_rate"
    tolerance: float = Field(0.02, ge=0)
    """A share of the planted rate, beyond the rounding to whole rows."""

    family = "truth"
    kind = "signal_recovery"
    phase = "data"

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        truth, labels = truth_of(evidence.facts), evidence.rows["y"]
        if not evidence.facts.classes:
            yield self.finding(Verdict.NOT_APPLICABLE, "The target has no classes.")
        elif truth is None or "Smoke run" in evidence.facts.stamps:
            yield self.finding(Verdict.NOT_CHECKED, "Only a whole generated table has a planted rate.")
        else:
            shares, rounding = list(truth.shares.items()), len(evidence.facts.known["trials"]) / len(labels)
            negative = evidence.facts.classes[:1] if len(evidence.facts.classes) == 2 else ()
            for label, share in [each for each in shares if each[0] not in negative]:
                rate = float((labels == label).mean())
                message = f'{rate:.2%} of rows are "{label}", and {share:.2%} were planted.'
                yield near(
                    self, exactly(rate), share, self.tolerance * share + rounding, message, subject=(label,)
                )
