"""Where Dagster keeps its record of runs. Evidence never depends on it."""

import os
from pathlib import Path

import dagster as dg
from filelock import FileLock

from validation_assets.records.bundled import DAGSTER_SETTINGS
from validation_assets.records.execution import Execution
from validation_assets.store.files import write_atomically


def dagster_home(execution: Execution) -> Path:
    """`DAGSTER_HOME` if it is set, else `dagster_home/` in the evidence store."""
    home = Path(os.environ.get("DAGSTER_HOME") or execution.out / "dagster_home").resolve()
    if not (home / "dagster.yaml").exists():
        write_atomically(home / "dagster.yaml", DAGSTER_SETTINGS.read_text(encoding="utf-8"))
    return home


def open_instance(execution: Execution) -> dg.DagsterInstance:
    if execution.smoke:  # a trial must not show in the UI as the state of the case
        return dg.DagsterInstance.ephemeral(settings={"telemetry": {"enabled": False}})
    home = dagster_home(execution)
    with FileLock(home / ".setup.lock"):  # two commands would otherwise both create the tables
        instance = dg.DagsterInstance.from_config(str(home))
        instance.get_runs_count()
        instance.all_asset_keys()
    return instance
