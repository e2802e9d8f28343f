"""Findings and metrics that are kept in the store, so that unchanged evidence is not worked through twice."""

import json
import platform
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from validation_assets.case.case import Case
from validation_assets.case.identity import library_versions
from validation_assets.config.own_code import all_code
from validation_assets.pipeline.assess import Assessment
from validation_assets.records.hashing import fingerprint
from validation_assets.store.entry import Bundle, Entry
from validation_assets.store.store import Store
from validation_assets.store.tables import write_table

_RECORD = "assessment.json"


def case_fingerprint(case: Case, data: Bundle | Entry, split: Bundle | Entry) -> str:
    """Covers all that Assay's own checks and metrics can see before any fit, the limits too."""
    settings = case.model_dump_json()  # as text, since the order of a mapping may show in the findings
    software = all_code(), library_versions(case), platform.python_version()
    return fingerprint("case", settings, data.fingerprint, split.fingerprint, software)


def kept(store: Store, key: str, work: Callable[[], Assessment]) -> Assessment:
    """What `work` gives. The fingerprint `key` must cover all that it depends on."""
    entry = store.find(key)
    if entry is None or _RECORD not in entry.files:
        assessment = work()
        with store.staging() as folder:
            if not write_to_keep(assessment, folder):
                return assessment
            entry = store.commit(folder, key, {})
    return Assessment.of(replace(entry, record=json.loads((entry.path / _RECORD).read_bytes())))


def write_to_keep(assessment: Assessment, folder: Path) -> bool:
    """Not if a check broke, since the cause, such as a lack of memory, may be gone next time."""
    if any("crash" in finding.details for finding in assessment.findings):
        return False
    bundle = assessment.bundle()
    (folder / _RECORD).write_text(json.dumps(bundle.record), encoding="utf-8")
    for name, table in bundle.tables.items():
        write_table(table, folder / f"{name}.parquet")
    return True
