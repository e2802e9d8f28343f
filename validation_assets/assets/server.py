"""Runs Dagster's UI and daemon on loopback, reloads them after an edit, and tells if they break."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import requests

from validation_assets.assets.nightly import schedule_problems
from validation_assets.case.profile import profile_file
from validation_assets.operations.alerts import Alerts
from validation_assets.operations.outage import note_outage
from validation_assets.operations.page_server import HOST, page_port, page_url, serve_pages
from validation_assets.operations.remembered import origins
from validation_assets.records.errors import InputError
from validation_assets.records.execution import Execution
from validation_assets.resources.instance import dagster_home, glob_safe, open_instance
from validation_assets.resources.liveness import fail_runs_without_a_lock
from validation_assets.store.store import Store

_POLL_SECONDS = 2
_HEALTH_SECONDS = 30
_BROKEN_OFF = 4
_ENDED = "Dagster's daemon or webserver has ended unasked. Start assay ui again."
_RELOAD = "mutation { reloadWorkspace { __typename } }"
_LOAD_ERRORS = """{ workspaceOrError { ... on Workspace { locationEntries { locationOrLoadError {
    __typename ... on PythonError { message errorChain { error { message } } } } } } } }"""


def serve(packs: Sequence[Path], execution: Execution, profile: str | None, port: int) -> int:
    """Returns the exit code once Dagster has stopped."""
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
    state = partial(_state, packs, execution, profile_file(profile))
    seen, stopping = state(), threading.Event()
    # Before Dagster starts: a shell's `&` ignores SIGINT, and Dagster would inherit that for SIGTERM too.
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if stop != signal.SIGHUP or signal.getsignal(stop) != signal.SIG_IGN:  # as under nohup
            signal.signal(stop, lambda *_: stopping.set())
    # Its successor, `dg dev`, is another package and wants a project of its own layout.
    python = [sys.executable, "-W", "ignore:Function `dev_command` is superseded"]
    dagster = subprocess.Popen([*python, "-m", "dagster", "dev", *location], env=environment)
    alerts, checked = Alerts.of(execution), time.monotonic()
    while not stopping.wait(_POLL_SECONDS):
        if dagster.poll() is not None:
            # Its own exit code is 0 even then, on which no service manager would start it again.
            print(_ENDED, file=sys.stderr)
            note_outage(alerts, _ENDED)
            return _BROKEN_OFF
        edited, due = (now := state()) != seen, time.monotonic() - checked > _HEALTH_SECONDS
        # What kept the definitions from loading may also end without an edit.
        if (edited or (due and _load_error(port))) and _ask(port, _RELOAD):
            seen, due = now, True
        if due:
            _tell_health(port, alerts)
            checked = time.monotonic()
    dagster.terminate()
    return dagster.wait()


def _serve_dossiers(store: Path) -> None:
    try:
        serve_pages(store)
        print(f"Dossiers and the hub are at {page_url(store, 'hub/index.html')}", file=sys.stderr)
    except OSError as error:
        print(f"Links to dossiers will not open: port {page_port(store)}: {error.strerror}.", file=sys.stderr)


def _state(packs: Sequence[Path], execution: Execution, profile: Path) -> dict[Path, int]:
    """The profile and the case files, by content: a run rewrites its case in the store without a change."""
    places = [*packs, *(origin.path for origin in origins(Store.of(execution)))]
    folders = {execution.out / "cases", *(place if place.is_dir() else place.parent for place in places)}
    files = (path for folder in folders for path in folder.glob("*"))
    state = {}
    for path in (profile, *(path for path in files if path.suffix.lower() in (".yaml", ".yml", ".json"))):
        with suppress(OSError):
            state[path] = hash(path.read_bytes())
    return state


def _tell_health(port: int, alerts: Alerts) -> None:
    """While the definitions do not load, no sensor runs that could say so."""
    if (error := _load_error(port)) is not None:
        note_outage(alerts, error and f"Dagster cannot load its definitions. {error}")


def _load_error(port: int) -> str | None:
    """Empty if the definitions load, and None while that is not known."""
    for entry in _ask(port, _LOAD_ERRORS).get("workspaceOrError", {}).get("locationEntries", ()):
        if state := entry["locationOrLoadError"]:
            root = [state, *(link["error"] for link in state.get("errorChain", ()))][-1]
            return str(root.get("message", "")).strip()
    return None


def _ask(port: int, query: str) -> dict[str, Any]:
    """Nothing while the webserver does not answer."""
    with requests.Session() as session, suppress(requests.RequestException):
        session.trust_env = False  # a proxy has no business with loopback
        answer = session.post(f"http://{HOST}:{port}/graphql", json={"query": query}, timeout=300)
        return answer.json().get("data") or {}
    return {}
