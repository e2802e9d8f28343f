"""What can be learned about a case without fitting or writing anything."""

from validation_assets.case.case import Case
from validation_assets.pipeline.assess import assess, evidence_for
from validation_assets.pipeline.prepare import Prepared, preflight
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Finding


def undeclared_findings(case: Case) -> list[Finding]:
    """The open findings of the data phase that the case does not expect. Raises `InputError`."""
    findings = assess(case, unsaved_evidence(case, preflight(case)), ["data"]).findings
    return [
        each for each in findings if each.is_open and not any(known.covers(each) for known in case.expect)
    ]


def unsaved_evidence(case: Case, prepared: Prepared) -> Evidence:
    dataset = prepared.dataset
    tables = {"examples": dataset.examples, "rows": dataset.rows, "splits": prepared.splits}
    return evidence_for(case, dataset.facts, {**dataset.tables, **tables})
