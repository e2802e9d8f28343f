"""What the Dagster UI shows beside each materialization."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import dagster as dg

from validation_assets.dossier import wording
from validation_assets.operations.page_server import dossier_url
from validation_assets.records.estimate import MetricEstimate
from validation_assets.records.result import CaseResult
from validation_assets.records.verdict import Verdict, combine
from validation_assets.store.entry import Bundle
from validation_assets.store.run import Run

DATA_VERSION_TAG = "dagster/data_version"
VERDICT_TAG = "assay/verdict"
_MOST_FINDINGS = 200


def dagster_name(name: str) -> str:
    """Dagster allows fewer characters than a case or backend may have."""
    return re.sub(r"[^A-Za-z0-9_]", lambda other: "__" if other[0] == "-" else f"_{ord(other[0]):x}_", name)


def versioned(
    bundle: Bundle, shown: Mapping[str, Any] | None = None, name: str = "result"
) -> dg.Output[Bundle]:
    """With its fingerprint as the data version, a stage that gives the same again makes nothing stale."""
    return dg.Output(bundle, name, metadata=shown, data_version=dg.DataVersion(bundle.fingerprint))


def tag_verdict(context: dg.AssetExecutionContext, result: CaseResult) -> None:
    context.instance.add_run_tags(context.run.run_id, {VERDICT_TAG: result.standing.value})


def verdict_sentence(result: CaseResult) -> str:
    still_open = [each for each in wording.by_urgency(result.findings) if each.is_open]
    declared = {None: "", True: " It ended as it declared.", False: " It did not end as it declared."}
    reasons = "".join(f" {each.check}: {each.message}" for each in still_open[:3])
    return f"{result.case} is {result.standing}.{declared[result.as_expected]}{reasons}"


def severity_of(verdict: Verdict) -> dg.AssetCheckSeverity:
    return dg.AssetCheckSeverity.ERROR if verdict is Verdict.FAIL else dg.AssetCheckSeverity.WARN


def findings_metadata(findings: Sequence[dict[str, Any]]) -> dict[str, Any]:
    rows = [
        {key: finding[key] or "" for key in ("verdict", "check", "backend")}
        | {key: wording.number(finding[key]) for key in ("value", "limit")}
        | {"message": finding["message"]}
        for finding in findings[:_MOST_FINDINGS]
    ]
    return {"findings": _table(rows)}


def metrics_metadata(metrics: Sequence[MetricEstimate]) -> dict[str, Any]:
    """A table, and each value by itself so that Dagster plots it over time."""
    rows = [
        {
            "backend": each.backend,
            "metric": each.metric,
            "value": wording.number(each.value),
            "interval": wording.interval(each),
            "method": each.method,
        }
        for each in metrics
    ]
    known = {f"{each.backend} {each.metric}": each.value for each in metrics if each.value is not None}
    return {"metrics": _table(rows), **{name: float(f"{value:.4g}") for name, value in known.items()}}


def asset_checks(asset: dg.AssetKey, result: CaseResult) -> Iterator[dg.AssetCheckResult]:
    """One check for the case, and one for each family that has a required finding that applies."""
    verdicts = {"verdict": result.standing}
    counted = [
        each for each in result.findings if each.required and each.verdict is not Verdict.NOT_APPLICABLE
    ]
    for family in dict.fromkeys(finding.family for finding in counted):
        verdicts[family] = combine(finding.verdict for finding in counted if finding.family == family)
    for name, verdict in verdicts.items():
        own = [each for each in counted if name in ("verdict", each.family)]
        still_open = [each.model_dump(mode="json") for each in own if each.is_open]
        tally = f"{result.case}: {', '.join(wording.tally(own).values())}."
        yield dg.AssetCheckResult(
            asset_key=asset,
            check_name=name,
            passed=verdict is Verdict.PASS,
            severity=severity_of(verdict),
            description=verdict_sentence(result) if name == "verdict" else tally,
            metadata={"case": result.case, "verdict": verdict.value, **findings_metadata(still_open)},
        )


def run_links(run: Run) -> dict[str, Any]:
    return {
        "verdict": run.result.verdict.value,
        "open the dossier": dg.MetadataValue.url(dossier_url(run.path)),
        "run_id": run.result.run_id,
    }


def run_metadata(run: Run) -> dict[str, Any]:
    return run_links(run) | {
        "complete": run.result.complete,
        "run_dir": dg.MetadataValue.path(run.path),
        "dossier": dg.MetadataValue.path(run.path / "dossier.html"),
        "summary": dg.MetadataValue.md((run.path / "dossier.md").read_text(encoding="utf-8")),
    }


def _table(rows: Sequence[Mapping[str, Any]]) -> dg.MetadataValue[Any]:
    """As Markdown, since Dagster sorts the columns of its own tables by name."""
    if not rows:
        return dg.MetadataValue.text("none")
    lines = [
        list(rows[0]),
        ["---"] * len(rows[0]),
        *([_as_text(each) for each in row.values()] for row in rows),
    ]
    return dg.MetadataValue.md("\n".join(f"| {' | '.join(line)} |" for line in lines))


def _as_text(value: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|!~&:])", r"\\\1", " ".join(str(value or "").split()))
