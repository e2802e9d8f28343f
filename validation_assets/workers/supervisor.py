"""Runs one job in a process of its own, so that a crash, a hang or a leak costs only that cell."""

import os
import platform
import shutil
import signal
import sys
import threading
import time
import urllib.request
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from types import ModuleType

import cloudpickle
import psutil

from validation_assets.records.cell import Cell
from validation_assets.records.verdict import Outcome
from validation_assets.store.entry import Entry
from validation_assets.store.store import Store
from validation_assets.workers import child as worker_child
from validation_assets.workers.job import Job, Workplace
from validation_assets.workers.server import CONTEXT, warm_up

_STARTING = threading.Lock()
_POLL_SECONDS = 0.05
LOG_FILE = "worker.log"


@dataclass(frozen=True)
class Allowance:
    threads: int
    concurrent_jobs: int
    timeout: float
    memory_mb: int | None


def execute(job: Job, store: Store, allowance: Allowance, cancelled: threading.Event | None = None) -> Entry:
    """Run the job and record its outcome, whatever it is, as the latest attempt."""
    cell = job.cell.model_copy(
        update={
            "device": job.cell.device.model_copy(update={"attempted": job.cell.device.resolved}),
            "cost": job.cell.cost.model_copy(
                update={"threads": allowance.threads, "concurrent_jobs": allowance.concurrent_jobs}
            ),
        }
    )
    with store.staging() as folder:
        journal = store.journal(*job.journal_of or (cell.fingerprint,))
        place = Workplace(job.inputs, folder, journal, allowance.threads)
        log = folder.with_name(LOG_FILE)
        cell, repeatable, code = _supervise(job, cell, place, log, allowance, cancelled or threading.Event())
        if cell.outcome is not Outcome.OK:
            shutil.rmtree(folder)
            folder.mkdir()
            if log.exists():
                log.rename(folder / LOG_FILE)
        record = {"cell": cell.model_dump(mode="json"), "reusable": repeatable and not job.live, "code": code}
        entry = store.commit(folder, cell.fingerprint, record)
    # A live result is never reused, so only its journal saves paying again if a later stage is killed.
    if cell.outcome is Outcome.OK and not job.live:
        shutil.rmtree(place.journal, ignore_errors=True)
    return entry


def _supervise(
    job: Job, cell: Cell, place: Workplace, log: Path, allowance: Allowance, cancelled: threading.Event
) -> worker_child.Ending:
    answer, their_answer = CONTEXT.Pipe(duplex=False)
    their_lifeline, lifeline = CONTEXT.Pipe(duplex=False)
    arguments = (
        cloudpickle.dumps(job.work),
        cell,
        place,
        _environment(),
        log,
        their_answer,
        their_lifeline,
    )
    process = CONTEXT.Process(target=worker_child.work, args=arguments)
    with answer, lifeline:
        with their_answer, their_lifeline:
            _start(process)
        try:
            ending = _watch(process, answer, allowance, cancelled)
            if ending is None:
                with suppress(EOFError, OSError):
                    if answer.poll():
                        finished: worker_child.Ending = answer.recv()
                        return finished
                process.join(5)
                ending = Outcome.WORKER_EXIT, _exit_reason(process.exitcode)
        finally:
            _stop(process)
    return cell.model_copy(update={"outcome": ending[0], "reason": ending[1]}), False, {}


def _environment() -> dict[str, str]:
    defaults = {"MLFLOW_DISABLE_TELEMETRY": "true"}
    # Asking macOS for its proxies can crash a forked process. Python does not ask if the environment says.
    if platform.system() == "Darwin" and not urllib.request.getproxies_environment():
        defaults |= {f"{scheme}_proxy": url for scheme, url in urllib.request.getproxies().items()}
        defaults["no_proxy"] = "localhost,127.0.0.1"
    return defaults | dict(os.environ)


def _start(process: BaseProcess) -> None:
    with _STARTING:
        warm_up()
        # A child runs its parent's main script again, and a user's script has no guard against that.
        main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            process.start()
        finally:
            sys.modules["__main__"] = main


def _watch(
    process: BaseProcess, answer: Connection, allowance: Allowance, cancelled: threading.Event
) -> tuple[Outcome, str] | None:
    """None when the worker answered or ended by itself; otherwise why it must be stopped."""
    deadline = time.monotonic() + allowance.timeout
    while not wait([answer, process.sentinel], _POLL_SECONDS):
        if cancelled.is_set():
            return Outcome.WORKER_EXIT, "The command was cancelled."
        if time.monotonic() > deadline:
            return Outcome.TIMEOUT, f"It ran for more than {allowance.timeout:g} s."
        if allowance.memory_mb and _resident_bytes(process) > allowance.memory_mb * 2**20:
            return Outcome.OUT_OF_MEMORY, f"It used more than {allowance.memory_mb:,} MiB."
    return None


def _resident_bytes(process: BaseProcess) -> int:
    try:
        root = psutil.Process(process.pid)
        return sum(member.memory_info().rss for member in (root, *root.children(recursive=True)))
    except psutil.NoSuchProcess:
        return 0


def _stop(process: BaseProcess) -> None:
    """End the worker and whatever it started."""
    if process.pid:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.join()


def _exit_reason(code: int | None) -> str:
    if code is not None and code < 0:
        hint = " The system may have run out of memory." if -code == signal.SIGKILL else ""
        return f"The worker was ended by {signal.Signals(-code).name}.{hint}"
    return f"The worker exited with code {code} and gave no result."
