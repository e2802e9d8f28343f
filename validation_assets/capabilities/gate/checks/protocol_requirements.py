import re
from collections.abc import Iterator

from validation_assets.capabilities.gate.checks.base import RepositoryCheck
from validation_assets.capabilities.gate.observations import Observations
from validation_assets.checks.base import Output
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Table
from validation_assets.records.verdict import Verdict


class ProtocolRequirements(RepositoryCheck):
    """Lists the protocol's requirements that no check measures, and self-declared labels.

    A clean report says nothing about them. A requirement counts as measured when its text names a check that
    ran, such as `group_overlap`; its meaning is never guessed from its words.
    """

    check: str = "protocol_requirements"

    phase = "findings"

    def judge(self, seen: Observations, evidence: Evidence) -> Iterator[Output]:
        ran = {
            finding.check: finding.verdict
            for finding in evidence.findings
            if finding.verdict not in (Verdict.NOT_CHECKED, Verdict.NOT_APPLICABLE)
        }
        measured = []
        for requirement in seen.requirements:
            source, text = requirement.source, requirement.text
            named = [
                word for word in re.findall(r"\w+", text) if word in ran and not requirement.self_declared
            ]
            measured += [(text, source, check, ran[check].value) for check in dict.fromkeys(named)]
            if not named:
                why = "Self-declared, so not evidence" if requirement.self_declared else "Tied to no check"
                yield self.finding(Verdict.NOT_CHECKED, f"{why}: {text}", subject=(source,), required=False)
        if measured:
            title, columns = (
                "Requirements that a check measures",
                ("Requirement", "Where", "Check", "Verdict"),
            )
            yield Table(title=title, columns=columns, rows=tuple(measured))
        if len({row[:2] for row in measured}) == len(seen.requirements):
            message = "Every requirement names a check that ran." if measured else "No protocol is named."
            yield self.finding(Verdict.NOT_APPLICABLE, message, required=False)
