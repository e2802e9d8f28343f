"""Where Dagster keeps its record of runs. Evidence never depends on it."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import dagster as dg
import yaml
from filelock import FileLock

from validation_assets.config.bundled import DAGSTER_SETTINGS
from validation_assets.config.files import write_atomically
from validation_assets.config.yaml_file import read_yaml
from validation_assets.records.errors import InputError
from validation_assets.records.execution import Execution
from validation_assets.records.hashing import fingerprint
from validation_assets.resources.event_log import PooledEventLog


def dagster_home(execution: Execution) -> Path:
    """`DAGSTER_HOME`, else `dagster_home/` in the store. A profile with `dagster:` gets its own."""
    home = execution.out / "dagster_home"
    if execution.dagster:
        home /= f"profile-{fingerprint(execution.dagster)[:8]}"
    elif chosen := os.environ.get("DAGSTER_HOME"):
        home = Path(chosen).resolve()
        if (home / "dagster.yaml").exists():
            return home
    if sign := re.search(r"\?|%[0-9A-Fa-f]{2}", str(home)):  # Dagster puts the path in a URL as it is
        raise InputError(
            f'Dagster cannot keep its records in {home}, because the path holds "{sign[0]}". '
            "Choose another --out, or set DAGSTER_HOME to a folder with a plainer path."
        )
    settings = read_yaml(DAGSTER_SETTINGS).data | execution.dagster
    if not any(key.endswith("storage") for key in settings) and home.is_relative_to(execution.out):
        log = {"module": PooledEventLog.__module__, "class": PooledEventLog.__name__}
        settings["event_log_storage"] = log | {"config": {"base_dir": str(home / "history")}}
    # Written every time, since it holds a path and the store may have moved.
    write_atomically(home / "dagster.yaml", yaml.safe_dump(settings))
    return home


def open_instance(execution: Execution) -> dg.DagsterInstance:
    if execution.smoke:  # a trial must not show in the UI as the state of the case
        return dg.DagsterInstance.ephemeral(settings={"telemetry": {"enabled": False}})
    home = dagster_home(execution)
    whole = _created_whole(home) if home.is_relative_to(execution.out) else nullcontext()
    with FileLock(home / ".setup.lock"), whole:  # two commands would otherwise both create the tables
        try:
            instance = dg.DagsterInstance.from_config(str(home))
            instance.get_runs_count()
        except dg.DagsterInvalidConfigError as error:
            where = 'The profile\'s "dagster"' if execution.dagster else home / "dagster.yaml"
            reasons = [each.message.partition("Stack Trace:")[0].strip() for each in error.errors]
            raise InputError(*(f"{where}: {reason}" for reason in reasons or [str(error)])) from None
        instance.all_asset_keys()
    return instance


@contextmanager
def _created_whole(home: Path) -> Iterator[None]:
    """Start over if a command was killed while Dagster created its databases: it never completes one."""
    databases, unfinished = [home / "history", home / "schedules"], home / ".unfinished"
    if unfinished.exists():
        for folder in databases:
            shutil.rmtree(folder, ignore_errors=True)
    if not any(folder.exists() for folder in databases):
        unfinished.touch()
    yield
    unfinished.unlink(missing_ok=True)
