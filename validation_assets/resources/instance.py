"""Where Dagster keeps its record of runs. Evidence never depends on it."""

import atexit
import glob
import os
import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any

import dagster as dg
import sqlalchemy
import yaml
from filelock import FileLock

from validation_assets.config.bundled import DAGSTER_SETTINGS
from validation_assets.config.files import write_atomically
from validation_assets.config.yaml_file import read_yaml
from validation_assets.records.errors import InputError
from validation_assets.records.execution import Execution
from validation_assets.records.hashing import fingerprint


def dagster_home(execution: Execution) -> Path:
    """`DAGSTER_HOME`, else `dagster_home/` in the store. A profile with `dagster:` gets its own."""
    home = execution.out / "dagster_home"
    if execution.dagster:
        home /= f"profile-{fingerprint(execution.dagster)[:8]}"
    elif chosen := os.environ.get("DAGSTER_HOME"):
        home = Path(chosen).resolve()
        if (home / "dagster.yaml").exists() and home != execution.out / "dagster_home":
            return home
    if sign := re.search(r"\?|%[0-9A-Fa-f]{2}", str(home)):  # Dagster puts the path in a URL as it is
        raise InputError(
            f'Dagster cannot keep its records in {home}, because the path holds "{sign[0]}". '
            "Choose another --out, or set DAGSTER_HOME to a folder with a plainer path."
        )
    settings = read_yaml(DAGSTER_SETTINGS).data
    own_limits = {"max_concurrent_runs", "tag_concurrency_limits"} & set(
        execution.dagster.get("run_queue") or ()
    )
    if (
        own_limits or "run_coordinator" in execution.dagster
    ):  # Dagster refuses limits that are set in two ways
        del settings["concurrency"]
    settings |= execution.dagster
    if not any(key.endswith("storage") for key in settings) and home.is_relative_to(execution.out):
        settings |= _pooled_event_log(home)
    # Written every time, since it holds a path and the store may have moved.
    write_atomically(home / "dagster.yaml", yaml.safe_dump(settings))
    return home


def _pooled_event_log(home: Path) -> dict[str, Any]:
    """Nothing, and so Dagster's own slower log, if Dagster no longer has what the pooled one builds on."""
    try:
        from validation_assets.resources.event_log import PooledEventLog
    except ImportError:
        return {}
    if not all(hasattr(PooledEventLog.__base__, name) for name in ("_connect", "get_db_path")):
        return {}
    log = {"module": PooledEventLog.__module__, "class": PooledEventLog.__name__}
    return {"event_log_storage": log | {"config": {"base_dir": str(home / "history")}}}


@cache
def glob_safe(home: Path) -> Path:
    """Dagster reads its folder's path as a pattern, and below "a [x]" would miss its settings in silence."""
    if glob.escape(str(home)) == str(home):
        return home
    holder = Path(tempfile.mkdtemp(prefix="assay-"))
    atexit.register(shutil.rmtree, holder, ignore_errors=True)
    (holder / "dagster_home").symlink_to(home)
    return holder / "dagster_home"


def open_instance(execution: Execution) -> dg.DagsterInstance:
    if execution.smoke:  # a trial must not show in the UI as the state of the case
        return dg.DagsterInstance.ephemeral(settings={"telemetry": {"enabled": False}})
    home = dagster_home(execution)
    whole = _created_whole(home) if home.is_relative_to(execution.out) else nullcontext()
    with FileLock(home / ".setup.lock"), whole:  # two commands would otherwise both create the tables
        try:
            with naming_damage(execution):
                instance = dg.DagsterInstance.from_config(str(glob_safe(home)))
                instance.get_runs_count()
                instance.all_asset_keys()
        except dg.DagsterInvalidConfigError as error:
            where = 'The profile\'s "dagster"' if execution.dagster else home / "dagster.yaml"
            reasons = [each.message.partition("Stack Trace:")[0].strip() for each in error.errors]
            raise InputError(*(f"{where}: {reason}" for reason in reasons or [str(error)])) from None
    return instance


@contextmanager
def naming_damage(execution: Execution) -> Iterator[None]:
    """SQLite says that a database is damaged, but not which."""
    try:
        yield
    except (sqlalchemy.exc.DatabaseError, sqlite3.DatabaseError) as error:
        if not re.search("not a database|malformed", str(error)):
            raise
        home = dagster_home(execution)
        if damaged := [str(path) for path in sorted(home.glob("*/*.db")) if not _is_sound(path)]:
            raise InputError(
                f"{', '.join(damaged)} is damaged. The folder {home} holds only Dagster's history and no "
                "evidence, so it may be deleted while nothing runs."
            ) from None
        raise


def _is_sound(database: Path) -> bool:
    try:
        with closing(sqlite3.connect(database)) as connection:
            return bool(connection.execute("PRAGMA quick_check").fetchone() == ("ok",))
    except sqlite3.DatabaseError:
        return False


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
