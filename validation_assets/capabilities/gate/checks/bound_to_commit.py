from collections.abc import Iterator

from validation_assets.capabilities.gate.checks.base import RepositoryCheck
from validation_assets.capabilities.gate.observations import Observations
from validation_assets.capabilities.gate.result import STATUSES
from validation_assets.checks.base import Output
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Prose, Table
from validation_assets.records.verdict import Verdict, combine


class BoundToCommit(RepositoryCheck):
    """States what the report is about: the commit, its base, the Assay that ran, and the files that it read.

    The report says nothing of any other commit. Prose that someone attached is shown here as explanation,
    which no check reads.
    """

    check: str = "bound_to_commit"

    phase = "findings"

    def judge(self, seen: Observations, evidence: Evidence) -> Iterator[Output]:
        if not seen.binding:
            yield self.finding(
                Verdict.NOT_CHECKED, "Uncommitted work was examined, which can approve nothing."
            )
            return
        bound = seen.binding[0]
        details = bound.model_dump() | {"hashes": {each.path: each.sha256 for each in seen.hashes}}
        yield self.finding(
            Verdict.PASS, f"Examined commit {bound.commit[:12]} in a clean tree.", details=details
        )
        status = STATUSES[combine(finding.verdict for finding in evidence.findings if finding.required)]
        yield Prose(title=f"Gate status: {status}", text="It follows from the required findings alone.")
        facts = {
            "Commit": bound.commit,
            "Base": bound.base and f"{bound.base} ({bound.base_ref})",
            "Assay": bound.assay_version,
            "Assay's commit": bound.assay_commit,
            "Assay's code": bound.assay_code,
            "The repository's interpreter": bound.python,
        } | {f"{each.role.capitalize()}: {each.path}": each.sha256 for each in seen.hashes}
        rows = tuple((name, value) for name, value in facts.items() if value)
        yield Table(
            title="What this report is bound to", section="provenance", columns=("What", "Value"), rows=rows
        )
        for explanation in seen.explanations:
            yield Prose(
                title=f"Explanation by {explanation.author}",
                caption="This is explanation, not evidence. It changed no figure and no verdict.",
                text=explanation.text,
                section="examples",
            )
