"""Servers and models for the operations tests. Everything listens on loopback."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import dagster as dg
import psutil
import requests
from sklearn.linear_model import LogisticRegression

from tests.support import small_table
from validation_assets.assets.location import location
from validation_assets.config.bundled import PACKAGE
from validation_assets.store.run import Run

ASSAY = [sys.executable, "-m", "validation_assets"]
QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
WATCHING = {
    "data": {"file": "held_out.csv", "target": "label", "drop": ["colour"]},
    "split": {"by": "none"},
    "backends": [{"backend": "saved", "name": "production", "model": "production.joblib"}],
    "watch": {"folder": "incoming", "incumbent": "production", "settle_seconds": 1},
}
HURRIED = {
    "webhook_env": "HOOK",
    "nightly": "* * * * *",
    # Only shorter waits: the limits are as shipped.
    "dagster": {"run_queue": {"dequeue_interval_seconds": 1}},
}


def environment(**more):
    """Lets a process in another folder import the tests' estimators."""
    return os.environ | {"PYTHONPATH": str(PACKAGE.parent), "AWS_EC2_METADATA_DISABLED": "true"} | more


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def eventually(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while (asked := time.monotonic()) < deadline:
        with suppress(requests.ConnectionError, ConnectionError):
            if value := condition():
                return value
        # Asking a server without pause would take the cores from what is awaited.
        time.sleep(min(1, 0.1 + 10 * (time.monotonic() - asked)))
    raise AssertionError(f"still not true after {seconds} s")


@contextmanager
def running(command, log, *, patience=20, **options):
    """Starts a process, and afterwards ends it and whatever it started."""
    with log.open("ab") as output:
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, **options)
    try:
        yield process
    finally:
        family = []
        with suppress(psutil.NoSuchProcess):
            family = psutil.Process(process.pid).children(recursive=True)
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(patience)
        for member in (process, *family):
            with suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()


@contextmanager
def dagster_ui(folder, *arguments, **variables):
    """Started as a script's `&` starts it, with SIGINT ignored."""
    port = free_port()
    command = ["sh", "-c", 'trap "" INT; exec "$@"', "sh", *ASSAY, "ui", *arguments, "--port", port]
    with running(command, folder / "ui.log", cwd=folder, env=environment(**variables)) as process:
        ui = Ui(f"http://127.0.0.1:{port}", psutil.Process(process.pid))
        eventually(lambda: graphql(ui.url, "{ assetNodes { id } }")["assetNodes"])
        yield ui


@dataclass
class Ui:
    url: str
    process: psutil.Process

    def runs(self, job=None):
        """Newest first."""
        query = "{ runsOrError { ... on Runs { results { id jobName status tags { key value } } } } }"
        found = graphql(self.url, query)["runsOrError"]["results"]
        runs = [run | {"tags": {tag["key"]: tag["value"] for tag in run["tags"]}} for run in found]
        return [run for run in runs if job in (None, run["jobName"])]

    def is_idle(self):
        return all(run["status"] in ("SUCCESS", "FAILURE") for run in self.runs())

    def stop_schedule(self):
        nodes = "... on RepositoryConnection { nodes { schedules { scheduleState { id } } } }"
        (found,) = graphql(self.url, f"{{ repositoriesOrError {{ {nodes} }} }}")["repositoriesOrError"][
            "nodes"
        ]
        state = found["schedules"][0]["scheduleState"]["id"]
        graphql(self.url, f'mutation {{ stopRunningSchedule(id: "{state}") {{ __typename }} }}')

    def process_of(self, run_id):
        """None until the run has taken its lock."""
        return next((each for each in self.run_processes() if run_of(each) == run_id), None)

    def run_processes(self):
        found = []
        for each in self.process.children(recursive=True):
            with suppress(psutil.Error):
                found += [each] if "spawn_main" in " ".join(each.cmdline()) else []
        return found


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def run_of(process):
    """The id of the Dagster run whose lock it holds."""
    with suppress(psutil.NoSuchProcess):
        return next((Path(file.path).stem for file in process.open_files() if "/running/" in file.path), None)
    return None


def graphql(url, query):
    return requests.post(f"{url}/graphql", json={"query": query}, timeout=120).json()["data"]


@contextmanager
def webhook(status=lambda payload: 204):
    """`calls` holds the payloads that it accepted."""
    calls = []

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            payload = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            calls.extend([payload] if (code := status(payload)) < 300 else [])
            self.send_response(code)
            self.send_header("Location", "/login")
            self.end_headers()

        def do_GET(self):
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", calls
        server.shutdown()


def model(seed, *, worse=False):
    """Trained on other rows than `small_table` gives by default."""
    table = small_table(4000, seed)
    return LogisticRegression(C=1e-5 if worse else 1).fit(table[["a", "b"]], table["label"])


def tick(definitions, sensor, instance, cursor=None):
    context = dg.build_sensor_context(
        instance, cursor, definitions=definitions, instance_ref=instance.get_ref()
    )
    return definitions.resolve_sensor_def(sensor).evaluate_tick(context)


def validate_pending(case, execution):
    """Does what the daemon would for one tick of the case's sensor, and gives the results."""
    definitions, results = location([str(case.loaded_from)], execution), []
    with dg.instance_for_test({"telemetry": {"enabled": False}}) as instance:
        for request in tick(definitions, f"new_versions_of_{case.name}", instance).run_requests:
            instance.add_dynamic_partitions("model_versions", [request.partition_key])
            ended = definitions.resolve_job_def("validate_version").execute_in_process(
                QUIET, instance, request.partition_key, raise_on_error=False, tags=request.tags
            )
            reports = ended.asset_materializations_for_node("versions__report")
            assert reports, [event.step_failure_data.error for event in ended.get_step_failure_events()]
            results.append(Run.open(Path(reports[0].metadata["run_dir"].value)).result)
    return results
