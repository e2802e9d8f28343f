from collections.abc import Iterator

from validation_assets.checks.base import Check, Output
from validation_assets.checks.costs import cost_of
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Contrast
from validation_assets.records.verdict import Verdict


class KeyColumns(Check):
    """Names the few columns that the score rests on, with the score without them, and asks about them.

    A column that is recorded after the outcome can be as weak or as strong as an honest one, so no statistic
    finds it. The question blocks nothing. Drop a late column, and list the others under `reviewed`.
    """

    check: str = "key_columns"

    family = "leak"
    default = True
    reviewable = True
    contrasts = (Contrast(key_columns=True),)

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        search = evidence.tables.get("key_columns")
        if not evidence.facts.features or evidence.facts.task == "generation":
            yield self.finding(Verdict.NOT_APPLICABLE, "There are no feature columns to ask about.")
        elif search is None:
            yield self.finding(
                Verdict.NOT_APPLICABLE, "No model was fitted here, to be fitted again without them."
            )
        elif not (columns := tuple(search["column"].dropna())):
            yield self.finding(Verdict.NOT_APPLICABLE, search["reason"].iloc[0])
        else:
            cost = cost_of(self.contrasts[0], evidence)
            question = "Is it" if len(columns) == 1 else "Is each"
            without = f" {cost.sentence}" if cost else ""
            yield self.finding(
                Verdict.INCONCLUSIVE,
                f"The score rests on {listed(columns)}.{without} {question} known at prediction time? "
                'If so, list it under "reviewed" with "check: key_columns"; if not, drop it.',
                required=False,
                subject=columns,
                details={"cost": cost.details} if cost else {},
            )
