"""One cause gives one finding that blocks."""

from collections.abc import Callable

from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Finding
from validation_assets.records.grouping import derive_group


def open_findings(evidence: Evidence, *checks: str) -> list[Finding]:
    return [
        found
        for found in evidence.findings
        if found.check in checks and found.is_open and "crash" not in found.details
    ]


def once(finding: Finding, earlier: list[Finding], explains: Callable[[Finding], bool]) -> Finding:
    """The finding, which blocks nothing while an earlier one with the same cause is open.

    It is kept, so that it blocks again if a review settles only the other.
    """
    cause = next(filter(explains, earlier), None)
    if cause is None:
        return finding
    message = f"{finding.message} The cause is that of {cause.check}."
    details = finding.details | {"same_cause_as": cause.check}
    return finding.model_copy(
        update={"required": False, "contrast": None, "message": message, "details": details}
    )


def once_for_twins(finding: Finding, evidence: Evidence, rows: list[int], twins: list[int]) -> Finding:
    """As `once`, for copies that lie within the units of a group that crosses the split."""

    def explains(other: Finding) -> bool:
        if other.contrast is None or other.contrast.group is None:
            return False
        if other.check == "group_overlap":
            units = evidence.rows["group"]
        else:
            units = derive_group(evidence.examples[other.contrast.group], other.contrast.pattern)
        return bool((units.take(rows).to_numpy() == units.take(twins).to_numpy()).mean() >= 0.8)

    return once(finding, open_findings(evidence, "group_overlap", "undeclared_group"), explains)
