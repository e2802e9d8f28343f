"""The assert stage: runs a case's checks so that none can pass by crashing or saying nothing."""

import traceback
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from pydantic import TypeAdapter

from validation_assets.case.case import Case
from validation_assets.checks.base import Check, Output, Phase
from validation_assets.checks.declarations import Review
from validation_assets.records.cell import Cell
from validation_assets.records.dataset import Facts
from validation_assets.records.estimate import MetricEstimate
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Exhibit, Export
from validation_assets.records.finding import Finding
from validation_assets.records.hashing import fingerprint, table_hash
from validation_assets.records.verdict import Verdict
from validation_assets.store.entry import Bundle, Entry

_EXHIBITS = TypeAdapter(list[Exhibit])


@dataclass
class Assessment:
    findings: list[Finding] = field(default_factory=list)
    metrics: list[MetricEstimate] = field(default_factory=list)
    exhibits: list[Exhibit] = field(default_factory=list)
    exports: list[Export] = field(default_factory=list)

    def add(self, outputs: Iterable[Output]) -> "Assessment":
        for output in outputs:
            if isinstance(output, Finding):
                self.findings.append(output)
            elif isinstance(output, MetricEstimate):
                # A check may know better than the general method how to estimate its own metric.
                key = output.backend, output.metric
                self.metrics = [
                    *(each for each in self.metrics if (each.backend, each.metric) != key),
                    output,
                ]
            elif isinstance(output, Export):
                self.exports.append(output)
            else:
                self.exhibits.append(output)
        return self

    def bundle(self, **beside: Any) -> Bundle:
        record = beside | {
            "findings": [finding.model_dump(mode="json") for finding in self.findings],
            "metrics": [metric.model_dump(mode="json") for metric in self.metrics],
            "exhibits": _EXHIBITS.dump_python(self.exhibits, mode="json"),
            "exports": {export.name: export.caption for export in self.exports},
        }
        tables = {export.name: export.rows for export in self.exports}
        return Bundle(fingerprint(record, [table_hash(table) for table in tables.values()]), record, tables)

    @classmethod
    def of(cls, entry: Entry) -> "Assessment":
        return cls(
            [Finding.model_validate(finding) for finding in entry.record["findings"]],
            [MetricEstimate.model_validate(metric) for metric in entry.record["metrics"]],
            _EXHIBITS.validate_python(entry.record["exhibits"]),
            [Export(name, entry.tables[name], caption) for name, caption in entry.record["exports"].items()],
        )


def evidence_for(
    case: Case, facts: Facts, tables: Mapping[str, pd.DataFrame], cells: Sequence[Cell] = ()
) -> Evidence:
    fixed = frozenset(backend.name for backend in case.backends if not backend.learns)
    policy = next(filter(None, (section.decision_policy() for section in case.sections)), None)
    return Evidence(
        facts,
        tables,
        cells,
        split_by=str(case.split.by),
        seed=case.resampling_seed,
        fixed_backends=fixed,
        policy=policy,
        attempt=next(filter(None, (section.attempt() for section in case.sections)), None),
    )


def assess(
    case: Case, evidence: Evidence, phases: Sequence[Phase], so_far: Assessment | None = None
) -> Assessment:
    """Adds the checks of `phases` to `so_far`. Each check sees the findings of those before it."""
    assessment, checks = so_far or Assessment(), sorted(case.all_checks(), key=lambda check: check.turn)
    for phase in phases:
        for check in (check for check in checks if _phase(check) == phase):
            evidence.findings, evidence.metrics = tuple(assessment.findings), tuple(assessment.metrics)
            named = any(check is other for other in case.checks)
            assessment.add(
                _settled(output, check, case, evidence, named) if isinstance(output, Finding) else output
                for output in _outputs(check, evidence, named)
            )
    return assessment


def _phase(check: Check) -> Phase:
    """A condition on a metric or a finding has to wait for it."""
    return "findings" if check.when and (check.when.metric or check.when.check) else check.phase


def _outputs(check: Check, evidence: Evidence, named: bool) -> list[Output]:
    halts = [finding for finding in evidence.findings if finding.halts]
    if any(finding.details.get("no_table") for finding in halts):
        return [check.finding(Verdict.NOT_APPLICABLE, "The case halted with no table to check.")]
    if check.phase == "results" and halts:
        return [check.finding(Verdict.NOT_APPLICABLE, "The case halted before any fit.")]
    try:
        holds = check.when.holds(evidence) if check.when else True
        if holds is None:
            return [check.finding(Verdict.NOT_CHECKED, f"It is not known whether {check.when}.")]
        if not holds:
            return [check.finding(Verdict.NOT_APPLICABLE, f"Applies only when {check.when}.")]
        outputs = list(check.evaluate(evidence))
        if not any(isinstance(output, Finding) for output in outputs):
            raise RuntimeError("it gave no finding")
        if named:
            outputs = _unless_limit_lapses(check, outputs)
    except Exception as error:
        message = f"The check broke, so nothing is known: {type(error).__name__}: {error}"
        return [check.finding(Verdict.INCONCLUSIVE, message, details={"crash": traceback.format_exc()})]
    return outputs


def _unless_limit_lapses(check: Check, outputs: list[Output]) -> list[Output]:
    """A check that applies to nothing has not met the limit that the user gave it."""
    findings = [each for each in outputs if isinstance(each, Finding)]
    limits = [
        f"{name}: {value:g}"
        for name, setting in type(check).model_fields.items()
        if isinstance(value := getattr(check, name), float) and value != setting.default
    ]
    if not limits or any(each.verdict is not Verdict.NOT_APPLICABLE for each in findings):
        return outputs
    message = f"{findings[0].message} So what the case sets ({', '.join(limits)}) was not checked."
    return [findings[0].model_copy(update={"verdict": Verdict.NOT_CHECKED, "message": message})]


def _settled(finding: Finding, check: Check, case: Case, evidence: Evidence, named: bool) -> Finding:
    changes: dict[str, Any] = {"kind": "conditional"} if check.when else {}
    if named:
        changes["required"] = True
    if check.reviewable and finding.verdict is Verdict.INCONCLUSIVE and "crash" not in finding.details:
        columns = {name for name in finding.subject if name in evidence.examples.columns}
        reviews = [each for each in case.reviewed if not each.backends or finding.backend in each.backends]
        if reason := _review_of(finding.check, columns - {evidence.facts.target}, reviews):
            changes |= {"verdict": Verdict.PASS, "details": finding.details | {"reviewed": reason}}
    return finding.model_copy(update=changes)


def _review_of(check: str, columns: set[str], reviews: Sequence[Review]) -> str | None:
    if columns:
        own = [each for each in reviews if each.check in (None, check) and columns & set(each.columns)]
        settled = columns <= {name for review in own for name in review.columns}
    else:
        own = [review for review in reviews if review.check == check]
        settled = bool(own)
    return " ".join(review.reason for review in own) if settled else None
