"""Findings about the run itself, which no case can turn off, and whether a case ended as it declared."""

from collections import Counter
from collections.abc import Iterator, Sequence

from validation_assets.checks.declarations import Expectation
from validation_assets.records import limits
from validation_assets.records.errors import listed
from validation_assets.records.estimate import MetricEstimate
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Outcome, Verdict

CELLS_FINISHED = "cells_finished"
ENOUGH_UNITS = "enough_units"
SMOKE_RUN = "smoke_run"


def completeness(evidence: Evidence) -> Iterator[Finding]:
    if not evidence.cells or all(cell.outcome is Outcome.HALTED for cell in evidence.cells):
        return
    # A contrast only prices a finding that stands without it.
    asked = [cell for cell in evidence.cells if cell.step != "contrast"]
    failed = [cell for cell in asked if cell.failed]
    finished = sum(cell.outcome is Outcome.OK for cell in evidence.fits)
    if failed:
        kinds = Counter((cell.backend, cell.step, cell.outcome) for cell in failed)
        summary = listed(
            f"{backend} {step} ({count} {outcome})" for (backend, step, outcome), count in kinds.items()
        )
        message = f"{len(failed)} of {len(asked)} cells gave no result: {summary}. {failed[0].reason}"
    elif not finished:
        message = "The device policy excluded every backend, so nothing ran."
    else:
        message = f"{finished} of {len(evidence.fits)} cells finished, and none failed."
    yield Finding(
        check=CELLS_FINISHED,
        family="data",
        verdict=Verdict.PASS if finished and not failed else Verdict.INCONCLUSIVE,
        subject=tuple(dict.fromkeys(cell.backend for cell in failed)),
        value=len(failed),
        message=message,
    )


def without_intervals(metrics: Sequence[MetricEstimate]) -> Iterator[Finding]:
    """Scores from a single row, group or period say nothing of the next one."""
    measured = [each for each in metrics if each.value is not None]
    if measured and all(each.low is None and each.units < 2 for each in measured):
        message = (
            "The test rows are one independent unit, so no score has an interval. "
            "Test on at least ten rows, groups or periods."
        )
        yield Finding(check=ENOUGH_UNITS, family="data", verdict=Verdict.INCONCLUSIVE, message=message)


def smoke_finding() -> Finding:
    message = f"A smoke run uses one split and at most {limits.SMOKE_ROWS:,} rows, so it can approve nothing."
    return Finding(check=SMOKE_RUN, family="data", verdict=Verdict.NOT_CHECKED, message=message)


def is_complete(findings: Sequence[Finding]) -> bool:
    return not any(
        each.details.keys() & {"crash", "incomplete"} or (each.check == CELLS_FINISHED and each.is_open)
        for each in findings
    )


def as_expected(expectations: Sequence[Expectation], findings: Sequence[Finding]) -> bool | None:
    if not expectations:
        return None
    happened = all(any(map(expectation.covers, findings)) for expectation in expectations)
    undeclared = [
        finding
        for finding in findings
        if finding.is_open and finding.check != SMOKE_RUN
        if not any(expectation.covers(finding) for expectation in expectations)
    ]
    return happened and not undeclared
