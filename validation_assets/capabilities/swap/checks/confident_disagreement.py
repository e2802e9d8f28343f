from collections.abc import Iterator

from validation_assets.capabilities.swap.checks.changes import CONFIDENT_PROB, changes_in, has_probabilities
from validation_assets.checks.base import Output
from validation_assets.checks.paired import Share, SwapCheck, with_interval
from validation_assets.records.evidence import Evidence


class ConfidentDisagreement(SwapCheck):
    """Measures the share of rows on which both models are sure, and of different classes.

    Noise near the boundary does not explain these: the two have learned different things. Read the rows
    marked `confident` in the exported disagreements.
    """

    check: str = "confident_disagreement"
    limit: Share | None = None
    """The largest share of such rows. Without it the check decides nothing."""
    confident_prob: Share = CONFIDENT_PROB
    """A model is sure when it gives its class at least this probability."""

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        pairing = self.pairing(evidence)
        if not pairing.folds:
            yield self.unpaired(asked=self.limit is not None)
            return
        applies = evidence.facts.classes and has_probabilities(pairing)
        if not applies or (changes := changes_in(pairing, evidence.facts.task)) is None:
            yield self.inapplicable("Confidence needs class probabilities", self.limit)
            return
        sure = changes.differs & (changes.size >= self.confident_prob)
        rate = pairing.rate(sure, "share of answers that change confidently")
        finding = self.judged(
            rate,
            self.limit,
            f"In {with_interval(rate, share=True)} of answers the two name different classes, "
            f"each with a probability of at least {self.confident_prob:g}",
            share=True,
            noun=pairing.unit_noun,
            details={kind.replace(" ", "_"): count for kind, count in changes.counts(sure).items()},
        )
        yield self.at_thresholds(finding, pairing)
