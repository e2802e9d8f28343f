"""Reports built by hand."""

from datetime import UTC, datetime

from validation_assets.records.cell import Cell, Cost, DeviceUse
from validation_assets.records.dataset import Facts
from validation_assets.records.estimate import MetricEstimate
from validation_assets.records.finding import Finding
from validation_assets.records.result import CaseResult, Provenance, Report
from validation_assets.records.verdict import combine

RUN_ID = "4f2a9c" * 10 + "beef"


def finding(check="valid_split", verdict="PASS", message="Every row is on one side.", **fields):
    return Finding(check=check, family="split", verdict=verdict, message=message, **fields)


def cell(backend="linear", split="r0f0", outcome="ok", **fields):
    cost = Cost(fit_seconds=0.04 * len(backend) ** 2, single_row_p50_seconds=0.0012, peak_memory_bytes=2**25)
    usual = {"cost": cost, "device": DeviceUse(effective="cpu")} if outcome == "ok" else {}
    return Cell(backend=backend, split=split, seed=0, outcome=outcome, **(usual | fields))


def metric(backend="linear", name="auc", value=0.84):
    ends = {"low": value - 0.02, "high": value + 0.02}
    return MetricEstimate(backend=backend, metric=name, value=value, method="corrected_t", units=7043, **ends)


def case(*findings, name="churn", **fields):
    findings = findings or (finding(),)
    usual = {
        "verdict": combine(each.verdict for each in findings if each.required),
        "run_id": RUN_ID,
        "rows": 7043,
        "primary_metric": "auc",
        "cells": [cell()],
        "metrics": [metric()],
        "complete": not any(each.failed for each in fields.get("cells", ())),
    }
    return CaseResult(case=name, findings=findings, **(usual | fields))


def report(result=None, *, facts=None, release=None, day=1, **fields):
    known = {"target": "Churn", "task": "binary", "classes": ("No", "Yes"), "features": {"tenure": "number"}}
    provenance = Provenance(
        created=datetime(2026, 3, day, 9, 30, tzinfo=UTC),
        assay_version="0.1.0",
        python="3.11.7",
        platform="Linux",
        libraries={"lightgbm": "4.6.0"},
        release=release,
    )
    return Report(
        result=result or case(), facts=Facts(**(known | (facts or {}))), provenance=provenance, **fields
    )
