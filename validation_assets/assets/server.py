"""Runs Dagster's UI and daemon on loopback, and reloads them when a case changes."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import requests

from validation_assets.assets.nightly import schedule_problems
from validation_assets.operations.page_server import HOST, page_port, page_url, serve_pages
from validation_assets.operations.remembered import origins
from validation_assets.records.errors import InputError
from validation_assets.records.execution import Execution
from validation_assets.resources.instance import dagster_home, glob_safe, open_instance
from validation_assets.resources.liveness import fail_runs_without_a_lock
from validation_assets.store.store import Store

_POLL_SECONDS = 2


def serve(packs: Sequence[Path], execution: Execution, profile: str | None, port: int) -> int:
    """Returns Dagster's exit code once it has stopped."""
    problems = schedule_problems(execution)
    if (variable := execution.webhook_env) and not os.environ.get(variable):
        problems.append(f"The profile names {variable} for its webhook, but that variable is not set.")
    if problems:
        raise InputError(*problems)
    home = dagster_home(execution)
    with open_instance(execution) as instance:  # or the webserver and the daemon would both create the tables
        if home == execution.out / "dagster_home":
            fail_runs_without_a_lock(instance)
    _serve_dossiers(execution.out)
    environment = os.environ | ({"ASSAY_PROFILE": profile} if profile else {})
    environment |= {
        "ASSAY_PACKS": os.pathsep.join(map(str, packs)),
        "ASSAY_STORE": str(execution.out),
        "ASSAY_UI_STORE": str(execution.out),  # unlike ASSAY_STORE, it overrides the profile, as --out does
        "DAGSTER_HOME": str(glob_safe(home)),
        "DAGSTER_DISABLE_TELEMETRY": "1",
    }
    location = ["-m", "validation_assets.definitions", "--host", HOST, "--port", str(port)]
    seen, stopping = _state(packs, execution), threading.Event()
    # Before Dagster starts: a shell's `&` ignores SIGINT, and Dagster would inherit that for SIGTERM too.
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if stop != signal.SIGHUP or signal.getsignal(stop) != signal.SIG_IGN:  # as under nohup
            signal.signal(stop, lambda *_: stopping.set())
    # Its successor, `dg dev`, is another package and wants a project of its own layout.
    python = [sys.executable, "-W", "ignore:Function `dev_command` is superseded"]
    dagster = subprocess.Popen([*python, "-m", "dagster", "dev", *location], env=environment)
    while dagster.poll() is None and not stopping.wait(_POLL_SECONDS):
        if (now := _state(packs, execution)) != seen and _reload(port):
            seen = now
    dagster.terminate()
    return dagster.wait()


def _serve_dossiers(store: Path) -> None:
    try:
        serve_pages(store)
        print(f"Dossiers and the hub are at {page_url(store, 'hub/index.html')}", file=sys.stderr)
    except OSError as error:
        print(f"Links to dossiers will not open: port {page_port(store)}: {error.strerror}.", file=sys.stderr)


def _state(packs: Sequence[Path], execution: Execution) -> dict[Path, int]:
    """The case files, by content: a run rewrites its case in the store without changing it."""
    places = [*packs, *(origin.path for origin in origins(Store.of(execution)))]
    state = {}
    for folder in {execution.out / "cases", *(place if place.is_dir() else place.parent for place in places)}:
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
