"""A limit that must hold in every slice, decided by people's grades in each."""

from collections.abc import Iterator, Sequence

import numpy as np

from validation_assets.capabilities.documents.checks import scores
from validation_assets.capabilities.documents.checks.correction import Correction
from validation_assets.checks.base import Check
from validation_assets.checks.paired import pairing_of, with_interval
from validation_assets.records.dataset import Array
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict
from validation_assets.stats.slices import cut

_URGENCY = (Verdict.FAIL, Verdict.INCONCLUSIVE, Verdict.PASS)


def in_slices(
    check: Check, finding: Finding, judge: Estimate, evidence: Evidence, backends: Sequence[str]
) -> Finding:
    """`finding` is the judge's worst slice, of one backend's score or of the first's less the second's."""
    slices = dict(_slices(check, evidence, backends))
    if finding.limit is None or not slices:
        return finding
    items = scores.paired_items(evidence, backends[0], backends[-1]).values()
    judge = judge.model_copy(update={"level": 1 - (1 - evidence.level) / len(slices)})
    about = finding.model_dump(include={"at_least", "backend", "limit_source", "required"})
    what = f"the mean score of {backends[0]}" if len(backends) == 1 else "the drop in mean score"
    bound = f"at {'least' if finding.at_least else 'most'} {finding.limit:g}"
    findings = []
    for where, rows in slices.items():
        found = Correction.of_part(evidence, judge, *(own[own["row"].isin(rows)] for own in items)).corrected
        assert found is not None
        size = "unknown, as too few cases are graded" if found.value is None else with_interval(found)
        message = (
            f"By people's grades, {what} in {': '.join(where)} (the worst of {len(slices)} slices) is "
            f"{size}, and must be {bound}. By the judge alone: {finding.message}"
        )
        subject = (*finding.subject[:-2], *where)
        details = finding.details | found.model_dump(include={"estimand", "level", "units"})
        findings.append(
            check.against_limit(found, finding.limit, message, subject=subject, details=details, **about)
        )
    sign = 1 if finding.at_least else -1
    worst = min(findings, key=lambda each: (_URGENCY.index(each.verdict), sign * (each.value or 0)))
    if worst.verdict is Verdict.INCONCLUSIVE and finding.verdict is Verdict.FAIL:
        return finding
    return worst


def _slices(
    check: Check, evidence: Evidence, backends: Sequence[str]
) -> Iterator[tuple[tuple[str, str], Array]]:
    """Each declared slice's column and label, with its rows."""
    settings, tested = check.model_dump(), pairing_of(evidence, backends[0], backends[-1]).tested
    for name in settings["slices"]:
        column = cut(evidence.examples[name], tested, settings["min_slice_n"])
        for code, label in enumerate(column.labels):
            yield (name, label), np.flatnonzero(column.codes == code)
