"""Where Dagster keeps its record of runs. Evidence never depends on it."""

import os
from pathlib import Path

import dagster as dg
import yaml
from filelock import FileLock

from validation_assets.loading.yaml_file import read_yaml
from validation_assets.records.bundled import DAGSTER_SETTINGS
from validation_assets.records.errors import InputError
from validation_assets.records.execution import Execution
from validation_assets.records.hashing import fingerprint
from validation_assets.store.files import write_atomically


def dagster_home(execution: Execution) -> Path:
    """`DAGSTER_HOME`, else `dagster_home/` in the store. A profile with `dagster:` gets its own."""
    home = Path(os.environ.get("DAGSTER_HOME") or execution.out / "dagster_home").resolve()
    if execution.dagster:
        home = execution.out / "dagster_home" / f"profile-{fingerprint(execution.dagster)[:8]}"
    if not (home / "dagster.yaml").exists():
        write_atomically(
            home / "dagster.yaml", yaml.safe_dump(read_yaml(DAGSTER_SETTINGS).data | execution.dagster)
        )
    return home


def open_instance(execution: Execution) -> dg.DagsterInstance:
    if execution.smoke:  # a trial must not show in the UI as the state of the case
        return dg.DagsterInstance.ephemeral(settings={"telemetry": {"enabled": False}})
    home = dagster_home(execution)
    with FileLock(home / ".setup.lock"):  # two commands would otherwise both create the tables
        try:
            instance = dg.DagsterInstance.from_config(str(home))
            instance.get_runs_count()
        except dg.DagsterInvalidConfigError as error:
            raise InputError(f"{home / 'dagster.yaml'}: {error}") from None
        instance.all_asset_keys()
    return instance
