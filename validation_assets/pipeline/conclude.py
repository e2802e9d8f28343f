"""From evidence to a verdict and a frozen run."""

import platform
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from validation_assets import __version__
from validation_assets.case.case import Case
from validation_assets.case.identity import library_versions
from validation_assets.case.translate import build_case
from validation_assets.checks.paired import deciding_metric
from validation_assets.pipeline.assess import Assessment, assess, evidence_for
from validation_assets.pipeline.bootstrap import estimate_metrics
from validation_assets.pipeline.contrast import priced
from validation_assets.pipeline.exhibits import standard_exhibits
from validation_assets.pipeline.standing import (
    as_expected,
    completeness,
    is_complete,
    smoke_finding,
    without_intervals,
)
from validation_assets.records.attempts import tally_in
from validation_assets.records.estimate import MetricEstimate
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Finding
from validation_assets.records.result import CaseResult, Provenance, Report
from validation_assets.records.verdict import Verdict, combine
from validation_assets.store.attempts import count_attempt
from validation_assets.store.freeze import freeze
from validation_assets.store.run import Run
from validation_assets.store.store import Store
from validation_assets.workers.progress import Progress, announce


def conclude(
    case: Case,
    evidence: Evidence,
    store: Store | None = None,
    *,
    models: Mapping[str, Path] | None = None,
    smoke: bool = False,
    release: str | None = None,
) -> CaseResult:
    """Every stage after the fits, on saved evidence. Nothing is written without a store."""
    assessment = assess_case(case, evidence, smoke=smoke, store=store)
    if store is None:
        return result_of(case, evidence, assessment, smoke=smoke)
    announce(Progress(case.name, "report"))
    return report(case, evidence, assessment, store, models or {}, smoke=smoke, release=release).result


def reopen(run: Run) -> tuple[Case, Evidence]:
    """The case and the evidence of a frozen run, ready to be concluded again."""
    run.refuse_loading()
    case, saved = build_case(run.case_settings), run.report
    evidence = evidence_for(case, saved.facts, run.tables, (*saved.result.cells, *saved.result.extra_cells))
    if evidence.attempt:  # In another store, the candidate would otherwise count as the first.
        evidence.attempt = replace(evidence.attempt, tally=tally_in(saved.result.findings))
    return case, evidence


def assess_case(
    case: Case,
    evidence: Evidence,
    *,
    smoke: bool,
    screened: Assessment | None = None,
    metrics: Sequence[MetricEstimate] | None = None,
    store: Store | None = None,
) -> Assessment:
    """The one sequence from evidence to findings. The graph passes in what its earlier assets have saved."""
    if store and (attempt := evidence.attempt) and not attempt.tally and not smoke:
        evidence.attempt = replace(attempt, tally=count_attempt(store, evidence, attempt.backend))
        evidence.memo.clear()
    assessment = screened or assess(case, evidence, ["data"])
    if metrics is None:
        announce(Progress(case.name, "bootstrap"))
        metrics = estimate_metrics(evidence, case.metrics_named) if evidence.fits else ()
        announce(Progress(case.name, "assert"))
    assessment.findings = [priced(finding, evidence) for finding in assessment.findings]
    assessment.add([*metrics, *completeness(evidence), *without_intervals(metrics)])
    assess(case, evidence, ["results", "findings"], assessment)
    return assessment.add([smoke_finding()] if smoke else [])


def verdict_of(findings: list[Finding]) -> Verdict:
    return combine(finding.verdict for finding in findings if finding.required)


def result_of(case: Case, evidence: Evidence, assessment: Assessment, *, smoke: bool) -> CaseResult:
    facts, chosen = evidence.facts, (section.primary_metric() for section in case.sections)
    verdict = verdict_of(assessment.findings)
    compared = [name for section in case.sections for name in section.backends_named()] or evidence.backends
    usual = deciding_metric(evidence, None, compared) if facts.target else None
    return CaseResult(
        case=case.name,
        verdict=verdict,
        answer=" ".join(filter(None, (section.answer(verdict) for section in case.sections))),
        as_expected=as_expected(case.expect, assessment.findings),
        complete=is_complete(assessment.findings),
        smoke=smoke,
        rows=len(evidence.rows),
        reading_notes=facts.reading_notes,
        primary_metric=next(filter(None, chosen), usual),
        cells=tuple(evidence.fits),
        extra_cells=tuple(cell for cell in evidence.cells if cell.step != "fit"),
        metrics=tuple(assessment.metrics),
        findings=tuple(assessment.findings),
    )


def report(
    case: Case,
    evidence: Evidence,
    assessment: Assessment,
    store: Store,
    models: Mapping[str, Path],
    *,
    smoke: bool,
    release: str | None,
) -> Run:
    evidence.metrics, evidence.findings = assessment.metrics, assessment.findings
    stamps = [stamp for backend in case.backends for stamp in backend.stamps]
    stamps += [stamp for probe in case.all_probes() for stamp in probe.stamps]
    if unweighted := {
        cell.backend for cell in evidence.fits if cell.settings.get("fitted_with_weights") is False
    }:
        stamps.append(f"Fitted without the weights: {', '.join(sorted(unweighted))}")
    facts = evidence.facts.model_copy(
        update={"stamps": tuple(dict.fromkeys((*stamps, *evidence.facts.stamps)))}
    )
    content = Report(
        result=result_of(case, evidence, assessment, smoke=smoke),
        pack=case.pack,
        description=case.description,
        out_of_scope=case.out_of_scope,
        design=case.split.describe(evidence.facts),
        expected=tuple(f"{expectation}." for expectation in case.expect),
        facts=facts,
        exhibits=(*standard_exhibits(evidence), *assessment.exhibits),
        signatures=case.signatures,
        precision=case.precision,
        provenance=Provenance(
            created=datetime.now(UTC),
            assay_version=__version__,
            python=platform.python_version(),
            platform=f"{platform.system()} {platform.machine()}",
            libraries=library_versions(case),
            release=release,
        ),
    )
    return freeze(store, content, case.model_dump(mode="json"), evidence.tables, assessment.exports, models)
