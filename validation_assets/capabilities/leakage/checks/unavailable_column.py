from collections.abc import Iterator

from validation_assets.checks.base import Check, Output
from validation_assets.records.errors import listed, unknown_name
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Contrast
from validation_assets.records.verdict import Verdict


class UnavailableColumn(Check):
    """Detects a feature that the case declares, under `unavailable`, to be unknown at prediction time.

    The length of a sales call predicts the sale, but not before the call is made. No statistic can show
    that, so the case file has to. Move the column to `drop`.
    """

    check: str = "unavailable_column"
    columns: tuple[str, ...] = ()
    """The case's `unavailable` fills this in."""

    family = "leak"
    phase = "data"
    default = True

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        features = evidence.facts.features
        if not self.columns and not features:
            yield self.finding(Verdict.NOT_APPLICABLE, "There are no features.")
        elif not self.columns:
            message = (
                'No statistic shows when a column becomes known. List the late ones under "unavailable".'
            )
            yield self.finding(Verdict.NOT_CHECKED, message, required=False)
        unused = []
        for name in self.columns:
            if name in features:
                yield self.finding(
                    Verdict.FAIL,
                    f"{name} is declared unavailable at prediction time, but the models use it. Drop it.",
                    subject=(name,),
                    contrast=Contrast(without=(name,)),
                )
            elif name in evidence.examples:
                unused.append(name)
            else:
                message = f"unavailable: {unknown_name(name, 'a column', evidence.examples.columns)}"
                yield self.finding(Verdict.NOT_CHECKED, message, subject=(name,))
        if unused:
            message = f"No model sees {listed(unused)}, declared unavailable at prediction time."
            yield self.finding(Verdict.PASS, message, subject=unused)
