"""A pack's `monitoring.yaml`, as a case over the events of its use."""

import logging
import re
from pathlib import Path
from typing import Any

from validation_assets.capabilities.documents.pack import schema
from validation_assets.capabilities.documents.pack.files import PackFiles
from validation_assets.checks.paired import Share
from validation_assets.config.yaml_file import shown_path
from validation_assets.records.errors import InputError
from validation_assets.records.model import Model, as_name

MONITORING_FILE = "monitoring.yaml"
MONITORING_CASE = "monitoring"
_EVENTS_KEY = re.compile(rb"""^[^#\n]*\bevents["']? *: *["']?[\w./~-]*\.\w""", re.MULTILINE)


class UsageLimits(Model):
    override_rate_max: Share | None = None
    input_completeness_min: Share | None = None
    override_trend_delta_max: Share | None = None


class MonitoringFile(UsageLimits):
    thresholds: UsageLimits = UsageLimits()
    # Ours:
    events: str | None = None
    """A JSON Lines file, from the pack's folder. With it, the pack has one more case."""


def names_its_events(folder: Path) -> bool:
    """By its text, so that a file that cannot be parsed stops only a pack that relies on it."""
    path = folder / MONITORING_FILE
    return path.is_file() and bool(_EVENTS_KEY.search(path.read_bytes().replace(b"\0", b"")))


def monitoring_settings(folder: Path, events: Path | None = None) -> dict[str, Any]:
    """As a case file would hold it. By default on the events that the file names. Raises `InputError`."""
    files = PackFiles(folder)
    file = files.yaml(MONITORING_FILE)
    manifest = files.parse(files.yaml("manifest.yaml"), schema.Manifest)
    elements = files.parse(files.yaml("casebank/schema.yaml"), schema.Elements).elements
    files.warnings.clear()  # those are the batteries' to tell
    own = files.parse(file, MonitoringFile)
    limits = own.model_dump(include=set(UsageLimits.model_fields), exclude_none=True)
    if not (limits := limits | own.thresholds.model_dump(exclude_none=True)):
        raise InputError(f"{shown_path(file.path)}: sets none of {', '.join(UsageLimits.model_fields)}.")
    if not (events or own.events):
        raise InputError(f'{shown_path(file.path)}: "events" must stand at the top level, and name a file.')
    for warning in files.warnings:
        logging.getLogger("assay").warning("Warning: %s: %s", shown_path(folder), warning)
    expected = [each.name for each in elements if each.required] or [each.name for each in elements]
    return {
        "name": as_name(f"{manifest.id}-{MONITORING_CASE}"),
        "pack": manifest.id,
        "description": manifest.description,
        "data": {
            "events": events or folder / str(own.events),
            "expected_elements": expected,
            "notes": files.warnings,
        },
        "checks": [{"check": "use_holds", **limits}],
    }
