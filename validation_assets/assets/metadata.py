"""What the Dagster UI shows beside each materialization."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import dagster as dg

from validation_assets.records.cell import Cell
from validation_assets.records.estimate import MetricEstimate
from validation_assets.records.result import CaseResult
from validation_assets.records.verdict import Verdict, combine
from validation_assets.store.run import Run

_MOST_FINDINGS = 200


def dagster_name(name: str) -> str:
    """Dagster allows fewer characters than a case or backend may have."""
    return re.sub(r"[^A-Za-z0-9_]", lambda other: "__" if other[0] == "-" else f"_{ord(other[0]):x}_", name)


def findings_metadata(findings: Sequence[dict[str, Any]]) -> dict[str, Any]:
    columns = ("verdict", "check", "backend", "value", "limit", "message")
    return {
        "findings": _table([{key: finding[key] for key in columns} for finding in findings[:_MOST_FINDINGS]])
    }


def metrics_metadata(metrics: Sequence[MetricEstimate]) -> dict[str, Any]:
    """A table, and each value by itself so that Dagster plots it over time."""
    rows = [
        each.model_dump(include={"backend", "metric", "value", "low", "high", "method"}) for each in metrics
    ]
    values = {f"{each.backend} {each.metric}": each.value for each in metrics if each.value is not None}
    return {"metrics": _table(rows), **values}


def add_cell_metadata(context: dg.AssetExecutionContext, asset: dg.AssetKey, key: str, cell: Cell) -> None:
    shown = cell.model_dump(mode="json", include={"outcome", "reason", "reused", "fingerprint"})
    shown |= cell.cost.model_dump(exclude_none=True) | {"device": cell.device.effective or "none"}
    context.add_asset_metadata(shown, asset_key=asset, partition_key=key)


def asset_checks(asset: dg.AssetKey, result: CaseResult) -> Iterator[dg.AssetCheckResult]:
    """One check for the case, and one for each family that has a required finding that applies."""
    verdicts = {"verdict": result.standing}
    counted = [
        each for each in result.findings if each.required and each.verdict is not Verdict.NOT_APPLICABLE
    ]
    for family in dict.fromkeys(finding.family for finding in counted):
        verdicts[family] = combine(finding.verdict for finding in counted if finding.family == family)
    for name, verdict in verdicts.items():
        still_open = [
            each.model_dump(mode="json")
            for each in counted
            if each.is_open and name in ("verdict", each.family)
        ]
        yield dg.AssetCheckResult(
            asset_key=asset,
            check_name=name,
            passed=verdict is Verdict.PASS,
            severity=dg.AssetCheckSeverity.ERROR if verdict is Verdict.FAIL else dg.AssetCheckSeverity.WARN,
            metadata={"case": result.case, "verdict": verdict.value, **findings_metadata(still_open)},
        )


def run_metadata(run: Run) -> dict[str, Any]:
    return {
        "verdict": run.result.verdict.value,
        "complete": run.result.complete,
        "run_id": run.result.run_id,
        "run_dir": dg.MetadataValue.path(run.path),
        "dossier": dg.MetadataValue.path(run.path / "dossier.html"),
        "summary": dg.MetadataValue.md((run.path / "dossier.md").read_text(encoding="utf-8")),
    }


def _table(rows: Sequence[dict[str, Any]]) -> dg.MetadataValue[Any]:
    if not rows:
        return dg.MetadataValue.text("none")
    schema = dg.TableSchema([dg.TableColumn(name) for name in rows[0]])
    return dg.MetadataValue.table([dg.TableRecord(row) for row in rows], schema)
