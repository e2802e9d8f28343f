"""Assay's false alarms and delays. Each stream goes from its tables to its findings; no dossier is drawn."""

import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.monitor.streams import CHANGE_AT, START, stream
from validation_assets.case.translate import build_case
from validation_assets.pipeline.answered import answered_evidence
from validation_assets.pipeline.assess import assess
from validation_assets.pipeline.prepare import load_dataset
from validation_assets.store.store import Store

SCENARIOS = (
    "unchanged",
    "harmless shift",
    "weekly rhythm",
    "changed unit",
    "recoded category",
    "flipped labels",
    "lost AUC",
    "lost AUC, by log loss",
)
_LATE_CHANGE, _LATE_STREAMS = 355, 3


def alarms_of(reference: pd.DataFrame, log: pd.DataFrame, folder: Path, metric: str | None = None) -> list:
    """Every alarm that ever began, with its check and the number of its period."""
    reference.to_parquet(folder / "reference.parquet")
    log.to_parquet(folder / "log.parquet")
    data = {"reference": folder / "reference.parquet", "production": folder / "log.parquet"}
    data |= {"target": "y", "prediction": "score", "time": "at", "period": "day"}
    case = build_case({"name": "stream", "data": data, "monitor": {"primary": metric}})
    findings = assess(
        case, answered_evidence(case, load_dataset(case), Store(folder)), ["data", "results"]
    ).findings
    assert not any("crash" in finding.details for finding in findings)
    return [
        (finding.check, alarm["subject"], (pd.Timestamp(alarm["first_period"]) - START).days)
        for finding in findings
        for alarm in finding.details.get("alarms", ())
    ]


def trial(table: str, scenario: str, periods: int, seed: int) -> dict:
    reference, log, column = stream(table, scenario, periods, seed)
    with tempfile.TemporaryDirectory() as folder:
        alarms = alarms_of(reference, log, Path(folder), "auc" if scenario == "lost AUC" else None)
        outcome = {"alarmed": bool(alarms), "delay": _delay(alarms, CHANGE_AT)}
        if periods > _LATE_CHANGE and scenario == "unchanged" and seed < _LATE_STREAMS:
            flipped = stream(table, "flipped labels", periods, seed, _LATE_CHANGE)[1]
            outcome["late delay"] = _delay(alarms_of(reference, flipped, Path(folder)), _LATE_CHANGE)
    named = [alarm for alarm in alarms if alarm[0] == "feed_intact"]
    return outcome | {"named": named == [("feed_intact", column, CHANGE_AT)]}


def _delay(alarms: list, change: int) -> int:
    """0 in the first changed period. 99 if never."""
    return min(
        (at - change for check, _, at in alarms if check == "quality_holds" and at >= change), default=99
    )
