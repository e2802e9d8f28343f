"""Runs Dagster's UI and daemon on loopback, and reloads them when a case changes."""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import requests

from validation_assets.assets.nightly import schedule_problems
from validation_assets.records.errors import InputError
from validation_assets.records.execution import Execution
from validation_assets.resources.instance import dagster_home, open_instance

HOST = "127.0.0.1"
_POLL_SECONDS = 2


def serve(packs: Sequence[Path], execution: Execution, profile: str | None, port: int) -> int:
    """Returns Dagster's exit code once it has stopped."""
    problems = schedule_problems(execution)
    if (variable := execution.webhook_env) and not os.environ.get(variable):
        problems.append(f"The profile names {variable} for its webhook, but that variable is not set.")
    if problems:
        raise InputError(*problems)
    open_instance(execution).dispose()  # or the webserver and the daemon would both create the tables
    environment = os.environ | ({"ASSAY_PROFILE": profile} if profile else {})
    environment |= {
        "ASSAY_PACKS": os.pathsep.join(map(str, packs)),
        "ASSAY_STORE": str(execution.out),
        "ASSAY_UI_STORE": str(execution.out),  # unlike ASSAY_STORE, it overrides the profile, as --out does
        "DAGSTER_HOME": str(dagster_home(execution)),
    }
    location = ["-m", "validation_assets.definitions", "--host", HOST, "--port", str(port)]
    folders = [execution.out / "cases", *(pack if pack.is_dir() else pack.parent for pack in packs)]
    seen = _state(folders)
    # Its successor, `dg dev`, is another package and wants a project of its own layout.
    python = [sys.executable, "-W", "ignore:Function `dev_command` is superseded"]
    dagster = subprocess.Popen([*python, "-m", "dagster", "dev", *location], env=environment)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: dagster.terminate())
    while True:
        with suppress(subprocess.TimeoutExpired):
            return dagster.wait(_POLL_SECONDS)
        if (now := _state(folders)) != seen and _reload(port):
            seen = now


def _state(folders: Sequence[Path]) -> dict[Path, int]:
    """The case files, by content: a run rewrites its case in the store without changing it."""
    state = {}
    for folder in folders:
        for path in (path for path in folder.glob("*") if path.suffix.lower() in (".yaml", ".yml", ".json")):
            with suppress(OSError):
                state[path] = hash(path.read_bytes())
    return state


def _reload(port: int) -> bool:
    with requests.Session() as session, suppress(requests.RequestException):
        session.trust_env = False  # a proxy has no business with loopback
        query = {"query": "mutation { reloadWorkspace { __typename } }"}
        return session.post(f"http://{HOST}:{port}/graphql", json=query, timeout=300).ok
    return False
