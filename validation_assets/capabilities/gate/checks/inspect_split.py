from collections.abc import Iterator

from validation_assets.capabilities.gate.checks.base import StepCheck
from validation_assets.capabilities.gate.observations import Observations
from validation_assets.checks.base import Output
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Table
from validation_assets.records.verdict import Verdict


class InspectSplit(StepCheck):
    """Points at lines of the split's code that assign rows with no regard to the group.

    Reading code proves nothing about overlap, so an indicator never decides the status. It shows where to
    look when `group_overlap` fails.
    """

    check: str = "inspect_split"

    def judge(self, seen: Observations, evidence: Evidence) -> Iterator[Output]:
        if not seen.inspections or seen.inspections[0].problem:
            why = seen.inspections[0].problem if seen.inspections else "It was not looked at."
            yield self.undecided(f"The split's code was not inspected. {why}")
        elif not seen.indicators:
            message = (
                f"No risky line was recognised in {seen.inspections[0].file}. That proves nothing by itself."
            )
            yield self.finding(Verdict.PASS, message, value=0, required=self.required)
        else:
            places = [f"{each.file}:{each.line}" for each in seen.indicators]
            message = (
                f"{places[0]}: {seen.indicators[0].risk} This is an indicator, not a finding of overlap."
            )
            yield self.finding(
                Verdict.INCONCLUSIVE, message, subject=tuple(places), value=len(places), required=False
            )
            yield Table(
                title="Indicators in the split's code",
                section="examples",
                columns=("Where", "Code", "Risk"),
                rows=tuple(
                    (at, each.code, each.risk) for at, each in zip(places, seen.indicators, strict=True)
                ),
            )
